"""Placing a chart's title, legend, panels and axes."""

from collections.abc import Sequence

import numpy as np

from .chart import Chart, Label, Layer, Panel
from .colours import GREY, GRID, MUTED
from .drawing import Box, Clipped, Drawing, Mark, Strokes, Text, shortened, text_width
from .layers import KEY_WIDTH, View, extent, key_of, marks_of, outline, rectangle
from .scales import padded, round_ticks

# In pixels: around the page, and around a panel's frame.
_MARGIN, _LEFT, _RIGHT, _ABOVE, _BELOW = 12.0, 54.0, 10.0, 26.0, 38.0
_TITLE, _HEADING, _NOTE, _SMALL = 16.0, 12.5, 12.0, 11.0
_TICK_SPACING = {"x": 48.0, "y": 22.0}

Marks = list[Mark | Clipped]


def panel_width(width: float = Chart.width, columns: int = 1) -> float:
    """Pixels inside the frame of each panel of a chart."""
    return (width - 2 * _MARGIN) / columns - _LEFT - _RIGHT


def lay_out(charts: Sequence[Chart]) -> Drawing:
    """One under another."""
    marks: Marks = []
    y = 0.0
    for chart in charts:
        y = _header(chart, y + _MARGIN, marks)
        y = _panels(chart, _legend(chart, y, marks), marks) + _MARGIN / 2
    title = "; ".join(chart.title for chart in charts)
    return Drawing(title, max(chart.width for chart in charts), y, marks)


def _header(chart: Chart, y: float, marks: Marks) -> float:
    room = chart.width - 2 * _MARGIN
    if chart.title:
        title = shortened(chart.title, 1.08 * _TITLE, room)
        marks.append(Text(_MARGIN, y + 10, title, _TITLE, bold=True))
        y += 25
    lines: list[str] = []
    for word in chart.note.split():
        if lines and text_width(f"{lines[-1]} {word}", _NOTE) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, _NOTE, room))
    marks += [Text(_MARGIN, y + 8 + 17 * i, line, _NOTE, MUTED) for i, line in enumerate(lines)]
    return y + 17 * len(lines)


def _legend(chart: Chart, y: float, marks: Marks) -> float:
    named: dict[str, Layer] = {}
    for layer in (layer for panel in chart.panels for layer in panel.layers):
        if not isinstance(layer, Label) and layer.label:
            named.setdefault(layer.label, layer)
    x = _MARGIN
    for label, layer in named.items():
        text = shortened(label, _SMALL, 280)
        width = KEY_WIDTH + 6 + text_width(text, _SMALL)
        if x > _MARGIN and x + width > chart.width - _MARGIN:
            x, y = _MARGIN, y + 18
        marks += [*key_of(layer, x, y + 14), Text(x + KEY_WIDTH + 6, y + 14, text, _SMALL)]
        x += width + 16
    return y + 26 * bool(named)


def _panels(chart: Chart, y: float, marks: Marks) -> float:
    width = panel_width(chart.width, chart.columns)
    for first in range(0, len(chart.panels), chart.columns):
        row = chart.panels[first : first + chart.columns]
        for column, panel in enumerate(row):
            left, top = _MARGIN + _LEFT + column * (width + _LEFT + _RIGHT), y + _ABOVE
            box = (left - (0 if panel.framed else _LEFT), top, left + width, top + panel.height)
            marks += _panel(panel, _view(panel, box))
        y += _ABOVE + max(panel.height + _BELOW * panel.framed for panel in row)
    return y


def _view(panel: Panel, box: Box) -> View:
    extents = [extent(layer) for layer in panel.layers]
    spans = []
    for index, axis in enumerate((panel.x, panel.y)):
        values = np.concatenate([axis.span or [], *(both[index] for both in extents)])
        spans.append(axis.span if axis.span and axis.span[0] != axis.span[1] else padded(values))
    if panel.to_scale:
        sizes = box[2] - box[0], box[3] - box[1]
        pixel = max(abs(b - a) / size for (a, b), size in zip(spans, sizes, strict=True))
        for index, ((a, b), size) in enumerate(zip(spans, sizes, strict=True)):
            half = np.copysign(pixel * size / 2, b - a)
            spans[index] = ((a + b) / 2 - half, (a + b) / 2 + half)
    return View(box, *spans)


def _panel(panel: Panel, view: View) -> Marks:
    left, top, right, bottom = view.box
    remark = shortened(panel.remark, _SMALL, 0.62 * (right - left))
    title = shortened(panel.title, 1.08 * _HEADING, right - left - text_width(remark, _SMALL) - 8)
    marks: Marks = [
        Text(left, top - 11, title, _HEADING, bold=True),
        Text(right, top - 11, remark, _SMALL, MUTED, "end"),
    ]
    data = Clipped(view.box, [mark for layer in panel.layers for mark in marks_of(layer, view)])
    if not panel.framed:
        return [*marks, data]
    grid = []
    for on, axis, span, size in (
        ("x", panel.x, view.x, right - left),
        ("y", panel.y, view.y, bottom - top),
    ):
        spacing = _TICK_SPACING["x" if panel.to_scale else on]  # to scale, the grid is square
        ticks = round_ticks(span, size / spacing) if axis.ticks is None else axis.ticks
        for value, text in ticks.items():
            grid.append(ends := view.across(on, value))
            if on == "x":
                marks.append(Text(ends[0, 0], bottom + 11, text, _SMALL, MUTED, "middle"))
            else:
                text = shortened(text, _SMALL, _LEFT + _MARGIN - 6)
                marks.append(Text(left - 5, ends[0, 1], text, _SMALL, MUTED, "end"))
    return [
        *marks,
        Text((left + right) / 2, bottom + 26, panel.x.caption, _SMALL, MUTED, "middle"),
        Text(left - _LEFT + 8, (top + bottom) / 2, panel.y.caption, _SMALL, MUTED, "middle", 90),
        Strokes(grid, GRID),
        data,
        Strokes([outline(rectangle(*view.box))], GREY),
    ]
