"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, ($12), 12 kg."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

# A dash is not here, because accountants use it for zero.
EMPTY = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", ".."}
PARTS = re.compile(
    r"(?P<before>[-+(]?) ?(?P<currency>[$€£¥₹]?) ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.])?(?:[eE][-+]?\d+)?)"
    r"(?P<after>[-)]?) ?(?P<unit>[$€£¥₹%]|(?<= )[^\W\d_]{1,5}|°[CF]?|)(?P<end>\)?)"
)
SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
TYPOGRAPHY = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019\uff0e", "--   '.")
# By decimal mark. Other marks must part thousands: 1,234,567 or, in India, 12,34,567.
DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{2,3}})*[{other}' ]\d{{3}})"
        rf"(?:[{mark}](\d*))?([eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def is_empty(cell: str) -> bool:
    """Is the cell blank, or a usual word for a missing value?"""
    return cell.lower() in EMPTY


def looks_like_number(cell: str) -> bool:
    """Is the cell a number with either decimal mark?"""
    return _read(cell, ".") is not None or _read(cell, ",") is not None


def mostly(test: Callable[[str], object], cells: Iterable[str]) -> bool:
    """Do at least half of the filled cells pass? A long column is judged by an even sample."""
    filled = [cell for cell in cells if not is_empty(cell)]
    sample = filled[:: len(filled) // 500 + 1]
    return bool(sample) and 2 * sum(bool(test(cell)) for cell in sample) >= len(sample)


def decimal_marks(cells: Iterable[str]) -> list[str]:
    """The decimal mark of each cell that can be read in only one way, such as 1,5 or 1,234.5."""
    readable = ([mark for mark in ".," if _read(cell, mark)] for cell in cells)
    return [marks[0] for marks in readable if len(marks) == 1]


def parse_numbers(cells: pd.Series, decimal: str | None, usual: dict[str, str]) -> np.ndarray:
    """A column of text as floats, with NaN for its empty cells.

    A cell like 1.234 is settled by `decimal`, else by the column's other cells, else by `usual`,
    which maps the mark in that cell to the decimal mark that the rest of the file suggests.
    """
    distinct = [cell for cell in cells.unique() if not is_empty(cell)]
    decimal = decimal or _find_decimal(cells, distinct, usual)
    values: dict[str, float] = {}
    unit = None
    for cell in distinct:
        number = _read(cell, decimal)
        if number is None or not np.isfinite(number[0]):
            hint = f" with the decimal mark {decimal!r}" if _read(cell, _other(decimal)) else ""
            way_out = ", or set decimal= (--decimal)" if hint else ""
            raise ValueError(
                f"{locate(cells, cell)} is not a number{hint}: correct or empty the cell{way_out}"
            )
        if unit is not None and number[1] != unit:
            raise ValueError(
                f"{locate(cells, cell)} is not in the unit of {distinct[0]!r} above it: "
                "write the whole column in one unit"
            )
        values[cell], unit = number
    return np.array([values.get(cell, np.nan) for cell in cells.to_numpy()])


def locate(cells: pd.Series, cell: str) -> str:
    """The start of a message about the first cell with this text."""
    return f"line {(cells == cell).idxmax()}, column {cells.name!r}: {cell[:60]!r}"


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _read(cell: str, decimal: str) -> tuple[float, str] | None:
    """The cell's value and unit, or None if it is no number with this decimal mark."""
    if cell.removeprefix("-").replace(decimal, "", 1).isdecimal():  # the common case, quickly
        return float(cell.replace(decimal, ".")), ""
    parts = PARTS.fullmatch(cell.translate(TYPOGRAPHY)) if len(cell) < 60 else None
    digits = parts and DIGITS[decimal].fullmatch(parts["digits"])
    sign = parts and SIGNS.get("".join(parts.group("before", "sign", "after", "end")))
    if not (parts and digits and sign):
        return None
    whole, fraction, exponent = digits.groups("")
    value = float(re.sub(r"\D", "", whole) + f".{fraction}0{exponent}")
    return sign * value, parts["currency"] + parts["unit"]


def _find_decimal(cells: pd.Series, distinct: list[str], usual: dict[str, str]) -> str:
    marked = [cell for cell in distinct if "." in cell or "," in cell]
    two_way = next((cell for cell in marked if _read(cell, ",") and _read(cell, ".")), None)
    mark = "" if two_way is None else "." if "." in two_way else ","
    # Only cells with the same mark may vote, so that one stray 1,5 cannot turn 1.234 into 1234.
    voters = [cell for cell in marked if mark in cell]
    votes = decimal_marks(voters[:: len(voters) // 2000 + 1])
    if votes or two_way is None:
        return max(".,", key=votes.count)
    if mark not in usual:
        raise ValueError(
            f"{locate(cells, two_way)} could have decimals or thousands: "
            "give the decimal mark, decimal='.' (--decimal .) or decimal=',' (--decimal ,)"
        )
    return usual[mark]
