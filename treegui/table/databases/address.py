"""Where a database is. An `Address` never holds a password, so it can be stored and shown anywhere."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from treegui.base.errors import TreeguiError, not_found
from treegui.table.databases.systems import ODBC, SYSTEMS, System

Settings = tuple[tuple[str, str], ...]

_SECRET_KEY = r"[\w.-]*(?:pass(?!file)|pwd|token|secret|key(?![\w.-]*(?:file|path)))[\w.-]*"
# A path may have been made of an address, and then has one slash, or a backslash, after the scheme.
_IN_AN_ADDRESS = r"(\w\w:[/\\]{1,2}[^\s:/\\]*:).*(?=@)"
_WITHOUT_A_SCHEME = r"((?<!\S)(?!\W?[oj]dbc:)[^\s:/\\]{2,}:)(?![/\\])\S+(?=@)"  # As in ann:secret@host.
# To the end of the line, since any & or ; may be part of the password.
_IN_A_SETTING = rf"((?:(?:[?&;]|odbc:)\s*{_SECRET_KEY}|\bpassword|\bpwd)\s*=\s*).+"
# Settings come first, since an @ in their password would be taken for the end of one in the address.
_SECRETS = [re.compile(place, re.IGNORECASE) for place in (_IN_A_SETTING, _IN_AN_ADDRESS, _WITHOUT_A_SCHEME)]
_START = re.compile(
    r"\s*(?:(?:jdbc:)?([a-z][a-z0-9]+)(?:\+\w+)?://|odbc:|(?=(?:.*;\s*)?(?:dsn|driver)\s*=))", re.IGNORECASE
)
_ODBC_SETTING = re.compile(r"\s*([^=;{}]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}\s*|([^;]*))(?:;[\s;]*|$)")
_USER_KEYS = ("user", "uid")
# Only these may follow a password that is not in braces. Any other name may be the rest of that password.
_USUAL_SETTING = re.compile(
    r"user(_id|_agent)?|uid|dsn|driver|server|host|port|database|dbname|table|charset|options|application_name"
    r"|connect(ion)?[_ ]timeout|encrypt|trustservercertificate|unix_socket|x-databricks-cluster-id"
    r"|use_ssl|ssl_?(mode|rootcert|ca|cert|key|disabled|verify_cert|verify_identity)",
    re.IGNORECASE,
)
_UNCLEAR = (
    "The address is unclear. Write it like postgresql://user@host:5432/database. In a user name or a password, "
    "write @ as %40, / as %2F, ? as %3F, # as %23, & as %26 and ; as %3B."
)
_UNCLEAR_END = (
    "It is unclear where the password ends. Put it after all the other settings. Within it, write & as %26 and "
    "; as %3B. In ODBC's form, put it in braces: {like;this}."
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
    def password_setting(self) -> str:
        """The name under which the driver takes the password."""
        return self.password_key or self.system.password_key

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
        query = urlencode(settings, safe="/", quote_via=quote)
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
        _require_clear_end(settings := _url_settings(query))
        return with_settings(Address.of_file(system, Path(unquote(path))), settings)
    try:
        parts = urlsplit(f"//{rest}")
        port = parts.port
    except ValueError:
        raise TreeguiError(_UNCLEAR) from None
    # An @ further on may mean that a password was cut in two, and that its halves would be taken for other things.
    if "@" in parts.path + parts.query or "#" in rest or ";" in parts.netloc.rpartition("@")[2]:
        raise TreeguiError(_UNCLEAR)
    database, _, in_path = parts.path.removeprefix("/").partition(";")  # Spark's settings follow semicolons.
    host = re.sub(r":\d*$", "", parts.netloc.rpartition("@")[2]).strip("[]")  # `hostname` would lower its case.
    address = Address(system, unquote(host), port, unquote(database), unquote(parts.username or ""))
    settings = _url_settings(in_path, ";") + _url_settings(parts.query)
    _require_clear_end(settings)
    address, password = with_settings(address, settings)
    return address, password or unquote(parts.password or "")


def _url_settings(text: str, separator: str = "&") -> Settings:
    """To a database, + is itself and not a space."""
    try:
        text = text.strip(separator).replace("+", "%2B")
        return tuple(parse_qsl(text, keep_blank_values=True, strict_parsing=True, separator=separator))
    except ValueError:
        raise TreeguiError(_UNCLEAR) from None


def _require_clear_end(settings: Settings, in_braces: Collection[str] = ()) -> None:
    """A password with & or ; in it is cut there, and the rest would be stored and shown as another setting."""
    for place, (key, value) in enumerate(settings):
        may_go_on = value and key not in in_braces and _is_secret(key, value)
        if may_go_on and not all(_USUAL_SETTING.fullmatch(later) for later, _ in settings[place + 1 :]):
            raise TreeguiError(_UNCLEAR_END)


def parse_settings(text: str) -> Settings:
    """From ODBC's form: Driver={PostgreSQL Unicode};Port=5432."""
    found = list(_ODBC_SETTING.finditer(text := text.strip()))
    if "".join(setting[0] for setting in found) != text:
        raise TreeguiError("The settings are unclear. Write them like Name=value;Other name={a value; with signs}.")
    settings = tuple((each[1], each[3].strip() if each[2] is None else each[2].replace("}}", "}")) for each in found)
    _require_clear_end(settings, in_braces=[each[1] for each in found if each[2] is not None])
    return settings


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
    if any(map(_holds_a_password, (address.host, address.database, address.user))):  # A ? or an & was mistyped.
        raise TreeguiError(_UNCLEAR)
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
