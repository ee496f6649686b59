"""Choosing a cohort: an example or the user's own file, and any restriction of it."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from pathlib import PurePath
from typing import Any, Literal

import ipywidgets as w
import traitlets as t

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.catalog import examples, find_example
from explorer.cohorts.examples.downloads import download_size
from explorer.cohorts.examples.loading import load_example
from explorer.cohorts.io import export
from explorer.cohorts.recognition.draft import Draft
from explorer.cohorts.scored import scored_pieces
from explorer.cohorts.templates import cohort_template
from explorer.errors import InputError
from explorer.figures.blocks import Block
from explorer.figures.cohort import confirm, overview, restrict, sources
from explorer.figures.html import heading, notice
from explorer.formats import listed
from explorer.widgets.core import cohort_restrictions
from explorer.widgets.core.binding import Changes, State, bind
from explorer.widgets.core.jobs import Jobs, Progress
from explorer.widgets.core.layout import box, make, text
from explorer.widgets.core.panel import Panel, failure
from explorer.widgets.core.upload import Upload

Scoring = Callable[[], tuple[Sequence[Any] | None, float | None]]
"""Gives the models and the horizon of "Scored rows". None stands for the default of `score_cohort`."""


class CohortPicker(State, w.Box):
    """A widget with which a reader picks an example or uploads a file, and restricts it.

    Nothing of an uploaded file enters widget state, so none of it is saved with a notebook.

    Parameters
    ----------
    cohort : Cohort or str, optional
        The cohort to start on, or an example's id. By default, the first example.
    scoring : callable, optional
        Returns the models and the horizon for the "Scored rows" downloads. By default those are the
        disease's models, each at its own horizon.

    Attributes
    ----------
    cohort : Cohort
        Trait. The patients in use, with their restrictions. Observe it, or set it to any cohort.
    example : str or None
        Trait. The id of the chosen example, or None while other patients are in use. Setting it loads the
        whole example. If that has yet to be downloaded, the reader is asked, and `cohort` waits.
    has_upload : bool
        Trait, read-only. Whether the picker holds a file, which leaving the page would lose.
    question : str or None
        Trait, read-only. The column that the reader is being asked about: see `ask`.

    Examples
    --------
    >>> picker = CohortPicker("gbsg")
    >>> picker.observe(lambda change: print(change.new.name), "cohort")
    >>> picker.example = "mgus2"
    mgus2
    """

    cohort: Any = t.Instance(Cohort)
    example = t.Unicode(None, allow_none=True)
    has_upload = t.Bool(False, read_only=True)
    question = t.Unicode(None, allow_none=True, read_only=True)

    def __init__(self, cohort: Cohort | str | None = None, scoring: Scoring | None = None) -> None:
        self.draft: Draft | None = None
        """The uploaded file while it is being checked."""
        self._confirmed: Draft | None = None
        self._uploaded: Cohort | None = None
        """The confirmed file's patients as last restricted. They are kept while an example is in use."""
        self._opened_columns: list[str] = []
        """Those whose controls are on show, though they may restrict nothing yet."""
        self._scoring = scoring
        self.messages, self.panel, self._templates, self.jobs = Panel(), Panel(), Panel(), Jobs()
        self.panel.tie_to(self._patients_on_show)
        self.upload = Upload(self.open_file)
        first, example = _first_cohort(cohort)
        super().__init__(cohort=first, example=example, _dom_classes=["pe-stack", "pe-cohort"])
        self.examples = bind(
            make(w.Dropdown, "pe-choice", description="Example"),
            self,
            "example",
            options=lambda: [(each.title, each.id) for each in examples().values()],
        )
        self._templates.show([sources.own_file(any(name.startswith("BINDER_") for name in os.environ))])
        cards = [
            [text(heading("Use an example", 3)), self.examples.control],
            [text(heading("Or use your own patients", 3)), self.upload, self._templates],
        ]
        top = box([box(card, "pe-stack pe-sidebar") for card in cards], "pe-sources")
        self.children = [top, self.messages, self.jobs, self.panel]
        self._take_actions()
        self.on_change(lambda _: self._display(), ["cohort", "example"])
        self._display()

    @t.validate("example")
    def _known_example(self, proposal: Any) -> str | None:
        return None if proposal.value is None else find_example(proposal.value).id

    def reconcile(self, changes: Changes) -> None:
        if not changes.keys() & {"cohort", "example"}:
            return
        self.jobs.cancel()
        before = changes.get("cohort", self.cohort)
        if "cohort" in changes:
            self.example = self.cohort.example
        elif self.example and not download_size(self.example):
            self.cohort = load_example(self.example)
        if before.unrestricted() is not self.cohort.unrestricted():
            self._opened_columns = []
        if self._is_upload_in_use:
            self._uploaded = self.cohort

    def open_file(self, data: bytes, name: str) -> None:
        """Show how a file would be read. The cohort in use stays until the reader confirms."""
        self.jobs.cancel()
        try:
            draft = Draft(data, name)
        except Exception as error:
            unchanged = notice(f"“{name}” was not loaded. The cohort in use is unchanged.")
            self.messages.show([failure(error), unchanged])
        else:
            self._check(draft)

    def ask(self, column: str) -> None:
        """Put the open question about a column in `cohort.unclear`. The answer gives a new `cohort`."""
        if self._is_upload_in_use:
            self._check(copy(self._confirmed), question=column)
        else:
            self.messages.show([notice(self.cohort.unclear[column], "warning")])

    def fetch(self, example: str) -> None:
        """Download an example that is not shipped, and use it."""

        def work(progress: Progress) -> Cohort:
            return load_example(example, lambda share: progress(int(100 * share), 100))

        self.example = example
        self.jobs.run("download", work, lambda cohort: self.update(cohort=cohort), label="Downloading")

    @property
    def _is_upload_in_use(self) -> bool:
        return self._confirmed is not None and self.cohort.source is self._confirmed.table

    def _patients_on_show(self) -> object:
        """Stands for the file or example, however it is read or restricted."""
        if self.draft:
            return self.draft.table
        return self.cohort.source or self.cohort.unrestricted()

    def _take_actions(self) -> None:
        actions: dict[str, Callable[..., object]] = {
            "answer": self._answer,
            "use": self._use_draft,
            "cancel": lambda: self._check(None),
            "edit": lambda: self._check(copy(self._confirmed)),
            "back": lambda: self.update(cohort=self._uploaded),
            "restrict": self._open_column,
            "unrestrict": self._close_column,
            "keep": self._restricting(cohort_restrictions.keep_value),
            "bound": self._restricting(cohort_restrictions.set_bound),
            "drop": self._restricting(cohort_restrictions.drop_values),
            "known": self._restricting(cohort_restrictions.keep_known),
            "scored": self._download_scored,
            "excluded": lambda: self._download("left out.csv", export.to_csv(self.cohort.excluded)),
        }
        for name, handler in actions.items():
            self.panel.on_action(name, handler)
        self.messages.on_action("fetch", self.fetch)
        self.messages.on_action("example", self.update)
        self._templates.on_action(
            "template",
            lambda disease: self._templates.download(f"{disease} template.xlsx", cohort_template(disease)),
        )

    def _display(self) -> None:
        is_waiting = self.example is not None and self.example != self.cohort.example
        self.messages.show([sources.download_offer(self.example)] if self.example and is_waiting else [])
        self.panel.draw(self._view)
        self.set_trait("has_upload", bool(self.draft or self._confirmed))
        self.panel.guard(self.has_upload)

    def _view(self) -> list[Block]:
        if self.draft and self.question:
            return sources.question(confirm.column_question(self.draft, self.question))
        if self.draft:
            return confirm.form(self.draft)
        shown = overview.in_use(
            self.cohort,
            restrict.controls(self.cohort, self._opened_columns),
            can_reread=self._is_upload_in_use,
            has_page_models=self._scoring is not None,
        )
        if self._uploaded and not self._is_upload_in_use:
            return [sources.back_to(self._uploaded), *shown]
        return shown

    def _check(self, draft: Draft | None, question: str | None = None) -> None:
        self.draft = draft
        self.set_trait("question", question)
        self._display()

    def _answer(self, **answer: Any) -> None:
        if self.draft is None:
            return
        self.draft.answer(**answer)
        if self.question and self.draft.cohort and self.question not in self.draft.cohort.unclear:
            self._use_draft()
        else:
            self._display()

    def _use_draft(self) -> None:
        """The same file, uploaded again or read in another way, keeps its restrictions."""
        draft, earlier = self.draft, self._uploaded
        if draft is None or draft.cohort is None:
            return
        cohort, lifted = cohort_restrictions.carry_over(earlier, draft.cohort)
        opened, self._confirmed, self.draft = self._opened_columns, draft, None
        self.cohort = cohort
        self._opened_columns = opened if self.question else []
        self._check(None)
        if lifted:
            reason = f"The restriction to {listed(lifted)} was lifted, since it no longer fits the values."
            self.messages.show([notice(reason, "warning")])

    def _open_column(self, value: str) -> None:
        if value and value not in self._opened_columns:
            self._opened_columns.append(value)
        if value in self.cohort.unclear:
            self.ask(value)
        else:
            self._display()

    def _close_column(self, column: str) -> None:
        self._opened_columns = [name for name in self._opened_columns if name != column]
        self.cohort = cohort_restrictions.with_test(self.cohort, column, None)
        self._display()

    def _restricting(self, change: Callable[..., Cohort]) -> Callable[..., None]:
        def handle(column: str, **arguments: Any) -> None:
            if column not in self._opened_columns:
                self._opened_columns.append(column)
            self.cohort = change(self.cohort, column, **arguments)

        return handle

    def _download_scored(self, kind: Literal["csv", "xlsx"]) -> None:
        models, horizon = self._scoring() if self._scoring else (None, None)
        self._download(f"scored.{kind}", scored_pieces(self.cohort, models, horizon, kind))

    def _download(self, ending: str, data: Any) -> None:
        restricted = " restricted" if self.cohort.restrictions else ""
        self.panel.download(f"{PurePath(self.cohort.name).stem}{restricted} {ending}", data)


def _first_cohort(given: Cohort | str | None) -> tuple[Cohort, str | None]:
    """The cohort to open on, and the example to show as chosen, which may have yet to be downloaded."""
    if isinstance(given, Cohort):
        return given, given.example
    shipped = (example.id for example in examples().values() if not example.downloads)
    if given is not None and not isinstance(given, str):
        raise InputError("Give a cohort, or the id of an example.")
    example = find_example(given or next(shipped))
    if download_size(example.id):
        return load_example(example.stand_in or next(shipped)), example.id
    return load_example(example.id), example.id
