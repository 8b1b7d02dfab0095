"""Start treegui from a checkout."""

from treegui.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
