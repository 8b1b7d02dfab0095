"""The painter of charts keeps every mark and figure inside its picture."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF, QSizeF

from treegui.output.pictures.chart import ChartPicture
from treegui.output.pictures.pictures import to_image, to_svg
from treegui.present.blocks import INK, Axis, Chart, Mark, Series


@pytest.mark.parametrize(
    "values", [[0, 0], [5, 5], [-3, 7], [1e-9, 3e-9], [1e12, 4e12], [1e6, 1e6 + 1], [np.nan, 2], [np.nan, np.nan]]
)
@pytest.mark.parametrize("mark", list(Mark))
def test_any_values_fall_within_the_picture(mark, values):
    names = ["A very long name " * 10, "短い"] if mark is Mark.BARS else ()
    series = Series(mark, np.array(values, float), np.arange(2.0), INK, "Key", ["1", "2"])
    picture = ChartPicture(Chart("Title", "Note", Axis("x"), Axis("y", names=names), [series]), QSizeF(300, 0))
    assert QRectF(0, 0, 300, picture.size.height()).contains(picture.frame) and picture.frame.width() >= 60
    places = picture.x.at(series.x[np.isfinite(series.x)])
    assert ((picture.frame.left() <= places) & (places <= picture.frame.right())).all()
    assert len(set(places)) == len(set(series.x[np.isfinite(series.x)]))
    assert not to_image(picture).isNull()


def test_a_logarithmic_axis_spaces_doublings_evenly():
    series = Series(Mark.LINE, np.array([1.0, 2, 4, 8]), np.arange(4.0), INK)
    picture = ChartPicture(Chart("", "", Axis(is_log=True), Axis(), [series]), QSizeF(400, 300))
    steps = np.diff(picture.x.at(series.x))
    assert steps == pytest.approx([picture.frame.width() / 3] * 3)
    assert picture.x.ticks == [1, 2, 5]


def test_a_long_name_of_a_bar_wraps_and_is_not_cut():
    names = ["Mix, group 2: Contract is yearly and (Region is North, South or East)", "Short"]
    bars = Series(Mark.BARS, np.array([1.0, 2.0]), np.array([0.0, 1.0]), "red", texts=["1", "2"])
    svg = to_svg(ChartPicture(Chart("Parts", "", Axis(), Axis(names=names), [bars]), QSizeF(440, 0)))
    assert "East)" in svg and "…" not in svg
