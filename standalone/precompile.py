"""Compile every kernel into a folder: python -m standalone.precompile FOLDER"""

import gc
import importlib
import pkgutil
import sys
from pathlib import Path

import treegui
from standalone.machine_code import Locator, use_portable_code
from treegui.base.files import resource


def train_every_learner() -> None:
    """A kernel is compiled for the types that it is called with, so the way to compile it is to use it."""
    from treegui.learn.learners.catalogue import LEARNERS

    penguins = treegui.read_table(resource("samples") / "penguins.csv")
    for name in LEARNERS:
        treegui.train(penguins, "species", algorithm=name).predict(penguins)
    treegui.train(penguins, "body_mass_g")
    many_rows = penguins.sample(30_000, replace=True, random_state=0)  # Boosting has another grower for these.
    treegui.train(many_rows, "body_mass_g", algorithm="boosting", trees=2, holdout=0)


def kernels_not_compiled() -> list[str]:
    from numba.extending import is_jitted

    for module in pkgutil.walk_packages(treegui.__path__, "treegui."):
        if not module.name.startswith(("treegui.gui", "treegui.output", "treegui.sklearn")):
            importlib.import_module(module.name)
    kernels = [found for found in gc.get_objects() if is_jitted(found) and found.stats.cache_path]
    return [f"{kernel.__module__}.{kernel.__name__}" for kernel in kernels if not kernel.signatures]


if __name__ == "__main__":
    use_portable_code()
    Locator.folder = Path(sys.argv[1])
    train_every_learner()
    if missed := kernels_not_compiled():
        raise SystemExit(f"Add a use of these kernels to {__file__}: {', '.join(missed)}")
