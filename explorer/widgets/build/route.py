"""What a route is: a way to make a model, as a form and the job that the form asks for."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from explorer.cohorts.cohort import Cohort
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.building import checks
from explorer.scoring.inputs import Input
from explorer.scoring.model import Model
from explorer.widgets.core.jobs import Progress

Form = TypeVar("Form")
View = Callable[[Progress], list[Block]]
OPTIMISM = "On new patients"


@dataclass(frozen=True)
class Context:
    """All that a route needs beside its form."""

    cohort: Cohort
    source: Hashable
    """Stands for the cohort's file or example, however it is read or restricted."""
    usable: Mapping[str, Input]
    """The columns that a model can use."""
    horizon: float | None
    base_model: Model | None
    """The chosen model, for a route that starts from one."""
    cache: dict[str, Any]
    """For slow work that depends on the cohort alone. Another cohort has another."""

    def has(self, column: str) -> bool:
        """Whether the column can be used, at once or after a question about it."""
        return column in self.usable or column in self.cohort.unclear

    def label(self, column: str) -> str:
        """The column's name for a reader."""
        return self.usable[column].label if column in self.usable else build_page.column_label(column)

    def title(self, column: str) -> str:
        """The column's label, with its unit."""
        return self.usable[column].title if column in self.usable else self.label(column)

    def columns_except(self, taken: Sequence[str] = ()) -> dict[str, str]:
        """The labels of the columns that can be added to a form."""
        return {name: self.label(name) for name in [*self.usable, *self.cohort.unclear] if name not in taken}

    def input(self, column: str) -> Input:
        """The column as an input, or an InputError if a form names one that these patients lack."""
        if column not in self.usable:
            raise InputError(
                f"These patients have no usable column for {self.label(column)}. "
                "Remove it from the form, or change the cohort."
            )
        return self.usable[column]


@dataclass(frozen=True)
class Built:
    """What a route made, and how to show it."""

    to_model: Callable[[str], Model]
    """Takes the model's name."""
    name: str
    """What the model is called unless the user says otherwise."""
    headline: list[Block]
    views: Mapping[str, View] = field(default_factory=dict)
    rivals: Sequence[Model] = ()
    """What to compare it with, if not the disease's own model."""
    fit: Any = None
    """A regression's fit, for its sample size and its report."""


Job = Callable[[Progress], Built]


class Route(Generic[Form]):
    """One method of the Build page. It holds no state and no widgets.

    A subclass gives `suggest`, `fields` and `job`, and is listed in `routes.ROUTES`. The page keeps its
    forms, carries out the actions of the controls in `figures.build_page`, and runs the job.
    """

    id: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]
    form_id: ClassVar[str] = ""
    """The id of another route whose form this one shares."""
    uses_cohort: ClassVar[bool] = True
    starts_from_model: ClassVar[bool] = False
    uncut: ClassVar[str] = "use all of it"
    """What becomes of follow-up unless the user cuts it."""

    def applies(self, cohort: Cohort) -> bool:
        """Whether the page offers this route on the cohort."""
        return not (self.uses_cohort and is_binary(cohort))

    def built_in_models(self, cohort: Cohort) -> list[Model]:
        """For a route that starts from a model: those on offer beside the user's, the default first."""
        return []

    def subject(self, context: Context) -> Hashable:
        """What a form and a name belong to. Each subject keeps its own."""
        return context.source

    def suggest(self, context: Context) -> Form:
        """The form before the user has changed it."""
        raise NotImplementedError

    def carries_over(self, form: Form, context: Context) -> bool:
        """Whether a form that was filled in for another subject serves for this one."""
        return False

    def columns(self, form: Form) -> list[str]:
        """The cohort's columns that the form names."""
        return []

    def add_row(self, form: Form, rows: str, column: str) -> Form:
        """The form with a new row for the column, in its dict `rows`."""
        raise NotImplementedError

    def fields(self, form: Form, context: Context) -> list[Block]:
        """The controls, for the sidebar."""
        raise NotImplementedError

    def wide_fields(self, form: Form, context: Context) -> list[Block]:
        """Controls that go under the result, where there is more room."""
        return []

    def job(self, form: Form, context: Context) -> Job:
        """Read the form, raising InputError if need be, and return the work to be done."""
        raise NotImplementedError


def is_binary(cohort: Cohort) -> bool:
    """Whether the cohort has an outcome with no follow-up."""
    return cohort.has_events and not cohort.has_time


def views(result: Any, named: Mapping[str, Callable[[Any], list[Block]]]) -> dict[str, View]:
    """Views of one result, by their titles. Each is drawn when first opened."""

    def draw(view: Callable[[Any], list[Block]], _: Progress) -> list[Block]:
        return view(result)

    return {title: partial(draw, view) for title, view in named.items()}


def optimism_view(result: Any, repeated: str) -> dict[str, View]:
    """The bootstrap's view of a result. `repeated` says what was done again in each resample."""
    return {
        OPTIMISM: lambda progress: checks.optimism(
            result.sample, result.optimism(progress=progress), repeated
        )
    }


def default_name(name: str, cohort: Cohort) -> str:
    """The name of a model that rests on the cohort, marked if its patients are simulated."""
    return f"{name} (simulated data)" if cohort.simulated_from else name
