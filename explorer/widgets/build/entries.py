"""Lists that the user adds to: covariates with their forms, and findings with their odds ratios."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

import ipywidgets as w

from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.odds_ratios import Finding
from explorer.errors import InputError
from explorer.scoring.inputs import Input
from explorer.widgets.core.layout import box, button, dispose, make, show, text
from explorer.widgets.explore.controls import typed_number

COX_FORMS = {
    "straight line": "linear",
    "logarithm": "log",
    "capped": "capped",
    "smooth curve": "spline",
    "thresholds": "threshold",
    "each value": "category",
}
_SETTINGS = {
    "capped": ("cap", "Cap (blank: 95th centile)"),
    "spline": ("knots", "Knots, such as 0; 1; 9 (blank: automatic)"),
    "threshold": ("cuts", "Cuts, such as 2; 5 (blank: find the best)"),
}


class Unfinished(InputError):
    """The form is not wrong, only waiting for more."""


def number(typed: str, what: str) -> float:
    """Read as a patient's values are, with a decimal point or comma."""
    found = typed_number(typed)
    if not isinstance(found, float):
        raise InputError(f"{what}: “{typed[:30]}” is not a clear number. Write it like 2.5 or 1200.")
    return found


def numbers(typed: str, what: str) -> list[float]:
    """Separated by semicolons or spaces. "2,5" could be one number or two, and is refused."""
    if re.search(r"\d,\d", typed) and ";" not in typed:
        raise InputError(
            f"{what}: “{typed[:30]}” can be read in two ways. Write 2.5 for one number, 2; 5 for two."
        )
    return [number(each, what) for each in re.split(r"[;\s]+|,\s+", typed.strip(" ;,")) if each]


def typed_box(label: str, style: str, changed: Callable[[], None], **settings: Any) -> w.Text:
    """It reports when the user presses Enter or moves on."""
    made = make(w.Text, style, description=label, continuous_update=False, **settings)
    made.observe(lambda _: changed(), "value")
    return made


class Entry:
    def __init__(self, name: str, known: Input, changed: Callable[[], None]) -> None:
        self.name, self.known, self.changed = name, known, changed
        self.controls: list[w.Widget] = []


class CovariateEntry(Entry):
    """A covariate of a Cox model."""

    def __init__(self, name: str, known: Input, changed: Callable[[], None]) -> None:
        super().__init__(name, known, changed)
        self.form: Any = None
        if known.kind == "number":
            self.form = make(
                w.Dropdown, description=f"Form of {known.label}", options=list(COX_FORMS.items())
            )
            self.setting = typed_box(f"Setting of {known.label}", "pe-setting pe-hidden", changed)
            self.form.observe(lambda _: self._reform(), "value")
            self.controls = [self.form, self.setting]

    def _reform(self) -> None:
        self.setting.placeholder = _SETTINGS.get(self.form.value, ("", ""))[1]
        self.setting.value = ""
        show(self.setting, self.form.value in _SETTINGS)
        self.changed()

    def covariate(self) -> Covariate:
        form = self.form.value if self.form else None
        if form not in _SETTINGS or not self.setting.value.strip():
            return Covariate(self.name, form)
        read = number if form == "capped" else numbers
        given: dict[str, Any] = {_SETTINGS[form][0]: read(self.setting.value, self.known.label)}
        return Covariate(self.name, form, **given)


class CandidateEntry(Entry):
    """A candidate risk factor."""

    def __init__(self, name: str, known: Input, changed: Callable[[], None]) -> None:
        super().__init__(name, known, changed)
        if known.kind == "number":
            self.controls = [
                typed_box(f"Cut of {known.label}", "pe-finding", changed, placeholder="best cut")
            ]

    def covariate(self) -> Covariate:
        typed = self.controls[0].value.strip() if self.controls else ""
        return (
            Covariate(self.name, "threshold", cuts=[number(typed, self.known.label)])
            if typed
            else Covariate(self.name)
        )


class RatioEntry(Entry):
    """A finding and its odds ratio."""

    def __init__(self, name: str, known: Input, changed: Callable[[], None]) -> None:
        super().__init__(name, known, changed)
        example = "> 2" if known.kind == "number" else known.show(known.choices[-1])
        start = "" if known.kind == "number" else example
        self.finding = typed_box(
            f"Finding of {known.label}", "pe-finding", changed, value=start, placeholder=example
        )
        self.ratio = typed_box(f"Odds ratio of {known.label}", "pe-ratio", changed, placeholder="ratio")
        self.controls = [self.finding, self.ratio]

    def read(self) -> tuple[Finding, float]:
        typed, label = self.finding.value.strip(), self.known.label
        if not self.ratio.value.strip():
            raise Unfinished(f"Type the odds ratio for {label}, and press Enter.")
        whole = self.known.kind == "number" or typed in [level.title for level in self.known.levels]
        return typed if whole else tuple(map(str.strip, typed.split(","))), number(self.ratio.value, label)


E = TypeVar("E", bound=Entry)


class Entries(w.Box, Generic[E]):
    """`entries` are the rows. With `repeats`, a column can be added more than once."""

    def __init__(
        self, kind: type[E], prompt: str, changed: Callable[[], None], repeats: bool = False
    ) -> None:
        self._kind, self._prompt, self._changed, self._repeats = kind, prompt, changed, repeats
        self._usable: Mapping[str, Input] = {}
        self._rows: dict[E, w.Box] = {}
        self.adder = make(w.Dropdown, "pe-unlabelled", description=prompt)
        self.adder.observe(lambda change: None if change.new is None else self.add(change.new), "value")
        super().__init__([self.adder], _dom_classes=["pe-stack"])

    @property
    def entries(self) -> list[E]:
        return list(self._rows)

    def offer(self, usable: Mapping[str, Input], names: Iterable[str]) -> None:
        """Start again with these rows, reporting nothing."""
        old, self._usable = list(self._rows.values()), usable
        self._rows = dict(map(self._row, names))
        self._display(old)

    def add(self, name: str) -> None:
        self._rows |= [self._row(name)]
        self._display([])
        self._changed()

    def remove(self, entry: E) -> None:
        if entry in self._rows:
            self._display([self._rows.pop(entry)])
            self._changed()

    def _row(self, name: str) -> tuple[E, w.Box]:
        entry = self._kind(name, self._usable[name], self._changed)
        remove = button(f"Remove {entry.known.label}", lambda: self.remove(entry))
        return entry, box([text(entry.known.title), *entry.controls, remove], "pe-entry")

    def _display(self, gone: list[w.Box]) -> None:
        taken = set() if self._repeats else {entry.name for entry in self._rows}
        left = [(known.label, name) for name, known in self._usable.items() if name not in taken]
        with self.adder.hold_sync():
            self.adder.index = None
            self.adder.options = [(f"{self._prompt}…", None), *left]
            self.adder.index = 0
        show(self.adder, bool(left))
        self.children = [*self._rows.values(), self.adder]
        dispose(gone)
