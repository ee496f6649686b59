"""The lines of a pasted table: its header, and each row's words and figures."""

import re
from typing import NamedTuple

from explorer.errors import InputError

_MOST_CHARACTERS, _LONGEST_LINE = 50_000, 400

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_FIGURES = re.compile(rf"({_NUMBER})\s*(?:–|to|[,;]|-(?=\S)(?<=\d-)|- )\s*({_NUMBER})|({_NUMBER})", re.I)
_REFERENCE = re.compile(r"\b(ref(erence|erent)?|base)\b\.?", re.I)
_FILLER = re.compile(r"95%|\b(to|ci|hr|or|p|ns|na)\b|[\s|()\[\]<>=≤*†‡.,;:–—-]", re.I)
_COUNT_WITH_SHARE = re.compile(r"(?<![\d.])\d+ ?\([\d.]+%?\)")
_HEADER_WORDS = re.compile(
    r"(?P<se>\bse\(coef\)|\bs\.?e\b|\bstd\.? ?err|\bstandard error)"
    r"|(?P<ratio>\bexp\((?:coef|b|β)\)|\bratios?\b|(?-i:\b[as]?S?HRs?\b|\ba?ORs?\b))"
    r"|(?P<coefficient>\bcoef|\bestimate\b|\bbeta\b|β|(?-i:\bB\b)|\bpoints\b)"
    r"|(?P<interval>\bci\b|\bconf|\blower\b|\b2\.5 ?%|\[0\.025)",
    re.I,
)
_SAME_COLUMN = re.compile(r"(ratios?|coefficients?)\s*\((?:HR|OR|β|beta)\)|(?:β|beta)[ -](coef)", re.I)
_NUMBER_OF_A_HEADER = re.compile(r"(9[57](\.5)?|2\.5) ?%|\.95|\[0\.025|0\.975\]|[nN] ?= ?\d+|log2")
_SURELY_AN_ESTIMATE = re.compile(r"(?i:haz\S* ratio|odds ratio|coef|β|points\s*$)|\b(HR|OR)\b")
_DECIMAL_POINT = re.compile(r"[\d\s]\.\d")
_DECIMAL_COMMA = re.compile(r"(?<![\d,])(\d*),(\d+)(?![\d,]*,\d)")
_DASH_AS_MINUS = re.compile(r"(?<![\d.)])(?<!\d )–(?=[\d.])")


class Header(NamedTuple):
    words: list[str]
    """What each column that is recognised holds, in order: "ratio", "coefficient", "se" or "interval"."""
    estimate_cell: int | None
    """In a table with tabs, the position of the first estimate."""


class Line(NamedTuple):
    labels: list[str]
    figures: str

    @property
    def has_numbers(self) -> bool:
        return bool(_FIGURES.search(self.figures))

    @property
    def says_reference(self) -> bool:
        return bool(_REFERENCE.search(self.figures))


_NO_HEADER = Header([], None)


def header_and_body(text: str) -> tuple[Header, list[str]]:
    """What is above the header is left, and so is a second block that repeats the rows, as R prints."""
    if len(text) > _MOST_CHARACTERS or any(len(line) > _LONGEST_LINE for line in text.splitlines()):
        raise InputError("This is too long for a model's table. Paste the table alone, one row a line.")
    lines = _tidied(text).splitlines()
    headers = [at for at, line in enumerate(lines) if _is_header(line)]
    if not headers:
        return _NO_HEADER, lines
    below = (at for at in range(headers[0], len(lines)) if at not in headers)
    first_row = next((at for at in below if _DECIMAL_POINT.search(lines[at])), len(lines))
    start = max(at for at in headers if at < first_row)
    end = next((at for at in headers if at > first_row), len(lines))
    body = lines[start + 1 : end]
    after = next((line for line in lines[end + 1 :] if _DECIMAL_POINT.search(line)), None)
    if after and not any(line.split()[:1] == after.split()[:1] for line in body):
        raise InputError("There is more than one table here. Paste only the model's own.")
    cells = lines[start].split("\t")
    estimate_cell = next((at for at, cell in enumerate(cells) if at and _names_estimate(cell)), None)
    return Header(_words(lines[start]), estimate_cell), body


def _tidied(text: str) -> str:
    """One spelling of the minus and of the decimal point."""
    text = _DASH_AS_MINUS.sub("-", text).replace("−", "-")
    text = re.sub(r"(?<=\d)·(?=\d)", ".", text)
    return text if _DECIMAL_POINT.search(text) else _DECIMAL_COMMA.sub(r"\1.\2", text)


def _words(line: str) -> list[str]:
    """A column headed "Hazard ratio (HR)" counts once."""
    return [str(found.lastgroup) for found in _HEADER_WORDS.finditer(_SAME_COLUMN.sub(r"\1\2", line))]


def _names_estimate(text: str) -> bool:
    return not {"ratio", "coefficient"}.isdisjoint(_words(text))


def _is_header(line: str) -> bool:
    """A header has no figures. "Lymph node ratio" and "Stage B" alone are names of variables."""
    if re.search(r"\d", _NUMBER_OF_A_HEADER.sub("", line)) or line.strip().endswith(":"):
        return False
    return _names_estimate(line) and (len(_words(line)) > 1 or bool(_SURELY_AN_ESTIMATE.search(line)))


def _is_figures(text: str) -> bool:
    return not _FILLER.sub("", _FIGURES.sub("", _REFERENCE.sub("", text.replace("95%", "")))).strip("%")


def split_line(line: str, header: Header) -> Line:
    """A line's words, and the text of its figures."""
    if not line.strip(" \t|+-"):
        return Line([], "")
    if "\t" in line:
        cells = [cell.strip() for cell in line.split("\t")]
        start = header.estimate_cell or next(
            (at for at, cell in enumerate(cells) if cell and any(cells[:at]) and _is_figures(cell)),
            len(cells),
        )
        labels = [cell for cell in cells[:start] if cell]
        labels = labels[:1] + [cell for cell in labels[1:] if not re.fullmatch(r"[\d\s.%()/]+", cell)]
        end = next((at for at in range(start, len(cells)) if not _is_figures(cells[at])), len(cells))
        return Line(labels, "  ".join(cells[start:end]))
    label, *rest = re.split(r"\s*\|\s*|\s{2,}(?!\s)", line.strip(), maxsplit=1)
    if rest and _is_figures(rest[0]) and ("|" in line or not re.search(r"\s-?\d*\.\d+(e\S+)?$", label)):
        return Line([label], rest[0])
    words = line.split()
    for at in range(1, len(words)):
        starts_figures = re.fullmatch(rf"\(?(?:{_NUMBER}|ref\w*\.?)\)?\*?", words[at], re.I)
        is_cut = words[at - 1] in ("<", ">", "≤", "≥", "=", "to", "per", "vs")
        is_last_of_label = words[at].isdigit() and re.match(r"[-\d.]|ref", " ".join(words[at + 1 :]), re.I)
        if starts_figures and not is_cut and not is_last_of_label and _is_figures(" ".join(words[at:])):
            return Line([" ".join(words[:at])], " ".join(words[at:]))
    return Line([line.strip()], "")


def tokens(figures: str) -> list[float | tuple[float, float]]:
    """The numbers and the intervals, in order."""
    found = _FIGURES.findall(_COUNT_WITH_SHARE.sub("", figures.replace("95%", "")))
    return [float(alone) if alone else (float(low), float(high)) for low, high, alone in found]


def with_intervals(figures: str) -> list[tuple[float, tuple[float, float]]]:
    """Each interval with the nearest number before it that it holds."""
    estimates = []
    before: list[float] = []
    for token in tokens(figures):
        if not isinstance(token, tuple):
            before.append(token)
        elif before:
            held = [number for number in before if token[0] <= number <= token[1]]
            estimates.append(((held or before)[-1], token))
            before = []
    return estimates
