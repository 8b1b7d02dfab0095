"""A chart as PowerPoint's own, with its figures in a sheet that the user can open and change."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.slide import Slide
from pptx.util import Pt
from PySide6.QtCore import QRectF

from treegui.base.words import one_line
from treegui.output.pages.items import HAIRLINE, LINE_SPACING, Paragraph, PlacedChart
from treegui.output.pictures.theme import LIGHT
from treegui.output.slides.shapes import add_text_box, describe, element, fill_with, placement, rgb, write
from treegui.present.blocks import INK, MUTED, Axis, Chart, Mark, Series
from treegui.table.units import CLOCK_UNITS, sheet_scale, show_value

_COLOURS = {INK: LIGHT.ink, MUTED: "#98A4B5"}
_BAR_COLOURS = {Mark.MARKER: "#B9C2CF", Mark.DASHED: LIGHT.muted}  # Of marks that become bars.
_KEY_HEIGHT = 22
_MOST_PAIRS = 12  # More names leave no room for a second bar under each.
_WIDEST_PITCH, _THICKEST_BAR = 180, 48  # Points. The pitch is from one name to the next.
_NARROWEST_NAMES, _WIDEST_NAMES = 0.34, 0.46  # Of the chart's width. Longer names wrap.
_AMPLE_BARS, _WIDEST_LABELS = 300, 0.7  # Points beside the names, and the share of those that labels may take.
_MOST_LINES = 3  # Of a bar's name.
_MOST_READ_OUT = 20  # Figures in a chart's alternative text. A listener would not follow more.


class _WithPlainText:
    """python-pptx would write a name that begins with = into the sheet as a formula."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            self._workbook_writer._populate_worksheet(book, sheet)
        return file.getvalue()


class _BarData(_WithPlainText, CategoryChartData):
    pass


class _PlotData(_WithPlainText, XyChartData):
    pass


def add_chart(slide: Slide, placed: PlacedChart) -> None:
    chart = placed.chart
    shape = _add_bars(slide, placed) if chart.y.names else _add_plot(slide, placed)
    shape.name = one_line(chart.title)
    shape.chart.has_title = False
    shape.chart.font.size, shape.chart.font.color.rgb = Pt(placed.points), rgb(LIGHT.ink)
    describe(shape, _description(chart))


def _description(chart: Chart) -> str:
    readings = [f"{chart.y.title} against {chart.x.title}."] if not chart.y.names else []
    for series in chart.series:
        if series.mark is Mark.BARS:
            readings += [f"{chart.y.names[int(y)]}: {text}." for y, text in zip(series.y, series.texts, strict=False)]
        elif series.mark is Mark.MARKER and not chart.y.names:
            readings += [f"{text}." for text in series.texts]
    return " ".join(filter(None, [f"{chart.title}.", chart.note, *readings[:_MOST_READ_OUT]]))


def _colour(series: Series) -> str:
    return _COLOURS.get(series.colour, series.colour)


# Bars


@dataclass(frozen=True)
class _Bar:
    end: float
    colour: str
    text: str = ""
    aside: str = ""


@dataclass(frozen=True)
class _Layer:
    """One of PowerPoint's series. It has at most one bar for each name."""

    name: str
    bars: dict[int, _Bar]


def _bar_colour(series: Series) -> str:
    return _BAR_COLOURS.get(series.mark, _colour(series))


def _shown(chart: Chart) -> list[Series]:
    return [series for series in chart.series if series.mark is not Mark.MARKER or len(chart.y.names) <= _MOST_PAIRS]


def _layers(chart: Chart) -> tuple[list[str], list[_Layer]]:
    """PowerPoint cannot lay marks over bars that lie across. So a marker is a second bar, and a line has a bar."""
    names, layers = list(chart.y.names), list[_Layer]()
    for series in _shown(chart):
        places, ends = series.y.round().astype(int).tolist(), series.x.tolist()
        texts, asides = (
            (series.texts, series.asides) if series.mark is Mark.BARS else (list(map(chart.x.spell, ends)), ())
        )
        if series.mark in (Mark.DASHED, Mark.LINE):
            if not series.name:
                continue
            places, names = [len(names)], [*names, series.name]
        for point, place in enumerate(places):
            if not math.isfinite(ends[point]):
                continue
            free = [layer for layer in layers if place not in layer.bars]
            if not free:
                layers.append(_Layer(series.name if layers else chart.title, {}))
            words = (parts[point] if parts else "" for parts in (texts, asides))
            layer = free[0] if free else layers[-1]
            layer.bars[place] = _Bar(ends[point], _bar_colour(series), *words)
    return names, layers or [_Layer(chart.title, {})]


def _floating(chart: Chart, layer: _Layer) -> list[_Layer]:
    """Bars that do not start at 0. Each is drawn to its far end, and a white one covers it up to its near end."""
    far, near = dict(layer.bars), {}
    for series in chart.series:
        for place, start in zip(
            series.y.tolist(), () if series.starts is None else series.starts.tolist(), strict=False
        ):
            if bar := far.get(round(place)):
                inner, outer = sorted((start, bar.end), key=abs)
                far[round(place)] = replace(bar, end=outer)
                near[round(place)] = _Bar(inner, LIGHT.ground if inner * outer > 0 else bar.colour)
    return [_Layer("Far end", far), _Layer("Near end", near)]


def _add_bars(slide: Slide, placed: PlacedChart) -> Any:
    chart, box, points = placed.chart, QRectF(placed.box), placed.points
    names, layers = _layers(chart)
    is_floating = any(series.starts is not None for series in chart.series)
    layers = _floating(chart, layers[0]) if is_floating else layers
    if keyed := [series for series in _shown(chart) if series.name and series.name not in names]:
        _add_key(slide, {series.name: _bar_colour(series) for series in keyed}, box, points)
    box.setHeight(min(box.height(), len(names) * _WIDEST_PITCH))
    data: Any = _BarData()
    lines = int(np.clip(box.height() / len(names) / (LINE_SPACING * points), 1, _MOST_LINES))
    widest = _WIDEST_NAMES * box.width() if lines > 1 else box.width()  # A name that cannot wrap would be cut short.
    names_room = max(min(widest, box.width() - _AMPLE_BARS), _NARROWEST_NAMES * box.width())
    # Left to itself, an office program may not wrap a name, or may leave every second one out.
    wrapped = [Paragraph(name, points).first_lines(names_room - points, lines) for name in names]
    data.categories = ["\n".join(parts) or " " for parts in wrapped]
    names_width = max((Paragraph(line, points).width for parts in wrapped for line in parts), default=0) + points
    if sum(_label_widths(layers, points)) > _WIDEST_LABELS * (box.width() - names_width):
        layers = [
            replace(layer, bars={at: replace(bar, aside="") for at, bar in layer.bars.items()}) for layer in layers
        ]
    for layer in layers:
        ends = [layer.bars[place].end if place in layer.bars else None for place in range(len(names))]
        data.add_series(one_line(layer.name), ends)
    shape: Any = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *placement(box), data)
    plot, across, down = shape.chart.plots[0], shape.chart.value_axis, shape.chart.category_axis
    shape.chart.has_legend = plot.vary_by_categories = across.visible = across.has_major_gridlines = False
    plot.gap_width = max(60, round(100 * (box.height() / len(names) / _THICKEST_BAR - 1)))  # In percent of a bar.
    plot.overlap = 100 if is_floating else 0
    down.reverse_order, down.major_tick_mark = True, XL_TICK_MARK.NONE
    down.tick_label_position, down.format.line.color.rgb = XL_TICK_LABEL_POSITION.LOW, rgb(LIGHT.line)
    # Bars that share a name are too thin for a label each.
    has_room = box.height() / (len(names) * (len(layers) + 0.7)) >= 0.9 * points
    labelled = layers if has_room else layers[:1]
    for layer, series in zip(layers, plot.series, strict=True):
        _style_bars(series, layer, points if layer is layers[0] else points - 2, layer in labelled)
    across.minimum_scale, across.maximum_scale = _span(chart, layers, box.width() - names_width, points)
    _set_plot_area(shape.chart, names_width / box.width())
    return shape


def _add_key(slide: Slide, colours: Mapping[str, str], box: QRectF, points: int) -> None:
    """It takes its place from the box. PowerPoint's own legend cannot name the colours within one series."""
    paragraph = add_text_box(slide, QRectF(box.left(), box.top(), box.width(), _KEY_HEIGHT)).paragraphs[0]
    for name, colour in colours.items():
        write(paragraph, "■ ", points - 1, colour)
        write(paragraph, f"{name}    ", points - 1, LIGHT.muted)
    box.setTop(box.top() + _KEY_HEIGHT)


def _style_bars(series: Any, layer: _Layer, points: int, is_labelled: bool) -> None:
    series.invert_if_negative = False
    usual = next((bar.colour for bar in layer.bars.values()), LIGHT.muted)
    fill_with(series.format.fill, usual)
    for place, bar in layer.bars.items():
        point = series.points[place]
        if bar.colour != usual:
            fill_with(point.format.fill, bar.colour)
            _never_invert(point)
        if bar.text and is_labelled:
            frame = point.data_label.text_frame
            frame.word_wrap = False
            write(frame.paragraphs[0], bar.text, points, bold=True)
            if bar.aside:
                write(frame.paragraphs[0], f"  {bar.aside}", points - 1, LIGHT.muted)
            point.data_label.position = XL_LABEL_POSITION.OUTSIDE_END
    if is_labelled and any(bar.text for bar in layer.bars.values()):
        series.data_labels.show_value = False


def _never_invert(point: Any) -> None:
    """Unless it is told, PowerPoint leaves a negative bar white if that has a colour of its own."""
    (index,) = point.format._element.xpath("c:idx")
    index.addnext(element('<c:invertIfNegative val="0"/>'))


def _label_widths(layers: Sequence[_Layer], points: int) -> list[float]:
    """The widest to the left of zero, and the widest to its right."""
    bars = [bar for layer in layers for bar in layer.bars.values()]
    return [
        max((Paragraph(f"{bar.text}  {bar.aside}", points, bold=True).width + points for bar in side), default=0)
        for side in ([bar for bar in bars if bar.end < 0], [bar for bar in bars if bar.end >= 0])
    ]


def _span(chart: Chart, layers: Sequence[_Layer], width: float, points: int) -> tuple[float, float]:
    """With room for the labels beyond the longest bars."""
    ends = [0.0, *(bar.end for layer in layers for bar in layer.bars.values())]
    low, high = chart.x.span or (min(ends), max(ends))
    left, right = _label_widths(layers, points)
    unit = (high - low or 1) / max(width - left - right, width / 4)
    return low - left * unit, high + right * unit


def _set_plot_area(chart: Any, left: float) -> None:
    """It starts at this share of the width, and takes all the rest."""
    layout = (
        '<c:layout><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
        f'<c:x val="{left}"/><c:y val="0.01"/><c:w val="{0.995 - left}"/><c:h val="0.98"/></c:manualLayout></c:layout>'
    )
    chart._chartSpace.xpath(".//c:plotArea")[0].insert(0, element(layout))


# Lines and markers


def _add_plot(slide: Slide, placed: PlacedChart) -> Any:
    chart, picture = placed.chart, placed.picture
    data: Any = _PlotData()
    in_order = sorted(chart.series, key=lambda series: -len(series.x))  # LibreOffice loses one that a longer follows.
    for series in in_order:
        line, is_known = data.add_series(one_line(series.name)), np.isfinite(series.x) & np.isfinite(series.y)
        for x, y in zip(series.x[is_known].tolist(), series.y[is_known].tolist(), strict=True):
            line.add_data_point(x / sheet_scale(chart.x.unit), y / sheet_scale(chart.y.unit))
    shape: Any = slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER_LINES, *placement(placed.box), data)
    for series, drawn in zip(in_order, shape.chart.plots[0].series, strict=True):
        _style_line(drawn, series)
    _style_axis(shape.chart.category_axis, chart.x, picture.x.span, picture.x.ticks, placed.points)
    _style_axis(shape.chart.value_axis, chart.y, picture.y.span, picture.y.ticks, placed.points)
    shape.chart.has_legend = all(series.name for series in chart.series)
    if shape.chart.has_legend:
        legend = shape.chart.legend
        legend.position, legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
        legend.font.size, legend.font.color.rgb = Pt(placed.points - 1), rgb(LIGHT.muted)
    elif keyed := {series.name: _colour(series) for series in chart.series if series.name}:
        _add_key(slide, keyed, box := QRectF(placed.box), placed.points)
        shape.left, shape.top, shape.width, shape.height = placement(box)
    return shape


def _style_line(drawn: Any, series: Series) -> None:
    line, marker = drawn.format.line, drawn.marker
    if series.mark is Mark.MARKER:
        line.fill.background()
        marker.style, marker.size = XL_MARKER_STYLE.CIRCLE, 10
        fill_with(marker.format.fill, _colour(series))
        marker.format.line.fill.background()
        return
    marker.style, line.color.rgb = XL_MARKER_STYLE.NONE, rgb(_colour(series))
    line.width = Pt(1.25 if series.mark is Mark.DASHED else 2.5)
    if series.mark is Mark.DASHED:
        line.dash_style = MSO_LINE.DASH


def _style_axis(drawn: Any, axis: Axis, span: tuple[float, float], ticks: Sequence[float], points: int) -> None:
    """With the span and the ticks of the same chart in the report."""
    step = ticks[1] - ticks[0] if len(ticks) > 1 else span[1] - span[0]
    drawn.minimum_scale, drawn.maximum_scale = (end / sheet_scale(axis.unit) for end in span)
    drawn.major_unit = step / sheet_scale(axis.unit)
    drawn.has_major_gridlines, drawn.major_tick_mark = True, XL_TICK_MARK.NONE
    drawn.major_gridlines.format.line.color.rgb = rgb(HAIRLINE)
    drawn.format.line.color.rgb, drawn.tick_label_position = rgb(LIGHT.line), XL_TICK_LABEL_POSITION.LOW
    labels = drawn.tick_labels
    labels.number_format, labels.number_format_is_linked = _number_format(axis, step), False
    labels.font.size, labels.font.color.rgb = Pt(points - 1), rgb(LIGHT.muted)
    if axis.title:
        write(drawn.axis_title.text_frame.paragraphs[0], axis.title, points - 1)


def _number_format(axis: Axis, step: float) -> str:
    if axis.unit in CLOCK_UNITS:
        return "[h]:mm:ss" if step % 60 else "[h]:mm"
    is_share = axis.spell(0.5).endswith("%")
    decimals = max(-math.floor(math.log10(step * (100 if is_share else 1)) + 1e-9), 0)
    digits = f"#,##0{'.' if decimals else ''}{'0' * decimals}"
    if is_share:
        return f"{digits}%"
    before, _, after = show_value(1, axis.unit).replace('"', "").partition("1")
    return "".join([f'"{before}"' if before else "", digits, f'"{after}"' if after else ""])
