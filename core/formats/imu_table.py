"""A sensor's text file as headings and cells, whatever separates them."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import KinemimeError, warn
from .files import read_text

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[T ])?(\d\d?):(\d\d):(\d\d([.,]\d+)?)(Z|[-+][\d:]+)?")
_SECOND_HEADING = re.compile(r"([wxyz]\b.*|[(\[].*|.*/.*|[mnuµ]?s|sec|m?g|dps|[uµ]t)?", re.I)
_MISSING = {"", "na", "n/a", "null", "none"}
_SAMPLE = 200  # lines that settle the separator


@dataclass(frozen=True)
class Table:
    path: Path
    preamble: str  # all that stands above the headings
    headings: list[str]  # empty where a column has none
    rows: list[list[str]]
    lines: list[int]  # each row's line in the file

    def label(self, column: int) -> str:
        return self.headings[column] or f"column {column + 1}"

    def is_blank(self, column: int) -> bool:
        return all(row[column].strip().lower() in {*_MISSING, "nan"} for row in self.rows)

    def numbers(self, column: int) -> Floats:
        """(T,), with NaN where a value is missing."""
        values = np.empty(len(self.rows))
        for i, row in enumerate(self.rows):
            try:
                values[i] = float(row[column].replace(",", "."))
            except ValueError:
                if row[column].strip().lower() not in _MISSING:
                    raise self._unreadable(i, column, "number") from None
                values[i] = np.nan
        return np.where(np.isfinite(values), values, np.nan)

    def clock(self, column: int) -> Floats | None:
        """(T,) seconds, if the column holds times of day or ISO dates."""
        if not _CLOCK.fullmatch(self.rows[0][column].strip()):
            return None
        seconds = np.empty(len(self.rows))
        for i, row in enumerate(self.rows):
            cell = row[column].strip()
            try:
                moment = datetime.fromisoformat(cell if cell[4:5] == "-" else f"2000-01-01 {cell}")
            except ValueError:
                raise self._unreadable(i, column, "time") from None
            seconds[i] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return np.unwrap(seconds, period=86400)

    def _unreadable(self, row: int, column: int, kind: str) -> KinemimeError:
        return KinemimeError(
            f"{self.path}, line {self.lines[row]}: {self.rows[row][column][:30]!r} under "
            f"{self.label(column)} is not a {kind}. Correct or delete the line."
        )


def read_table(path: Path) -> Table:
    text = read_text(path)
    if "\0" in text.rstrip("\0"):
        raise KinemimeError(f"{path}: is not a text file. Export the recording as CSV.")
    lines = [(n, line) for n, line in enumerate(text.rstrip("\0").split("\n"), 1) if line.strip()]
    plain = [(n, line) for n, line in lines if not line.lstrip().startswith(("#", "//", "%"))]
    separator = _separator([line for _, line in plain[-_SAMPLE:]])
    try:
        cells = [(n, _split(line, separator)) for n, line in plain]
        above = [(n, _split(line.lstrip("#/% "), separator)) for n, line in lines[:_SAMPLE]]
    except csv.Error as error:
        raise KinemimeError(f"{path}: is not a table ({error}). Export it as CSV.") from None
    start = next((i for i, (_, row) in enumerate(cells) if _is_data(row)), len(cells))
    body = [(n, row) for n, row in cells[start:] if any(row)]
    if len(body) < 2:
        raise KinemimeError(
            f"{path}: has fewer than two rows of readings. Export the recording as CSV."
        )
    width = Counter(len(row) for _, row in body).most_common(1)[0][0]
    if len(body[-1][1]) < width:
        warn(f"{path}, line {body.pop()[0]}: the last line is cut short, and is left out.")
    # A heading in a comment counts only where there is no other.
    candidates = cells[:start] or [(n, row) for n, row in above if n < body[0][0]]
    headings = _headings([row for _, row in candidates if len(row) > 2])
    for n, row in body:
        if any(cell.strip() for cell in row[max(width, len(headings)) :]) or (
            len(row) < width and any(headings[len(row) :] or [not headings])
        ):
            raise KinemimeError(
                f"{path}, line {n}: has {len(row)} values where others have {width}. "
                "Correct or delete the line."
            )
    if headings and any(cell.strip() for cell in body[0][1][len(headings) :]):
        raise KinemimeError(
            f"{path}, line {body[0][0]}: has {width} values under {len(headings)} headings. "
            "Give each column a heading, and separate decimal commas by semicolons."
        )
    width = max(width, len(headings))
    return Table(
        path,
        "\n".join(line for n, line in lines[:_SAMPLE] if n < body[0][0]),
        headings + [""] * (width - len(headings)),
        [row + [""] * (width - len(row)) for _, row in body],
        [n for n, _ in body],
    )


def _separator(lines: list[str]) -> str:
    for separator in ";\t":
        if 2 * sum(line.count(separator) > 2 for line in lines) > len(lines):
            return separator
    # Commas separate, unless they are the decimal marks of numbers between spaces.
    words = lines[-1].split() if lines else []
    return " " if len(words) > 3 and all(map(_NUMBER.fullmatch, words)) else ","


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return re.split(r"\s+(?![\s(\[])", line.strip())
    if '"' in line:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _is_data(row: list[str]) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled)
    return numbers > 2 and 2 * numbers > len(filled)


def _headings(rows: list[list[str]]) -> list[str]:
    """The last row, joined to the one above if it holds only axes or units."""
    if not rows:
        return []
    last = [cell.strip() for cell in rows[-1]]
    lesser = sum(bool(_SECOND_HEADING.fullmatch(cell)) and len(cell) < 10 for cell in last)
    if len(rows) < 2 or 2 * lesser <= len(last):
        return last
    headings, group = [], ""
    for upper, lower in zip_longest(rows[-2], last, fillvalue=""):
        group = upper.strip() or (group if lower else "")
        is_unit = lower and not re.match(r"[wxyz]\b|[(\[]", lower, re.IGNORECASE)
        headings.append(f"{group} ({lower})" if is_unit else f"{group} {lower}".strip())
    return headings
