"""The form that says where a database is, and the question for a password."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import button, column, form, having, holding, label, row
from treegui.gui.widgets.fields import Choice, text_field
from treegui.table.databases import passwords
from treegui.table.databases.address import (
    Address,
    is_address,
    parse_address,
    parse_settings,
    settings_text,
    with_settings,
)
from treegui.table.databases.systems import DATABASE_ENDINGS, SERVERS, System, system_of_file

_SETTING, _MOST_RECENT = "databases", 8
_HIGHEST_PORT = 65535


def recent_addresses() -> list[Address]:
    return [parse_address(line)[0] for line in str(QSettings().value(_SETTING, "")).splitlines()]


def remember_address(address: Address) -> None:
    lines = dict.fromkeys(map(str, [address, *recent_addresses()]))
    QSettings().setValue(_SETTING, "\n".join(list(lines)[:_MOST_RECENT]))


class PasswordField(QWidget):
    """With the offer to remember it, where the system has a keyring."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.text = having(QLineEdit(echoMode=QLineEdit.EchoMode.Password), accessibleName="Password")
        self.remember = having(QCheckBox("Keep it in the system's keyring"), checked=True, visible=False)
        self.setLayout(column(self.text, self.remember, spacing=GRID // 2))
        self.setFocusProxy(self.text)
        jobs.run(self, lambda _: passwords.has_keyring(), self.remember.setVisible)

    def hold_for(self, address: Address) -> None:
        is_kept = self.remember.isVisibleTo(self) and self.remember.isChecked()
        passwords.hold(address, self.text.text(), for_keyring=is_kept)


def asked_for_password(parent: QWidget, jobs: Jobs, error: passwords.PasswordNeeded) -> bool:
    """Whether the user gave one, so that the work is worth trying again."""
    address, field = error.address, PasswordField(jobs)
    dialog, name = PreviewDialog(parent, jobs, f"Connect to {address.label}"), address.system.password_label
    dialog.lay_out(label(error.text, "muted"), form((f"{name} of {address.user}" if address.user else name, field)))
    field.setFocus()
    if is_given := prompts.accepted(dialog):
        field.hold_for(address)
    field.text.clear()
    return is_given


class ConnectionForm(QWidget):
    def __init__(self, jobs: Jobs, connect: Callable[[], object]) -> None:
        super().__init__()
        self._connect = connect
        self.recent, self.kind = Choice("Recent", self.show_address), Choice("Kind", self._show_fields)
        self.kind.offer([*((system.label, system) for system in SERVERS), ("SQLite or DuckDB file", None)], SERVERS[0])
        self.host, self.port, self.database, self.user, self.settings, self.file = map(
            text_field, ("Server", "Port", "Database", "User", "Other settings", "File")
        )
        self.port.setValidator(QIntValidator(1, _HIGHEST_PORT, self))
        self.settings.setPlaceholderText("Name=value;Name=value")
        self.password = PasswordField(jobs)
        self._host_label, self._password_label = label(wrap=False), label(wrap=False)
        self._file_row = holding(row(self.file, button("Choose…", self._choose_file), grows=self.file))

        self.form = form(
            ("Recent", self.recent),
            ("Kind", self.kind),
            ("File", self._file_row),
            (self._host_label, self.host),
            *((field.accessibleName(), field) for field in (self.port, self.database, self.user)),
            (self._password_label, self.password),
            ("Other settings", self.settings),
        )
        self.setLayout(self.form)
        for field in (self.host, self.port, self.database, self.user, self.password.text, self.settings, self.file):
            field.returnPressed.connect(connect)

        recent = recent_addresses()
        self.recent.offer(
            [(f"{address.label} ({address.user or address.system.label})", address) for address in recent]
        )
        self.form.setRowVisible(self.recent, len(recent) > 1)
        self._show_fields(self.kind.value)
        if recent:
            self.show_address(recent[0])

    def show_address(self, address: Address) -> None:
        self.recent.pick(address)
        self.kind.pick(None if address.path else address.system)
        self._show_fields(self.kind.value)
        texts = {
            self.file: str(address.path or ""),
            self.host: address.host,
            self.port: str(address.port or ""),
            self.database: "" if address.path else address.database,
            self.user: address.user,
            self.password.text: "",
            self.settings: settings_text(
                (*address.settings, *[(address.password_key, "")] * bool(address.password_key))
            ),
        }
        for field, text in texts.items():
            field.setText(text)

    def focus_on_first_gap(self) -> None:
        (self.password if self.host.text() else self.host if self.kind.value else self.file).setFocus()

    def _show_fields(self, system: object) -> None:
        server = system if isinstance(system, System) else None
        shown: dict[QWidget, object] = dict.fromkeys((self.host, self.user, self.password, self.settings), server)
        shown |= {self._file_row: not server, self.port: server and server.port}
        shown[self.database] = server and server.has_databases
        for field, is_shown in shown.items():
            self.form.setRowVisible(field, bool(is_shown))
        if server:
            self._host_label.setText(server.host_label)
            self._password_label.setText(server.password_label)
            self.host.setPlaceholderText(server.host_hint)
            self.port.setPlaceholderText(str(server.port))

    def _choose_file(self) -> None:
        if path := prompts.file_to_open(self, "Open a database file", DATABASE_ENDINGS):
            self.file.setText(str(path))
            self._connect()

    def address(self) -> Address:
        """As it is filled in, with its password held. A password that was typed elsewhere is moved to its own field."""
        system, host = self.kind.value, self.host.text().strip()
        if not isinstance(system, System):
            if (of_file := system_of_file(path := Path(self.file.text().strip()))) is None:
                raise TreeguiError("Choose a file that is an SQLite or a DuckDB database.")
            return Address.of_file(of_file, path)
        if is_address(host):
            address, password = parse_address(host)
        else:
            host, settings = ("", host) if "=" in host else (host, "")
            with_port = re.fullmatch(r"([^:]+):(\d{1,5})", host) if system.port else None
            host, digits = with_port.groups() if with_port else (host, self.port.text())
            port = int(digits) if system.port and digits.isdecimal() else None
            database = self.database.text().strip() if system.has_databases else ""
            address, password = with_settings(
                Address(system, host, port, database, self.user.text().strip()),
                parse_settings(settings) + parse_settings(self.settings.text()),
            )
        if not (address.host or address.settings or address.path):
            raise TreeguiError(f"Fill in “{system.host_label}” first.")
        password = password or self.password.text.text()
        self.show_address(address)
        self.password.text.setText(password)
        self.password.hold_for(address)
        return address
