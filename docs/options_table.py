"""Rewrites the table in options.md from the options' declarations: python -m docs.options_table"""

import re
from pathlib import Path

from treegui.learn.options import SPECS, description

PAGE = Path(__file__).with_name("options.md")
_FIRST_TABLES_ROWS = re.compile(r"(?:^\| `.*\n)+", re.MULTILINE)


def up_to_date(page: str) -> str:
    rows = "".join(
        f"| `{name}` | {spec.label} | {spec.unset} | {description(name)} |\n" for name, spec in SPECS.items()
    )
    return _FIRST_TABLES_ROWS.sub(lambda _: rows, page, count=1)


if __name__ == "__main__":
    PAGE.write_text(up_to_date(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
