"""A password is held in memory until treegui ends. Only the system's keyring keeps it for longer."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING

from treegui.base.errors import TreeguiError
from treegui.table.databases.address import Address

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

VARIABLE = "TREEGUI_PASSWORD"
_SERVICE = "treegui"
_SAFE_PRIORITY = 1  # By keyring's custom, a store that ranks lower is not to be trusted, such as a plain file.
_HELD: dict[Address, str] = {}
_FOR_KEYRING: set[Address] = set()


class PasswordNeeded(TreeguiError):
    """A server refused the connection. Drivers do not say in any one way whether the password was the reason."""

    def __init__(self, address: Address, text: str) -> None:
        super().__init__(f"{text}\nIf it needs a password, put that in the environment variable {VARIABLE}.")
        self.address, self.text = address, text


def hold(address: Address, password: str, for_keyring: bool = False) -> None:
    """One that is `for_keyring` goes there once it has proved right."""
    if password:
        _HELD[address] = password
        (_FOR_KEYRING.add if for_keyring else _FOR_KEYRING.discard)(address)


def note_refused(address: Address) -> None:
    _HELD.pop(address, None)
    _FOR_KEYRING.discard(address)


def password_for(address: Address) -> str:
    """Empty if none is known. The keyring may take a while, or ask the user to unlock it."""
    if address.system.is_file:
        return ""
    return _HELD.get(address) or os.environ.get(VARIABLE) or _from_keyring(address)


def has_keyring() -> bool:
    return _keyring() is not None


def note_accepted(address: Address) -> None:
    """If the keyring refuses the password, it is only asked for again next time."""
    with suppress(Exception):  # Each system's keyring has errors of its own.
        if address in _FOR_KEYRING and (store := _keyring()) is not None:
            _FOR_KEYRING.discard(address)
            store.set_password(_SERVICE, str(address), _HELD[address])


def _from_keyring(address: Address) -> str:
    with suppress(Exception):
        if (store := _keyring()) is not None:
            return store.get_password(_SERVICE, str(address)) or ""
    return ""


def _keyring() -> "KeyringBackend | None":
    try:
        import keyring
    except ImportError:
        return None
    chosen = keyring.get_keyring()
    best = next(iter(getattr(chosen, "backends", ())), chosen)  # A chain of stores would fall back on an unsafe one.
    return best if best.priority >= _SAFE_PRIORITY else None
