"""The controls of the Build page's forms.

They are blocks and not widgets, because they show a user's column names and levels, which widget state
must not hold. Each sends the action "set", "add" or "remove" with its place in the form.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

from markupsafe import Markup

from explorer.analysis.building.model_figures import Figure
from explorer.analysis.published.model import worded_figure
from explorer.analysis.published.table import PastedRow
from explorer.cohorts.cohort import Cohort
from explorer.figures.actions import action
from explorer.figures.blocks import Block, Row
from explorer.figures.building.common import answer
from explorer.figures.html import heading, notice, template
from explorer.formats import counted
from explorer.scoring.model import Model
from explorer.scoring.worked_examples import answers


def column_label(column: str) -> str:
    """A label for a column that has no input to give it one."""
    words = column.replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def about(text: str) -> Markup:
    """A line of guidance in a form."""
    return template("build_page/about", text=text)


def remark(text: str) -> Markup:
    """A few words in the place of a row's control."""
    return template("build_page/remark", text=text)


def select(label: str, path: Sequence[str], options: Mapping[str, str], value: str) -> Markup:
    """A drop-down that sets the value at `path`. `options` gives each value's title."""
    return template(
        "build_page/select", label=label, acts=action("set", path=path), options=options, value=value
    )


def text_box(label: str, path: Sequence[str], value: str, hint: str = "", style: str = "") -> Markup:
    """A box that sets the text at `path` when the user presses Enter or moves on."""
    return template("build_page/text_box", label=label, path=path, value=value, hint=hint, style=style)


def tick(label: str, path: Sequence[str], is_ticked: bool) -> Markup:
    """A tick box that sets True or False at `path`."""
    return template("build_page/tick", label=label, path=path, is_ticked=is_ticked)


def ticks(label: str, path: Sequence[str], levels: Mapping[str, str], ticked: Collection[str]) -> Markup:
    """A tick box for each level, which sets that level's entry in the dict at `path`."""
    boxes = [tick(title, (*path, level), level in ticked) for level, title in levels.items()]
    return template("build_page/ticks", label=label, boxes=boxes)


def labelled(label: str, control: Markup) -> Markup:
    """A control on a line of its own, after its label."""
    return template("build_page/labelled", label=label, control=control)


def button(label: str, name: str, /, **arguments: object) -> Markup:
    """A button that sends the action `name`."""
    return template("build_page/button", label=label, acts=action(name, **arguments))


def row(title: str, label: str, controls: Sequence[Markup], rows: str, key: str) -> Markup:
    """One entry of the form's dict `rows`, with a button that removes it."""
    return template("build_page/row", title=title, label=label, controls=controls, rows=rows, key=key)


def adder(prompt: str, rows: str, columns: Mapping[str, str]) -> Markup:
    """A drop-down that adds a row for one of `columns` to the form's dict `rows`."""
    if not columns:
        return Markup()
    options = {"": f"{prompt}…", **columns}
    return template(
        "build_page/select", label=prompt, acts=action("add", rows=rows), options=options, value=""
    )


def model_choice(models: Sequence[Model], own: Collection[Model], chosen: Model | None) -> Markup:
    """A drop-down of models, which sends the action "base_model" with the position of one."""
    options, seen = {}, Counter[str]()
    for position, model in enumerate(models):
        title = f"Yours: {model.title}" if model in own else model.title
        seen[title] += 1
        options[str(position)] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    value = str(models.index(chosen)) if chosen else ""
    control = template(
        "build_page/select", label="Model", acts=action("base_model"), options=options, value=value
    )
    return labelled("Model", control)


def figure_text(figure: Figure) -> str:
    """A model's number as its box shows it."""
    return f"{figure.value:.6g}"


def model_figures(figures: Sequence[Figure], typed: Mapping[str, str]) -> list[Block]:
    """A box for each of a model's numbers, which sets its entry in the form's dict `typed`."""
    blocks: list[Block] = []
    for section, in_section in groupby(figures, key=lambda figure: figure.section):
        blocks.append(heading(section))
        for title, in_row in groupby(in_section, key=lambda figure: figure.row):
            cells = [(figure, typed.get(figure.key, figure_text(figure))) for figure in in_row]
            blocks.append(template("build_page/figures", title=title, cells=cells, typed=typed))
    return blocks


def captioned(caption: str, control: Markup) -> Markup:
    """A control under its caption."""
    return template("build_page/captioned", caption=caption, control=control)


def field_line(title: str, controls: Sequence[Markup], remark: str = "") -> Markup:
    """Captioned controls side by side, after the title of what they are about."""
    return template("build_page/field_line", title=title, controls=controls, remark=remark)


def section(parts: Iterable[Block]) -> Row:
    """Parts whose number varies, in one place. The blocks after them then keep their focus."""
    return Row([part for part in parts if part], "pe-stack pe-section")


def further_options(controls: Sequence[Markup]) -> Markup:
    """Controls that most users do not need, folded away."""
    return template("build_page/further_options", controls=controls)


def paste_box(path: Sequence[str], value: str) -> Markup:
    """A box for a table. It is read when the focus leaves it, which is all that its button is for."""
    return template("build_page/paste_box", path=path, value=value)


def pasted_figure(row: PastedRow) -> str:
    """What was read from a row, for the user to check against the paper."""
    if row.value is None:
        return "reference"
    text = f"{row.value:.10g}"
    if row.limits:
        text += " ({:.10g} to {:.10g})".format(*row.limits)
    elif row.se:
        text += f" (SE {row.se:.10g})"
    return text.replace("-", "−")


def published_headline(model: Model) -> list[Block]:
    """Whether an entered model has been checked against its source."""
    if not model.spec.examples:
        warning = "The model is ready, but unchecked. A wrong unit or centre shows only in a worked example."
        return [notice(warning, "warning")]
    (found,) = answers(model, model.spec.examples[0])
    expected, ours = (worded_figure(found.figure, value) for value in (found.expected, found.found))
    return [
        answer(
            f"The worked example agrees: the paper's {found.figure} is {expected}, and this model's {ours}"
        )
    ]


def imputation_offer(patients: int) -> Markup:
    """A button that sets the form's `impute`."""
    reason = f"and use the {counted(patients, 'patient')} with a missing value too."
    acts = action("set", path=["impute"], value=True)
    return template("build_page/offer", label="Impute the missing values", acts=acts, reason=reason)


def shrinkage_offer() -> Markup:
    """A button that sets the form's `shrink`."""
    reason = "Multiplies every coefficient by the corrected slope, and fits the baseline again."
    acts = action("set", path=["shrink"], value=True)
    return template("build_page/offer", label="Shrink the model", acts=acts, reason=reason)


def report_offer() -> Markup:
    """A button that sends the action "report"."""
    reason = "One page with the patients, the equation, its checks, a nomogram and the TRIPOD+AI items."
    return template(
        "build_page/offer", label="Download the development report", acts=action("report"), reason=reason
    )


def column_choices(
    inputs: Mapping[str, str], columns: Mapping[str, str], chosen: Mapping[str, str]
) -> Markup:
    """For each input that a cohort lacks, a drop-down of columns, which sends the action "column"."""
    options = {"": "choose…", **columns}
    controls = [
        captioned(
            title,
            template(
                "build_page/select",
                label=f"Column for {title}",
                acts=action("column", input=name),
                options=options,
                value=chosen.get(name, ""),
            ),
        )
        for name, title in inputs.items()
    ]
    return field_line("Which column is which?", controls, "Each must be in the model's unit.")


def open_question(column: str, question: str) -> Markup:
    """Why there is no result yet, with a button that sends the action "ask"."""
    return template("build_page/open_question", column=column, question=question)


def tools(name: str, can_download: bool, can_publish: bool) -> Markup:
    """The model's name and its download buttons."""
    return template("build_page/tools", name=name, can_download=can_download, can_publish=can_publish)


def built_on(cohort: Cohort) -> Markup:
    """Which patients the model rests on, for the steps that do not show its cohort bar."""
    return template("build_page/built_on", cohort=cohort)
