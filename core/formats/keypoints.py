"""The numbers in a file of hand keypoints or parameters, by name, with no meaning attached."""

import csv
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError
from .arrays import MAX_BYTES, read_arrays
from .files import read_text

BINARY, TABLES = (".npy", ".npz", ".pkl", ".pickle"), (".csv", ".tsv", ".txt")
SUFFIXES = (*BINARY, *TABLES, ".json")

_MISSING = {"", "null", "none", "na", "n/a"}


@dataclass(frozen=True)
class NamedArrays:
    """`arrays` by their keys in lower case, joined by dots, and a table's `columns` if named."""

    arrays: dict[str, Floats]
    columns: tuple[str, ...] = ()

    def get(self, *names: str) -> Floats | None:
        """The first array whose last key is one of `names`."""
        last = {key.rpartition(".")[2]: array for key, array in reversed(self.arrays.items())}
        return next((last[name] for name in names if name in last), None)

    def describe(self) -> str:
        shapes = [f"{key} {array.shape}".strip() for key, array in self.arrays.items()]
        return f"numbers of shape {', '.join(shapes[:6])}" if shapes else "no numbers"


def read_named_arrays(path: Path) -> NamedArrays:
    """Whatever is null, empty or left out of a frame is NaN."""
    if path.suffix.lower() in TABLES:
        return _read_table(path)
    try:
        content = read_arrays(path) if path.suffix.lower() in BINARY else _read_json(path)
        return NamedArrays(_gathered(content))
    except (RecursionError, MemoryError, OverflowError):
        raise KinemimeError(
            f"{path}: its lists are too deep, large or uneven. Save an array of (frames, 21, 3)."
        ) from None


def _read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        try:
            return json.loads(text, parse_int=float)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            # A recorder appends a document for each frame.
            lines = text.rstrip().split("\n")
            return json.loads("[" + ",\n".join(line or "null" for line in lines) + "]")
    except json.JSONDecodeError as error:
        raise KinemimeError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Correct it."
        ) from None


def _gathered(value: Any) -> dict[str, Floats]:
    """A list of records becomes a record of arrays."""
    if isinstance(value, dict):
        named = {str(key).lower(): each for key, each in value.items()}
        if {"x", "y", "z"} <= named.keys():
            point = _gathered([named[axis] for axis in "xyz"])
            return {key: np.moveaxis(array, 0, -1) for key, array in point.items()}
        if named and all(key.isdecimal() for key in named):
            return _gathered([named[key] for key in sorted(named, key=int)])
        if len(named) == 21 and next(iter(named)) == "wrist":
            return _gathered(list(named.values()))
        return {
            f"{key}.{inner}".rstrip("."): array
            for key, each in named.items()
            for inner, array in _gathered(each).items()
        }
    if isinstance(value, list):
        if value and all(type(each) is float for each in value):
            return {"": np.array(value)}
        items = [_gathered(each) for each in value]
        keys = dict.fromkeys(key for item in items for key in item)
        return {key: _stacked([item.get(key) for item in items]) for key in keys}
    array = np.asarray(value)
    return {"": array.astype(float)} if array.dtype.kind in "biuf" and array.size else {}


def _stacked(arrays: list[Floats | None]) -> Floats:
    depth = max(array.ndim for array in arrays if array is not None)
    kept = {row: a for row, a in enumerate(arrays) if a is not None and a.ndim == depth}
    shape = (len(arrays), *map(max, zip(*(a.shape for a in kept.values()), strict=True)))
    if 8 * math.prod(shape) > MAX_BYTES:
        raise MemoryError
    stack = np.full(shape, np.nan)
    for row, array in kept.items():
        stack[(row, *map(slice, array.shape))] = array
    return stack


def _read_table(path: Path) -> NamedArrays:
    lines = {
        number: line
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip() and not line.startswith(("#", "sep="))
    }
    fullest = max(lines.values(), key=len, default="")
    delimiter = next((mark for mark in ";\t" if mark in fullest), ",")
    if delimiter == "," and ("," not in fullest or re.search(r"\d +-?\d+,\d+ +-?\d", fullest)):
        delimiter = " "
    try:
        cells = {
            number: line.split()
            if delimiter == " "
            else next(csv.reader([line], delimiter=delimiter))
            for number, line in lines.items()
        }
    except csv.Error as error:
        raise KinemimeError(f"{path}: not a table ({error}). Save it again as CSV.") from None
    rows = {number: [_number(cell) for cell in row] for number, row in cells.items()}
    columns: tuple[str, ...] = ()
    if rows and _is_header(rows[first := min(rows)]):
        columns = tuple(cell.strip().lower() for cell in cells[first])
        del rows[first]
    if not rows:
        return NamedArrays({})
    table = _stacked([np.array(row, dtype=float) for row in rows.values()])
    # A column of labels is passed over, but a word among numbers is a mistake.
    numeric = np.isfinite(table).mean(axis=0) > 0.5
    for number, row in rows.items():
        for column in (index for index, value in enumerate(row) if value is None):
            if numeric[column]:
                raise KinemimeError(
                    f"{path}, line {number}: {cells[number][column][:40]!r} is not a number. "
                    "Mend it, or leave it empty for a lost hand."
                )
    return NamedArrays({"": table}, columns)


def _is_header(row: list[float | None]) -> bool:
    """Of words, or of the column numbers that pandas writes."""
    numbers = [value for value in row if value is not None and not math.isnan(value)]
    counting = len(numbers) > 3 and numbers == list(range(len(numbers)))
    return counting or row.count(None) > max(len(numbers), len(row) // 2)


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if cell.strip().lower() in _MISSING else None
