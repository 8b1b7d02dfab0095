"""A password is used, and then is nowhere but in memory and in the keyring."""

import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

import treegui
from tests.databases.servers import HOST, PASSWORD, as_if_started_again, free_port, leaks
from treegui import TreeguiError
from treegui.cli import main
from treegui.table.databases import connection
from treegui.table.databases.address import parse_address, without_passwords

ENCODED = quote(PASSWORD, safe="")
BRACED = "{" + PASSWORD.replace("}", "}}") + "}"


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        (f"postgres://ann:{ENCODED}@localhost:5433/crm", "postgresql://ann@localhost:5433/crm"),
        (f"postgresql+psycopg://[::1]/a%20b?password={ENCODED}&user=a%40b", "postgresql://a%40b@[::1]/a%20b"),
        (
            f"postgresql://localhost/crm?sslkey=k&sslpassword={ENCODED}",
            "postgresql://localhost/crm?sslkey=k&sslpassword=",
        ),
        (f"mysql://localhost/crm?password={ENCODED}&ssl_ca=a+b", "mysql://localhost/crm?ssl_ca=a%2Bb"),
        (f"jdbc:mariadb://ann:{ENCODED}@localhost/crm", "mysql://ann@localhost/crm"),
        (f"sc://localhost:15002/;token={ENCODED};use_ssl=true", "sc://localhost:15002/?use_ssl=true"),
        (f"odbc://ann:{ENCODED}@Sales%20DW", "odbc://ann@Sales%20DW/"),
        (f"DSN=Sales DW; UID=ann; PWD={BRACED};", "odbc://ann@Sales%20DW/"),
        (f"Server=a; PWD={BRACED}; Driver=B", "odbc:///?Server=a&Driver=B"),
        (f"odbc:Driver={{A; B}};Auth_Client_Secret={BRACED}", "odbc:///?Driver=A%3B%20B&Auth_Client_Secret="),
    ],
)
def test_an_address_gives_up_its_password(text, stored):
    address, password = parse_address(text)
    assert (str(address), password) == (stored, PASSWORD)
    assert parse_address(stored) == (address, "") and not leaks(repr(address), address.label)


def test_no_mistake_repeats_a_password(capsys):
    where = f"{HOST}:{free_port()}/crm"
    mistakes = [
        ["inspect", f"postgresql://ann:{PASSWORD}@{where}", "--table", "t"],
        ["inspect", f"oracle://ann:{ENCODED}@{where}"],
        ["inspect", f"host={HOST} password={PASSWORD.replace(';', '')}"],
        ["inspect", f"odbc:Driver=No such;PWD={BRACED}"],
        ["predict", f"postgresql://ann:{ENCODED}@{where}", "model.json"],
        ["export", "model.json", "tree.sql", f"postgresql://ann:{PASSWORD}@{where}"],
        [f"postgresql://ann:{ENCODED}@{where}"],
    ]
    for words in mistakes:
        with pytest.raises(SystemExit) as ended:
            sys.exit(main(words))
        assert ended.value.code and not leaks(capsys.readouterr().err), words


@pytest.mark.parametrize(
    "typed",
    [
        "ann:Zq7@Kw9@localhost:5432/crm",
        "ann@corp:Zq7Kw9==@localhost/crm",
        "postgresql://ann@localhost:5432/crm?password=Zq7@Kw9",
        "odbc:Driver=No;UID=ann@corp;PWD=Zq7@Kw9",
        "postgresql://ann@localhost:5432/crm?password=Zq7&Kw9",
        "postgresql://ann@localhost:5432/crm?password=Zq7&Kw9=1&sslmode=require",
        "mysql://ann@localhost/crm?password=Zq7&keyKw9=1",
        "mysql://localhost/crm?user=ann;password=Zq7Kw9",
        "mysql://localhost/crm&password=Zq7Kw9",
        "sc://localhost/;token=Zq7;Kw9=1",
        "sc://localhost/;token=Zq7?Kw9=1",
        "sqlite:///crm.db?password=Zq7&Kw9=1",
        "odbc:Driver=No;PWD=Zq7;Kw9=1",
    ],
)
def test_no_part_of_a_password_is_repeated(typed):
    with pytest.raises(TreeguiError) as raised:
        treegui.read_table(typed, table="t")
    said = f"{raised.value} {without_passwords(f'Unknown: {typed!r}')}"
    assert "Zq7" not in said and "Kw9" not in said


@given(
    st.sampled_from(["mysql://h/crm?password=", "sc://h/;token=", "odbc:DSN=a;PWD=", "sqlite:///a?pwd="]),
    st.lists(st.sampled_from(["Zq7", *"&;=?#@/:+% {}"]), max_size=6).map("".join),
)
def test_no_part_of_any_password_is_kept_in_the_address(start, rest):
    typed = f"{start}Zq7{rest}"
    try:
        kept = repr(parse_address(typed)[0])
    except TreeguiError as error:
        kept = str(error)
    assert "Zq7" not in kept + without_passwords(typed)


def test_other_messages_stay_whole():
    message = r"Cannot read '12:30' in C:\ann@corp\jan.csv, or in mail@corp.csv."
    assert without_passwords(message) == message


def test_nothing_that_is_written_or_printed_holds_the_password(server, keyring, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    where = [server.address, "--table", "customers", "--sample", "900"]
    commands = [
        ["inspect", *where],
        ["train", *where, "--target", "status", "--algorithm", "cart", "--refit", "-o", "p.treegui"],
        ["evaluate", "p.treegui", *where, "-o", "groups.csv"],
        ["run", "p.treegui", *where, "-o", "months"],
        *(["export", "p.treegui", f"tree.{ending}"] for ending in ("json", "sql", "py", "xlsx", "html", "pptx")),
    ]
    assert [main(words) for words in commands] == [0] * len(commands)
    assert "read from a database" in (tmp_path / "tree.sql").read_text(encoding="utf-8")
    assert main(["inspect", server.address.replace(ENCODED, f"{ENCODED}x"), "--table", "customers"]) == 1
    assert not leaks(tmp_path, *capsys.readouterr()) and not keyring


def test_opening_a_project_connects_to_nothing(server, tmp_path, monkeypatch):
    project = tmp_path / "p.treegui"
    where = [server.address, "--table", "customers", "--sample", "900"]
    assert main(["train", *where, "--target", "spend", "--algorithm", "cart", "--refit", "-o", str(project)]) == 0
    as_if_started_again()
    treegui.load(project).export(tmp_path / "tree.xlsx")
    assert not connection._REACHED


def test_a_terminal_asks_once_and_the_keyring_then_has_it(server, keyring, monkeypatch, capsys):
    words = ["inspect", server.address.replace(f":{ENCODED}", ""), "--table", "customers"]
    assert main(words) == 1 and "TREEGUI_PASSWORD" in capsys.readouterr().err
    typed = ["wrong", PASSWORD]
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True, raising=False)
    monkeypatch.setattr("treegui.cli.getpass", lambda _: typed.pop(0))
    assert main(words) == 1 and not keyring
    assert main(words) == 0 and list(keyring.values()) == [PASSWORD]
    as_if_started_again()
    assert main(words) == 0


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "treegui.table.databases.drivers.mysql", None)
    with pytest.raises(TreeguiError, match=r'pip install "treegui\[databases\]"'):
        treegui.read_table(f"mysql://{HOST}:{free_port()}/crm", table="t")
