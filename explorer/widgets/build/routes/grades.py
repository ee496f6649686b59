"""Risk grades: a count of the few risk factors that survive screening and selection."""

from dataclasses import dataclass, replace

from explorer.analysis.building.covariates import Covariate
from explorer.analysis.building.grades import fit_grades
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.building import grades
from explorer.widgets.build import suggestions
from explorer.widgets.build.forms import UnfinishedForm, read_number
from explorer.widgets.build.route import Built, Context, Job, Route, default_name, optimism_view, views
from explorer.widgets.core.jobs import Progress

_REPEATED = "The search for cut-points, screening and both selections were repeated"


@dataclass(frozen=True)
class Candidate:
    cut: str = ""


@dataclass(frozen=True)
class GradesForm:
    candidates: dict[str, Candidate]
    set_aside: dict[str, None]


class GradesRoute(Route[GradesForm]):
    id = "grades"
    title = "Risk grades"
    about = "Find the few risk factors that matter, and count them."

    def suggest(self, context: Context) -> GradesForm:
        candidates = suggestions.covariates(context.cohort, context.usable)
        set_aside = suggestions.set_aside(context.cohort)
        return GradesForm(dict.fromkeys(candidates, Candidate()), dict.fromkeys(set_aside))

    def carries_over(self, form: GradesForm, context: Context) -> bool:
        return bool(form.candidates) and all(map(context.has, self.columns(form)))

    def columns(self, form: GradesForm) -> list[str]:
        return [*form.candidates, *form.set_aside]

    def add_row(self, form: GradesForm, rows: str, column: str) -> GradesForm:
        if rows == "set_aside":
            return replace(form, set_aside=form.set_aside | {column: None})
        return replace(form, candidates=form.candidates | {column: form.candidates.get(column, Candidate())})

    def fields(self, form: GradesForm, context: Context) -> list[Block]:
        free = context.columns_except(self.columns(form))
        yes_or_no = {
            name: input_spec.label
            for name, input_spec in context.usable.items()
            if input_spec.kind == "boolean" and name in free
        }
        return [
            build_page.section(_candidate_row(name, each, context) for name, each in form.candidates.items()),
            build_page.adder("Add a candidate", "candidates", free),
            build_page.about("Set aside as the worst grade, before fitting, those with:"),
            build_page.section(
                build_page.row(context.title(name), context.label(name), [], "set_aside", name)
                for name in form.set_aside
            ),
            build_page.adder("Add a finding", "set_aside", yes_or_no),
        ]

    def job(self, form: GradesForm, context: Context) -> Job:
        if not form.candidates:
            raise UnfinishedForm(
                "Add a candidate risk factor to begin. Use only what was known at the start of follow-up."
            )
        candidates = [_read(name, candidate, context) for name, candidate in form.candidates.items()]

        def work(progress: Progress) -> Built:
            found = fit_grades(
                context.cohort, candidates, context.horizon, set_aside=list(form.set_aside), progress=progress
            )
            shown = views(found, grades.VIEWS) | optimism_view(found, _REPEATED)
            name = default_name("My risk grades", context.cohort)
            return Built(found.to_model, name, grades.headline(found), shown)

        return work


def _candidate_row(name: str, candidate: Candidate, context: Context) -> Block:
    label, controls = context.label(name), []
    if name in context.usable and context.usable[name].kind == "number":
        path = ("candidates", name, "cut")
        controls.append(build_page.text_box(f"Cut of {label}", path, candidate.cut, "best cut"))
    return build_page.row(context.title(name), label, controls, "candidates", name)


def _read(name: str, candidate: Candidate, context: Context) -> Covariate:
    input_spec = context.input(name)
    if input_spec.kind != "number" or not candidate.cut.strip():
        return Covariate(name)
    return Covariate(name, "threshold", cuts=[read_number(candidate.cut, input_spec.label, input_spec.unit)])
