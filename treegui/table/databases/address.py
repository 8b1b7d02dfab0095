"""Where a database is. An `Address` never holds a password, so it can be stored and shown anywhere."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from treegui.base.errors import TreeguiError, not_found
from treegui.table.databases.systems import ODBC, SYSTEMS, System

Settings = tuple[tuple[str, str], ...]

_SECRET_KEY = r"[\w.-]*(?:pass(?!file)|pwd|token|secret|key(?![\w.-]*(?:file|path)))[\w.-]*"
# A path may have been made of an address, and then has one slash, or a backslash, after the scheme.
_IN_AN_ADDRESS = r"(\w\w:[/\\]{1,2}[^\s:/\\]*:).*(?=@)"
_WITHOUT_A_SCHEME = r"((?<!\S)(?!\W?[oj]dbc:)[^\s:/\\]{2,}:)(?![/\\])\S+(?=@)"  # As in ann:secret@host.
_IN_A_SETTING = rf"((?:(?:[?&;]|odbc:)\s*{_SECRET_KEY}|\bpassword|\bpwd)\s*=\s*)(?:\{{.*\}}|[^;&\n]+)"
# Settings come first, since an @ in their password would be taken for the end of one in the address.
_SECRETS = [re.compile(place, re.IGNORECASE) for place in (_IN_A_SETTING, _IN_AN_ADDRESS, _WITHOUT_A_SCHEME)]
_START = re.compile(
    r"\s*(?:(?:jdbc:)?([a-z][a-z0-9]+)(?:\+\w+)?://|odbc:|(?=(?:.*;\s*)?(?:dsn|driver)\s*=))", re.IGNORECASE
)
_ODBC_SETTING = re.compile(r"\s*([^=;{}]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}\s*|([^;]*))(?:;[\s;]*|$)")
_USER_KEYS = ("user", "uid")
_UNCLEAR = (
    "The address is unclear. Write it like postgresql://user@host:5432/database. In a user name or a password, "
    "write @ as %40, / as %2F, ? as %3F and # as %23."
)


@dataclass(frozen=True)
class Address:
    system: System
    host: str = ""  # For ODBC, the name of a data source.
    port: int | None = None
    database: str = ""  # Or the path of its file.
    user: str = ""
    settings: Settings = ()  # For the driver.
    password_key: str = ""  # The setting that takes the password, if that is not the system's usual one.

    @classmethod
    def of_file(cls, system: System, path: Path) -> "Address":
        return cls(system, database=str(path.resolve()))

    @property
    def path(self) -> Path | None:
        return Path(self.database) if self.system.is_file else None

    @property
    def label(self) -> str:
        """For a message."""
        if self.path:
            return self.path.name
        settings = {key.lower(): value for key, value in self.settings}
        names = (self.database or settings.get("database"), self.host or settings.get("server"))
        return " on ".join(filter(None, names)) or self.system.label

    def __str__(self) -> str:
        """`parse_address` reads this back."""
        host = f"[{self.host}]" if ":" in self.host and self.system.port else quote(self.host, safe="")
        user, port = self.user and f"{quote(self.user, safe='')}@", f":{self.port}" if self.port else ""
        settings = [*self.settings, *([(self.password_key, "")] if self.password_key else [])]
        query = "&".join(f"{quote(key, safe='')}={quote(value)}" for key, value in settings)
        return f"{self.system.name}://{user}{host}{port}/{quote(self.database)}{query and '?'}{query}"


def is_address(text: str) -> bool:
    """Or meant as one: no file's name is expected to hold a password."""
    return _START.match(text) is not None or (_holds_a_password(text) and not os.path.exists(text))


def parse_address(text: str) -> tuple[Address, str]:
    """The address, and the password that was in it. No error repeats the text."""
    start = _START.match(text)
    if start is None:
        raise TreeguiError(_UNCLEAR)
    rest = text[start.end() :].strip()
    if start[1] is None:
        return with_settings(Address(ODBC), parse_settings(rest))
    by_scheme = {scheme: system for system in SYSTEMS for scheme in system.schemes}
    if (system := by_scheme.get(start[1].lower())) is None:
        raise not_found("kind of database", start[1], by_scheme)
    if system.is_file:
        path, _, query = rest.removeprefix("/").partition("?")
        return replace(Address.of_file(system, Path(unquote(path))), settings=_pairs(query.split("&"))), ""
    try:
        parts = urlsplit(f"//{rest}")
        port = parts.port
    except ValueError:
        raise TreeguiError(_UNCLEAR) from None
    # An @ further on may mean that a password was cut in two, and that its halves would be taken for other things.
    if "@" in parts.path + parts.query or "#" in rest or ";" in parts.netloc.rpartition("@")[2]:
        raise TreeguiError(_UNCLEAR)
    database, *in_path = parts.path.removeprefix("/").split(";")  # Spark's settings follow semicolons.
    host = re.sub(r":\d*$", "", parts.netloc.rpartition("@")[2]).strip("[]")  # `hostname` would lower its case.
    address = Address(system, unquote(host), port, unquote(database), unquote(parts.username or ""))
    address, password = with_settings(address, _pairs([*in_path, *parts.query.split("&")]))
    return address, password or unquote(parts.password or "")


def _pairs(texts: list[str]) -> Settings:
    pairs = [text.partition("=") for text in texts if text]
    if not all(equals for _, equals, _ in pairs):
        raise TreeguiError(_UNCLEAR)
    return tuple((unquote(key), unquote(value)) for key, _, value in pairs)


def parse_settings(text: str) -> Settings:
    """From ODBC's form: Driver={PostgreSQL Unicode};Port=5432."""
    found = list(_ODBC_SETTING.finditer(text := text.strip()))
    if "".join(setting[0] for setting in found) != text:
        raise TreeguiError("The settings are unclear. Write them like Name=value;Other name={a value; with signs}.")
    return tuple((each[1], each[3].strip() if each[2] is None else each[2].replace("}}", "}")) for each in found)


def settings_text(settings: Settings) -> str:
    """In ODBC's form."""

    def braced(value: str) -> str:
        return value if re.fullmatch(r"[\w./:,\\-]*", value) else f"{{{value.replace('}', '}}')}}}"

    return ";".join(f"{key}={braced(value)}" for key, value in settings)


def with_settings(address: Address, settings: Settings) -> tuple[Address, str]:
    """The password among them is given apart."""
    secrets = [(key, value) for key, value in settings if _is_secret(key, value)]
    if len(secrets) > 1:
        names = " and ".join(key for key, _ in secrets)
        raise TreeguiError(f"An address can hold one secret, and this has {names}. Keep the others with the driver.")
    for key, value in settings:
        if key.lower() in _USER_KEYS:
            address = replace(address, user=value)
        elif key.lower() == "dsn":
            address = replace(address, host=value)
        elif (key, value) not in secrets:
            address = replace(address, settings=(*address.settings, (key, value)))
    key, password = secrets[0] if secrets else ("", "")
    is_usual = key.lower() in ("password", address.system.password_key.lower())
    return replace(address, password_key="" if is_usual else key), password


def _is_secret(key: str, value: str) -> bool:
    if re.fullmatch("ssl_?key", key, re.IGNORECASE):  # The path of a file.
        return False
    return bool(re.fullmatch(_SECRET_KEY, key, re.IGNORECASE) or _holds_a_password(value))


def _holds_a_password(text: str) -> bool:
    return any(secret.search(text) for secret in _SECRETS)


def without_passwords(message: str) -> str:
    """For a message that may repeat what the user typed, such as an address where a file was expected."""
    for secret in _SECRETS:
        message = secret.sub(r"\1***", message)
    return message
