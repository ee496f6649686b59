"""A model from a paper's table, with no cohort."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from markupsafe import Markup

from explorer.analysis.published.meanings import KINDS
from explorer.analysis.published.model import published_model
from explorer.analysis.published.table import (
    PastedRow,
    PastedTable,
    SeveralEstimates,
    read_published_table,
)
from explorer.analysis.published.terms import INPUT_KINDS, Entry, by_variable
from explorer.errors import InputError
from explorer.figures import build_page
from explorer.figures.blocks import Block
from explorer.figures.build_page import captioned, field_line
from explorer.figures.html import aside, bullets, details, heading
from explorer.scoring.model import Model
from explorer.widgets.build import published_form
from explorer.widgets.build.forms import text_at
from explorer.widgets.build.published_form import UNITS_A_YEAR, GroupRow, PublishedForm
from explorer.widgets.build.route import Built, Context, Job, Route
from explorer.widgets.core.jobs import Progress

_CHOOSE = {"": "choose…"}
_MODELS = {"cox": "Cox or Fine-Gray", "logistic": "Logistic", "groups": "Points, and a table of groups"}
_SCALES = {"ratio": "hazard or odds ratios", "coefficient": "coefficients or points"}
_OUTCOMES = {
    "all_cause": "count as the event",
    "net": "were censored",
    "real_world": "compete, as in Fine-Gray",
}
_DETAILS = {
    "per": ("Per", "1"),
    "level": ("Level", ""),
    "band": ("Range", "> 2, or 2–5"),
    "log": ("Added first", "0"),
    "power": ("Power", "2"),
    "product": ("Rows", "age × sex"),
}
_NAME = "My published model"


class PublishedRoute(Route[PublishedForm]):
    id = "published"
    title = "Enter a published model"
    about = "Turn a paper's table into a calculator. It takes no patients."
    uses_cohort = False

    def subject(self, context: Context) -> Hashable:
        return None

    def suggest(self, context: Context) -> PublishedForm:
        return PublishedForm()

    def add_row(self, form: PublishedForm, rows: str, column: str) -> PublishedForm:
        number = max(map(int, form.groups), default=-1) + 1
        return replace(form, groups=form.groups | {str(number): GroupRow()})

    def fields(self, form: PublishedForm, context: Context) -> list[Block]:
        is_binary = form.kind == "logistic"
        hint = "such as death in hospital" if is_binary else "such as overall survival"
        shown: list[Block] = [
            _choice("Kind of model", ("kind",), _MODELS, form.kind),
            _box(form, "Outcome", ("endpoint",), hint),
        ]
        if not is_binary:
            shown.append(_choice("Deaths from other causes", ("outcome",), _OUTCOMES, form.outcome_id))
            shown.append(_box(form, "Time is counted from", ("time_zero",), "such as surgery"))
        shown.append(_box(form, "Whom it is for", ("eligible",), "optional"))
        shown.append(_box(form, "Source", ("citation",), "authors, journal, year"))
        return shown if form == PublishedForm() else [*shown, build_page.button("Start again", "restart")]

    def wide_fields(self, form: PublishedForm, context: Context) -> list[Block]:
        shown: list[Block] = [heading("1. The table"), build_page.paste_box(("table",), form.table)]
        shown.append(_sets_of_estimates(form))
        try:
            table = form.pasted
        except InputError:
            return shown
        entries = form.entries(table)
        variables = by_variable(entries)
        sections = [
            [heading("2. What each row means"), *_rows(form, table)],
            [_variable(form, name, own, table) for name, own in variables.items()],
            [heading("3. From the sum to a risk"), *_risk(form, entries)],
            [heading("4. A worked example from the paper"), *_example(form, variables)],
        ]
        return [*shown, *map(build_page.section, sections)]

    def job(self, form: PublishedForm, context: Context) -> Job:
        arguments = published_form.read_form(form)

        def to_model(name: str) -> Model:
            return published_model(name=name, **arguments)

        def work(_: Progress) -> Built:
            return Built(to_model, _NAME, build_page.published_headline(to_model(_NAME)))

        return work


def _box(form: PublishedForm, caption: str, path: tuple[str, ...], hint: str = "", of: str = "") -> Markup:
    return _filled_box(caption, path, text_at(form, path), hint, of)


def _filled_box(caption: str, path: tuple[str, ...], value: str, hint: str = "", of: str = "") -> Markup:
    return captioned(caption, build_page.text_box(f"{of}: {caption}" if of else caption, path, value, hint))


def _choice(
    caption: str, path: tuple[str, ...], options: Mapping[str, str], value: str, of: str = ""
) -> Markup:
    options = options if value in options else {**_CHOOSE, **options}
    return captioned(caption, build_page.select(f"{of}: {caption}" if of else caption, path, options, value))


def _sets_of_estimates(form: PublishedForm) -> Markup:
    try:
        read_published_table(form.table)
    except SeveralEstimates as several:
        sets = {str(at): f"set {at}, from the left" for at in range(1, several.count + 1)}
        path = ("estimates", str(several.count))
        return field_line("", [_choice("The model's estimates", path, sets, text_at(form, path))])
    except InputError:
        pass
    return Markup()


def _rows(form: PublishedForm, table: PastedTable) -> list[Markup]:
    scale = _choice("The figures are", ("scale", table.scale or ""), _SCALES, form.scale_of(table) or "")
    shown = [field_line("", [scale])]
    shown += [_row(form, row) for row in table.rows]
    if table.unread:
        shown.append(details(f"Lines that gave no row ({len(table.unread)})", bullets(table.unread)))
    return shown


def _row(form: PublishedForm, row: PastedRow) -> Markup:
    meaning, title = form.meaning(row), row.title
    kinds = {str(kind): words for kind, words in KINDS.items()}
    controls = [_choice("Means", ("kinds", title), kinds, meaning.kind if meaning else "", title)]
    if meaning and meaning.kind in INPUT_KINDS:
        controls.append(_filled_box("Variable", ("variables", title), meaning.variable, of=title))
    if meaning and meaning.kind in _DETAILS:
        caption, hint = _DETAILS[meaning.kind]
        path = ("details", published_form.detail_key(row, meaning.kind))
        controls.append(_filled_box(caption, path, str(meaning.detail), hint, title))
    return field_line(title, controls, build_page.pasted_figure(row))


def _variable(form: PublishedForm, name: str, entries: list[Entry], table: PastedTable) -> Markup:
    if published_form.needs_reference(entries, form.scale_of(table)):
        return field_line(
            name, [_box(form, "Compared with", ("references", name), "the reference level", name)]
        )
    if published_form.input_kind(entries) != "number":
        return Markup()
    unit = form.units.get(name) or next((meaning.unit for _, meaning in entries if meaning.unit), "")
    controls = [
        _filled_box("Unit", ("units", name), unit, of=name),
        _box(form, "Lowest", ("lowest", name), of=name),
        _box(form, "Highest", ("highest", name), of=name),
    ]
    if published_form.is_centred(entries):
        controls.append(_box(form, "Measured from", ("measured_from", name), "0, unless centred", name))
    return field_line(name, controls, "the values that the model is for")


def _risk(form: PublishedForm, entries: list[Entry]) -> list[Markup]:
    if form.kind == "logistic":
        formula = aside("Risk = 1 / (1 + exp(−sum)). The sum includes the intercept.")
        if published_form.has_intercept(entries):
            return [formula]
        return [formula, field_line("", [_box(form, "Intercept", ("intercept",), "as a coefficient")])]
    times = [
        _box(form, "Times", ("times",), "such as 2; 5"),
        _choice("In", ("time_unit",), {unit: unit for unit in UNITS_A_YEAR}, form.time_unit),
    ]
    if form.kind == "cox":
        formula = aside(
            "Survival = baseline ^ exp(sum − centre). The centre is the 5.07 of exp(R − 5.07), often the "
            "mean of the sum. Type 0 if the paper takes nothing off."
        )
        baseline = _box(form, "Baseline survival", ("survival",), "such as 0.98; 0.96")
        return [formula, field_line("", [*times, baseline, _box(form, "Centre", ("centre",))])]
    shown = [aside("List the groups from the lowest scores up."), field_line("", times)]
    for position, key in enumerate(form.groups):
        title = f"Group {position + 1}"
        controls = [_box(form, "Name", ("groups", key, "name"), of=title)]
        controls.append(_box(form, "Survival", ("groups", key, "survival"), "such as 90%; 75%", title))
        if position:
            controls.append(_box(form, "From a score of", ("groups", key, "lowest_score"), of=title))
        if len(form.groups) > 2:
            controls.append(
                build_page.button(f"Remove group {position + 1}", "remove", rows="groups", key=key)
            )
        shown.append(field_line(title, controls))
    return [*shown, field_line("", [build_page.button("Add a group", "add", rows="groups", value="group")])]


def _example(form: PublishedForm, variables: Mapping[str, list[Entry]]) -> list[Markup]:
    patient = []
    for name, entries in variables.items():
        kind, path = published_form.input_kind(entries), ("patient", name)
        if kind == "number":
            patient.append(_box(form, name, path, of="Example"))
            continue
        options = _CHOOSE | {level: level for level in form.levels(name, entries)}
        patient.append(_choice(name, path, options, form.example_value(name, entries), "Example"))
    answer = [
        _choice(
            "The paper gives the", ("example_figure",), {each: each for each in form.figures}, form.figure
        ),
        _box(form, "The paper's answer", ("example_answer",), "such as 96%"),
        _box(form, "Give or take", ("example_tolerance",), "its last digit"),
    ]
    if form.kind != "logistic":
        answer.insert(1, _box(form, f"At, in {form.time_unit}", ("example_time",), "the last time"))
    return [field_line("The patient", patient), field_line("The answer", answer)]
