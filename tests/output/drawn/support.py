import numpy as np
import pandas as pd


def staircase(steps):
    """A table whose full tree is balanced, with a leaf for each step."""
    rows = np.arange(10 * steps)
    return pd.DataFrame({"Total_Living_Area": rows * 10.0, "Sale_Price": 100_000.0 + rows // 10 * 12_345})
