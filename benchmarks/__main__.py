"""python -m benchmarks [NAME ...] prints a Markdown table. A name is a group or one function in it."""

import sys

from benchmarks import combining, databases, files, scoring, texts, training, window

GROUPS = {
    "training": training.ALL,
    "files": files.ALL,
    "combining": combining.ALL,
    "databases": databases.ALL,
    "scoring": scoring.ALL,
    "texts": texts.ALL,
    "window": window.ALL,
}


def main() -> None:
    wanted = set(sys.argv[1:] or GROUPS)
    print("| work | treegui | peer | ratio | target | met |\n|---|---|---|---|---|---|")
    for group, benchmarks in GROUPS.items():
        for benchmark in benchmarks:
            if wanted & {group, benchmark.__name__}:
                for line in benchmark():
                    print("| " + " | ".join(line) + " |", flush=True)


if __name__ == "__main__":
    main()
