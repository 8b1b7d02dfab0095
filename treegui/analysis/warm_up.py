"""Compiling the kernels, or loading them from the cache, before the user needs them."""

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.table.read import Table


def warm_up(progress: Progress) -> None:
    steps = np.arange(40)
    frame = pd.DataFrame({"x": steps / 2, "y": steps % 7 > 3})
    trained(Analysis(Table(frame)), ["y"], Options("cart"), progress)
