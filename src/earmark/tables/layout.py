"""How a table is laid out, as its first lines show: the separator, a title, a header."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

_TRUE = "1,+1,1.0,1e+00,1.00e+00,target,tgt,true,t,yes,y,genuine,client,same"
_FALSE = (
    "0,-1,0.0,-1.0,0e+00,0.00e+00,nontarget,non-target,non_target,non target,imp,false,f,no,n,"
    "impostor,imposter,different"
)
LABELS = dict.fromkeys(_TRUE.split(","), True) | dict.fromkeys(_FALSE.split(","), False)

SPACES = " "
_SEPARATORS = ("\t", ";", ",", SPACES)
_NUMBER = re.compile(r"[-+\u2212]?(\d*[.,]?\d+\.?(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_MAX_TITLE_LINES = 20


@dataclass(frozen=True)
class Layout:
    """`start` lines come before the rows. A column whose name is empty is ignored."""

    separator: str
    start: int
    names: tuple[str, ...]
    headed: bool
    title: tuple[str, ...] = ()


# A key and the rest of its line, between which the reader puts a separator that no text holds.
PAIRS = Layout("\x1f", 0, ("1", "2"), headed=False)


def find_layout(lines: Sequence[str], known: Collection[str]) -> Layout:
    """A header is a line that holds at least two of the `known` names, or just one and no more."""
    filled = {number: line for number, line in enumerate(lines) if line.strip(' \t,;"')}
    return _headed(filled, known) or _headless(filled)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def cells(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    found = [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    ]
    while found and not found[-1]:
        found.pop()
    return found


def _headed(lines: dict[int, str], known: Collection[str]) -> Layout | None:
    best, most = None, (0, 0.0)
    for number, line in list(lines.items())[:_MAX_TITLE_LINES]:
        for separator in _SEPARATORS:
            names = [_column_name(cell) for cell in cells(line.lstrip("# "), separator)]
            count = len(set(names).intersection(known))
            if not count or (count < 2 and len(names) > 1) or any(map(is_number, names)):
                continue
            # A title may use the same words, but it has others too.
            if (count, count / len(names)) > most:
                best = Layout(separator, number + 1, tuple(names), headed=True)
                most = count, count / len(names)
    return best


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.casefold())


def _headless(lines: dict[int, str]) -> Layout:
    separator = max(_SEPARATORS, key=lambda separator: _fit(list(lines.values()), separator))
    rows = {number: cells(line, separator) for number, line in lines.items()}
    shapes = {number: tuple(map(_is_value, row)) for number, row in rows.items()}
    # Titles come first, so the last shape wins a tie.
    usual = max(reversed(shapes.values()), key=Counter(shapes.values()).__getitem__, default=())
    below = {cell for number in rows if shapes[number] == usual for cell in rows[number]}
    start, title = 0, []
    for start, row in rows.items():
        # A damaged first row is no title: it goes on to be refused.
        if shapes[start] == usual or any(
            cell in below and not is_number(cell) for cell in row if cell
        ):
            break
        title.append(lines[start].strip())
    names = tuple(str(column + 1) for column in range(len(usual)))
    return Layout(separator, start, names, headed=False, title=tuple(title))


def _is_value(cell: str) -> bool:
    return is_number(cell) or cell.casefold() in LABELS


def _fit(lines: list[str], separator: str) -> int:
    """On how many lines this separator gives the same number of cells, two or more."""
    if separator == "," and all(_has_decimal_commas(line) for line in lines[-5:]):
        return 0
    if separator == "\t" and all(_mixes_tabs_and_spaces(line) for line in lines[-5:]):
        return 0
    widths = Counter(len(cells(line, separator)) for line in lines)
    return max((count for width, count in widths.items() if width > 1), default=0)


def _has_decimal_commas(line: str) -> bool:
    words = cells(line, SPACES)
    return len(words) > 1 and all(is_number(word) for word in words if "," in word)


def _mixes_tabs_and_spaces(line: str) -> bool:
    """As in `reference probe<tab>score`: a trial has two names, so that space parts them."""
    return sorted(map(_is_value, cells(line, "\t"))) == [False, True] and " " in line.strip()
