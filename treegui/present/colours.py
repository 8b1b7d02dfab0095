"""The colours of data. A class has one colour everywhere, and all are safe for colour-blind readers."""

import colorsys

from treegui.model.targets import Target

# Okabe and Ito's palette.
_CLASSES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A900", "#7F7F7F")
ABOVE, BELOW = "#E07B00", "#0072B2"  # Above and below the figure of all rows. Also the outcome and the other class.


def class_colours(target: Target) -> list[str]:
    if target.width == 2:
        return [ABOVE if label == target.outcome else BELOW for label in range(2)]
    return [_CLASSES[label] if label < len(_CLASSES) else _spare_colour(label) for label in range(target.width)]


def _spare_colour(label: int) -> str:
    parts = colorsys.hls_to_rgb(label * 0.381966 % 1, 0.35 + 0.12 * (label % 3), 0.55)
    return "#" + "".join(f"{round(255 * part):02X}" for part in parts)
