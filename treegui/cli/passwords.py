"""At a terminal, a database's password is asked for."""

import sys
from collections.abc import Callable
from getpass import getpass

from treegui.base.errors import TreeguiError
from treegui.table.databases.address import Address
from treegui.table.databases.passwords import PasswordNeeded, hold


def with_passwords_asked(command: Callable[[], object]) -> None:
    """Once for each database. A command reads all that it needs before it writes, so it can begin again."""
    asked: set[Address] = set()
    while True:
        try:
            command()
            return
        except PasswordNeeded as error:
            address = error.address
            if not (sys.stdin and sys.stdin.isatty()):
                raise
            if address in asked:
                raise TreeguiError(error.text) from None
            print(error.text, file=sys.stderr)
            hold(address, getpass(f"{address.system.password_label} for {address.label}: "), for_keyring=True)
            asked.add(address)
