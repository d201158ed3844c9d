"""Charts without a plotting library: one description, drawn as SVG or as PNG."""

from .chart import Axis, Band, Chart, Dots, Label, Line, Panel, Polygons, Rule, Spans
from .saving import IMAGE_EXTENSIONS, check_image, save_chart

__all__ = [
    "IMAGE_EXTENSIONS",
    "Axis",
    "Band",
    "Chart",
    "Dots",
    "Label",
    "Line",
    "Panel",
    "Polygons",
    "Rule",
    "Spans",
    "check_image",
    "save_chart",
]
