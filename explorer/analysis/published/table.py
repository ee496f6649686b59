"""A regression table as it is pasted from a paper, or from the output of R, Stata or SPSS."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from explorer.errors import InputError

Scale = Literal["ratio", "coefficient"]
MOST_ROWS, _MOST_CHARACTERS, _LONGEST_LINE = 100, 50_000, 400
_LARGEST_ROUND_RATIO = 20
"""A larger whole number before the estimate is a count of patients."""

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_FIGURES = re.compile(rf"({_NUMBER})\s*(?:–|to|[,;]|-(?=\S)(?<=\d-)|- )\s*({_NUMBER})|({_NUMBER})", re.I)
_REFERENCE = re.compile(r"\b(ref(erence|erent)?|base)\b\.?", re.I)
_FILLER = re.compile(r"95%|\b(to|ci|hr|or|p|ns|na)\b|[\s|()\[\]<>=≤*†‡.,;:–—-]", re.I)
_COUNT_WITH_SHARE = re.compile(r"(?<![\d.])\d+ ?\([\d.]+%?\)")
_HEADER_WORDS = re.compile(
    r"(?P<se>\bse\(coef\)|\bs\.?e\b|\bstd\.? ?err|\bstandard error)"
    r"|(?P<ratio>\bexp\((?:coef|b|β)\)|\bratios?\b|(?-i:\b[as]?S?HRs?\b|\ba?ORs?\b))"
    r"|(?P<coefficient>\bcoef|\bestimate\b|\bbeta\b|β|(?-i:\bB\b)|\bpoints\b)"
    r"|(?P<interval>\bci\b|\bconf|\blower\b|\b2\.5 ?%)",
    re.I,
)


@dataclass(frozen=True)
class PastedRow:
    """One row of a table. A reference level has no value."""

    label: str
    value: float | None
    limits: tuple[float, float] | None = None
    se: float | None = None
    heading: str = ""
    """The variable under whose name the row stands, if it does."""

    @property
    def title(self) -> str:
        """Unique in its table."""
        return f"{self.heading}: {self.label}" if self.heading else self.label


@dataclass(frozen=True)
class PastedTable:
    """What `read_published_table` found.

    Attributes
    ----------
    rows : list of PastedRow
    scale : {"ratio", "coefficient", None}
        What the values are, if the table says.
    unread : list of str
        The lines below the header that gave no row.
    """

    rows: list[PastedRow]
    scale: Scale | None
    unread: list[str]


class SeveralEstimates(InputError):
    """The rows have several ratios each, such as a univariable and a multivariable one."""

    def __init__(self, count: int) -> None:
        super().__init__(
            f"The table has {count} sets of estimates side by side. Say which is the model's: "
            "usually the multivariable one."
        )
        self.count = count


class _Header(NamedTuple):
    words: list[str]
    """The names of the groups of `_HEADER_WORDS`, in the order of the columns."""
    estimate_cell: int | None
    """In a table with tabs, the position of the first estimate."""


class _Line(NamedTuple):
    labels: list[str]
    figures: str


def read_published_table(text: str, estimates: int | None = None) -> PastedTable:
    """Read the rows of a regression table.

    Parameters
    ----------
    text : str
        One row a line, with or without a header. Cells are separated by tabs, bars or spaces.
    estimates : int, optional
        Which set to take, counting from 1, if each row has several ratios with intervals.

    Examples
    --------
    >>> table = read_published_table("HR (95% CI)\\nAge, per year 1.03 (1.01-1.05)")
    >>> table.scale, table.rows[0].label, table.rows[0].limits
    ('ratio', 'Age, per year', (1.01, 1.05))
    """
    header, lines = _header_and_body(text)
    parts = [_split(line, header) for line in lines]
    sets = max((len(_with_intervals(part.figures)) for part in parts), default=0)
    if sets > 1 and estimates is None:
        raise SeveralEstimates(sets)
    if sets < 2 and max(header.words.count("ratio"), header.words.count("coefficient")) > 1:
        raise InputError("The table has several columns of estimates. Paste only the model's own.")
    if sets > 1 and estimates not in range(1, sets + 1):
        raise InputError(f"The table has sets of estimates 1 to {sets}, and not {estimates}.")

    rows: list[PastedRow] = []
    unread: list[str] = []
    heading, heading_indent, is_indented = "", 0, False
    for line, part in zip(lines, parts, strict=True):
        row = _row(part, header, estimates if sets > 1 else None)
        indent = len(line) - len(line.lstrip(" \xa0\u2003"))
        if row is None:
            has_figures = bool(_FIGURES.search(part.figures))
            if part.labels and (has_figures or re.search(r"\d|\bNA\b", line)):
                unread.append(line.strip())
            if not has_figures or not sets:
                heading, heading_indent, is_indented = " ".join(part.labels), indent, False
            continue
        if len(part.labels) > 1:
            heading = part.labels[0]
        elif is_indented and indent <= heading_indent and "|" not in line:
            heading = ""
        is_indented = is_indented or indent > heading_indent
        rows.append(replace(row, heading=heading))
    if not 0 < len(rows) <= MOST_ROWS:
        raise InputError(
            f"The table has {len(rows)} rows with a name and then a number. It needs 1 to {MOST_ROWS}, "
            "one a line, such as: Age, per year  1.03 (1.01–1.05)"
        )
    return PastedTable(_numbered(rows), _scale(header, rows, has_intervals=sets > 0), unread)


def _header_and_body(text: str) -> tuple[_Header, list[str]]:
    """What is above the header is left, and so is a second block that repeats the rows, as R prints."""
    lines = text.splitlines()
    if len(text) > _MOST_CHARACTERS or any(len(line) > _LONGEST_LINE for line in lines):
        raise InputError("This is too long for a model's table. Paste the table alone, one row a line.")
    lines = [_tidied(line) for line in lines]
    headers = [at for at, line in enumerate(lines) if _is_header(line)]
    first_row = next(
        (
            at
            for at, line in enumerate(lines)
            if at > min(headers, default=0) and re.search(r"\d\.\d| \.\d", line) and at not in headers
        ),
        len(lines),
    )
    above = [at for at in headers if at < first_row]
    if not above:
        return _Header([], None), lines
    start = above[-1]
    end = next((at for at in headers if at > first_row), len(lines))
    later = {
        _split(line, _Header([], None)).labels[0] for line in lines[end + 1 : end + 2] if line.strip(" |-+")
    }
    if later and not any(line.strip().startswith(label) for label in later for line in lines[start:end]):
        raise InputError("There is more than one table here. Paste only the model's own.")
    cells = lines[start].split("\t")
    estimate_cell = next((at for at, cell in enumerate(cells) if at and _names_estimate(cell)), None)
    return _Header(_words(lines[start]), estimate_cell), lines[start + 1 : end]


def _tidied(line: str) -> str:
    """One spelling of the minus and of the decimal point."""
    line = re.sub(r"(?<![\d.)])(?<!\d )[−–](?=[\d.])", "-", line).replace("−", "-")
    line = re.sub(r"(?<=\d)·(?=\d)", ".", line)
    if re.search(r"\d\.\d", line):
        return line
    return re.sub(r"(?<![\d,])(\d*),(\d+)(?![\d,]*,\d)", r"\1.\2", line)


def _words(line: str) -> list[str]:
    """ "Hazard ratio (HR)" is one column."""
    line = re.sub(
        r"(ratios?|coefficients?)\s*\((HR|OR|β|beta)\)|(?:β|beta)[ -](coef)", r"\1\3", line, flags=re.I
    )
    return [str(found.lastgroup) for found in _HEADER_WORDS.finditer(line)]


def _names_estimate(text: str) -> bool:
    return not {"ratio", "coefficient"}.isdisjoint(_words(text))


def _is_header(line: str) -> bool:
    """A header has no figures. "Lymph node ratio" and "Stage B" alone are names of variables."""
    if re.search(
        r"\d", re.sub(r"(9[57](\.5)?|2\.5) ?%|\.95|[nN] ?= ?\d+", "", line)
    ) or line.strip().endswith(":"):
        return False
    is_named = re.search(
        r"haz\S* ratio|odds ratio|\b(HR|OR)\b|coef|β|points\s*$", line, re.I
    ) and not re.search(r"\bor\b", line)
    return _names_estimate(line) and (len(_words(line)) > 1 or bool(is_named))


def _is_figures(text: str) -> bool:
    return not _FILLER.sub("", _FIGURES.sub("", _REFERENCE.sub("", text.replace("95%", "")))).strip("%")


def _split(line: str, header: _Header) -> _Line:
    """A line's words, and the text of its figures."""
    if not line.strip(" \t|+-"):
        return _Line([], "")
    if "\t" in line:
        cells = [cell.strip() for cell in line.split("\t")]
        start = header.estimate_cell or next(
            (at for at, cell in enumerate(cells) if cell and any(cells[:at]) and _is_figures(cell)),
            len(cells),
        )
        labels = [cell for cell in cells[:start] if cell]
        labels = labels[:1] + [cell for cell in labels[1:] if not re.fullmatch(r"[\d\s.%()/]+", cell)]
        end = next((at for at in range(start, len(cells)) if not _is_figures(cells[at])), len(cells))
        return _Line(labels, "  ".join(cells[start:end]))
    label, *rest = re.split(r"\s*\|\s*|\s{2,}(?!\s)", line.strip(), maxsplit=1)
    if rest and _is_figures(rest[0]) and ("|" in line or not re.search(r"\s-?\d*\.\d+(e\S+)?$", label)):
        return _Line([label], rest[0])
    words = line.split()
    for at in range(1, len(words)):
        starts_figures = re.fullmatch(rf"\(?(?:{_NUMBER}|ref\w*\.?)\)?\*?", words[at], re.I)
        is_cut = words[at - 1] in ("<", ">", "≤", "≥", "=", "to", "per", "vs")
        is_last_of_label = words[at].isdigit() and re.match(r"[-\d.]|ref", " ".join(words[at + 1 :]), re.I)
        if starts_figures and not is_cut and not is_last_of_label and _is_figures(" ".join(words[at:])):
            return _Line([" ".join(words[:at])], " ".join(words[at:]))
    return _Line([line.strip()], "")


def _tokens(figures: str) -> list[float | tuple[float, float]]:
    """The numbers and the intervals, in order."""
    found = _FIGURES.findall(_COUNT_WITH_SHARE.sub("", figures.replace("95%", "")))
    return [float(alone) if alone else (float(low), float(high)) for low, high, alone in found]


def _with_intervals(figures: str) -> list[tuple[float, tuple[float, float]]]:
    """Each interval with the nearest number before it that it holds."""
    estimates = []
    before: list[float] = []
    for token in _tokens(figures):
        if not isinstance(token, tuple):
            before.append(token)
        elif before:
            held = [number for number in before if token[0] <= number <= token[1]]
            estimates.append(((held or before)[-1], token))
            before = []
    return estimates


def _row(line: _Line, header: _Header, estimates: int | None) -> PastedRow | None:
    if not line.labels:
        return None
    label = line.labels[-1]
    if found := _with_intervals(line.figures):
        position = (estimates or 1) - 1
        return PastedRow(label, *found[position]) if position < len(found) else None
    numbers = [token for token in _tokens(line.figures) if not isinstance(token, tuple)]
    while (
        len(numbers) > 1
        and numbers[0] > _LARGEST_ROUND_RATIO
        and numbers[0].is_integer()
        and not header.estimate_cell
    ):
        del numbers[0]
    if _REFERENCE.search(line.figures):
        return PastedRow(label, None)
    if not numbers or (len(numbers) == 1 and "se" in header.words) or (estimates and numbers[0] != 1):
        return None
    columns = [word for word in header.words if word != "interval"]
    if "se" in columns and columns[0] == "coefficient" and columns.index("se") < len(numbers):
        return PastedRow(label, numbers[0], se=numbers[columns.index("se")])
    pairs = reversed(list(pairwise(numbers[1:]))) if "interval" in header.words else []
    return PastedRow(
        label, numbers[0], next((pair for pair in pairs if pair[0] < numbers[0] < pair[1]), None)
    )


def _numbered(rows: list[PastedRow]) -> list[PastedRow]:
    seen = Counter[str]()
    numbered = []
    for row in rows:
        seen[row.title] += 1
        count = seen[row.title]
        numbered.append(row if count == 1 else replace(row, label=f"{row.label} ({count})"))
    return numbered


def _scale(header: _Header, rows: list[PastedRow], has_intervals: bool) -> Scale | None:
    """An interval belongs to the column before it. Otherwise the first column was taken."""
    if any(row.value is not None and min([row.value, *(row.limits or ())]) < 0 for row in rows):
        return "coefficient"
    words = header.words
    if has_intervals and "interval" in words:
        words = words[: words.index("interval")][::-1]
    named = [word for word in words if word in ("ratio", "coefficient")]
    if not named:
        return None
    return "ratio" if named[0] == "ratio" else "coefficient"
