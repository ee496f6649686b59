"""Choosing the cohort that a dashboard works on: an example, or the user's own file."""

import os
import re
from collections.abc import Callable
from copy import copy
from pathlib import PurePath
from typing import Any, Literal

import ipywidgets as w
import traitlets as t

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples import tcga
from explorer.cohorts.examples.loading import EXAMPLES, load_example
from explorer.cohorts.io import export
from explorer.cohorts.recognition.draft import Draft
from explorer.cohorts.scored import score_cohort, scored_file
from explorer.cohorts.templates import cohort_template
from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.cohort import confirm, overview, restrict, sources
from explorer.figures.html import heading, notice
from explorer.widgets.core.jobs import Background
from explorer.widgets.core.layout import box, make, text
from explorer.widgets.core.panel import Panel, failure
from explorer.widgets.core.upload import Upload

_TCGA = "tcga_thyroid"


class CohortPicker(w.Box):
    """Observe `cohort`. Set `example` to switch to one; it is None while the user's own file is in use."""

    cohort = t.Instance(Cohort)
    example = t.Unicode(None, allow_none=True)

    def __init__(self, example: str = "lund_simulated") -> None:
        self.draft: Draft | None = None
        """The uploaded file while it is being checked."""
        self.tests: dict[str, Any] = {}
        self._confirmed: Draft | None = None
        """The last file that was confirmed. It is kept, with its answers, while an example is in use."""
        self.messages, self.panel, self.background = Panel(), Panel(), Background("Downloading")
        self.upload = Upload(self.open_file, self.act)
        options = [(each.title, id) for id, each in EXAMPLES.items()]
        self.examples = make(w.Dropdown, "pe-choice", description="Example", options=options, value=None)
        is_public = any(name.startswith("BINDER_") for name in os.environ)
        cards = [
            [text(heading("Use an example", 3)), self.examples],
            [text(heading("Or use your own patients", 3)), self.upload, text(sources.own_file(is_public))],
        ]
        top = box([box(card, "pe-stack pe-sidebar") for card in cards], "pe-sources")
        super().__init__(
            [top, self.messages, self.background, self.panel], _dom_classes=["pe-stack", "pe-cohort"]
        )
        # A dashboard needs some cohort to open on, even while TCGA is yet to be downloaded.
        if example == _TCGA and not tcga.is_cached():
            self._use(load_example("thyroid_simulated"))
        self.example = example
        t.link((self, "example"), (self.examples, "value"))

    @t.validate("example")
    def _known_example(self, proposal: Any) -> str | None:
        if proposal.value is not None and proposal.value not in EXAMPLES:
            raise InputError(f"There is no example {proposal.value!r}. Choose from: {', '.join(EXAMPLES)}.")
        return proposal.value

    @t.observe("example")
    def _switch_example(self, change: Any) -> None:
        self.background.cancel()
        if change.new == _TCGA and not tcga.is_cached():
            self.messages.show(sources.download_offer())
        elif change.new:
            self.messages.show([])
            self._use(load_example(change.new))

    def open_file(self, data: bytes, name: str) -> None:
        """Show how a file would be read. The cohort in use stays until the user confirms."""
        self.background.cancel()
        try:
            self.draft = Draft(data, name)
        except Exception as error:
            self.messages.show(
                [failure(error), notice(f"“{name}” was not loaded. The cohort in use is unchanged.")]
            )
        else:
            self.messages.show([])
            self._draw()

    def act(self, action: str, value: Any = "", *arguments: str) -> None:
        """Carry out what a control in the panels asks for."""
        actions: dict[str, Callable[..., None]] = {
            "answer": lambda field, *about: self._answer(field, value, *about),
            "use": self._use_draft,
            "cancel": lambda: self._check(None),
            "edit": lambda: self._check(copy(self._confirmed)),
            "restrict": lambda: self._set_test(value, restrict.open_test(self._whole.data[value])),
            "drop": lambda name: self._set_test(name, {"not": re.findall(r"[^,\s][^,]*(?<!\s)", value)}),
            "keep": lambda name, position: self._keep(name, int(position), value),
            "bound": lambda name, side: self._bound(name, side, value),
            "unrestrict": lambda name: self._restrict({k: v for k, v in self.tests.items() if k != name}),
            "scored": self._download_scored,
            "excluded": lambda: self._download("left out.csv", export.to_csv(self.cohort.excluded)),
            "template": lambda disease: self.panel.download(
                f"{disease} template.xlsx", cohort_template(disease)
            ),
            "download": self._fetch_tcga,
            "example": lambda id: setattr(self, "example", id),
        }
        self._clear_messages()
        try:
            actions[action](*arguments)
        except Exception as error:
            self.messages.show([failure(error)])
            # An unchanged block is not redrawn, so its control would keep the refused value.
            self.panel.show([])
            self._draw()

    def _clear_messages(self) -> None:
        """The offer to download stays for as long as TCGA is chosen but not in use."""
        is_waiting = self.example == _TCGA != self._whole.name
        self.messages.show(sources.download_offer() if is_waiting else [])

    def _draw(self) -> None:
        self.panel.draw(self._view)

    def _view(self) -> list[Block]:
        if self.draft:
            return confirm.form(self.draft)
        earlier = self._confirmed if self._shown.source is None else None
        back = sources.back_to(earlier.table.name) if earlier else []
        return [*back, *overview.in_use(self._shown, restrict.controls(self._whole, self.tests))]

    def _use(self, whole: Cohort, tests: dict[str, Any] | None = None) -> None:
        cohort = whole.where(tests)
        self._whole, self._shown, self.draft, self.tests = whole, cohort, None, tests or {}
        self._draw()
        self.cohort = cohort

    def _check(self, draft: Draft | None) -> None:
        self.draft = draft
        self._draw()

    def _answer(self, field: str, value: str, *about: str) -> None:
        if self.draft:
            self.draft.answer(field, value, *about)
            self._draw()

    def _use_draft(self) -> None:
        draft = self.draft
        if draft is None or draft.cohort is None:
            return
        self.example = None
        self.messages.show([])
        # A restriction outlives a change of reading, if its column is the same as before.
        old, new = self._whole.data, draft.cohort.data
        is_same_file = self._whole.source is draft.table
        tests = {
            name: test
            for name, test in self.tests.items()
            if is_same_file and name in new and new[name].equals(old[name])
        }
        if dropped := is_same_file and [name for name in self.tests if name not in tests]:
            self.messages.show(
                [
                    notice(
                        f"The restriction by {', '.join(dropped)} was lifted, since its values changed.",
                        "warning",
                    )
                ]
            )
        self._confirmed = draft
        self._use(draft.cohort, tests)

    def _restrict(self, tests: dict[str, Any]) -> None:
        self._use(self._whole, tests)

    def _set_test(self, name: str, test: Any) -> None:
        self._restrict(self.tests | {name: test})

    def _keep(self, name: str, position: int, keep: bool) -> None:
        values = restrict.counts_of(self._whole.data[name]).index.tolist()
        kept = [
            value
            for at, value in enumerate(values)
            if (keep if at == position else value in self.tests[name])
        ]
        if not kept:
            raise InputError("At least one value has to be kept.")
        self._set_test(name, kept)

    def _bound(self, name: str, side: str, value: str) -> None:
        bounds = {other: cut for other, cut in self.tests[name].items() if other != side}
        bounds |= {side: float(value)} if value else {}
        self._set_test(name, bounds or restrict.open_test(self._whole.data[name]))

    def _fetch_tcga(self) -> None:
        def use(cohort: Cohort) -> None:
            self.messages.show([])
            self._use(cohort)

        self.background.run(lambda tell: load_example(_TCGA, lambda share: tell(int(100 * share), 100)), use)

    def _download_scored(self, kind: Literal["csv", "xlsx"]) -> None:
        self._download(f"scored.{kind}", scored_file(score_cohort(self.cohort), kind))

    def _download(self, ending: str, data: bytes) -> None:
        self.panel.download(f"{PurePath(self.cohort.name).stem} {ending}", data)
