"""What if this patient had a treatment whose hazard ratio the reader supplies."""

from markupsafe import Markup

from explorer.analysis.patient.benefit import supposed_benefit
from explorer.analysis.patient.result import PatientResult
from explorer.figures.blocks import Block, Row
from explorer.figures.html import aside, badge, bullets, heading, notice, template
from explorer.figures.patient import words
from explorer.figures.patient.states import icons, stacked_chart, states
from explorer.figures.patient.treatment import benefit_sentence, benefit_table
from explorer.scoring.model import Model


def takes_a_ratio(model: Model) -> bool:
    """Whether it has a hazard for a ratio to act on, and no treatments of its own."""
    return model.spec.curve is not None and not model.spec.treatments


def supposed_treatment(result: PatientResult, ratio: float | None, colour: str) -> list[Block]:
    """A box for the ratio, with the action "ratio"; what it would add; and what the model's source says."""
    model = result.model
    title = heading(f"With a treatment, by {model.title}")
    if model.spec.treatments:
        return [title, "This model has treatments of its own. Choose them, and Result shows what each adds."]
    if not takes_a_ratio(model):
        return [title, "This model has no curve over time for a treatment's hazard ratio to act on."]
    blocks: list[Block] = [title, template("patient/ratio", ratio="" if ratio is None else f"{ratio:g}")]
    if ratio is not None:
        blocks += ratio_benefit(result, ratio, colour)
    if evidence := model.spec.treatment_evidence:
        quotes = bullets(f"{quote.text} " + badge(quote.status) for quote in evidence)
        blocks.append(heading("What its paper says of the evidence", 3) + quotes)
    return blocks


def ratio_benefit(
    result: PatientResult, ratio: float, colour: str, with_pictures: bool = True
) -> list[Block]:
    if not result.headline.is_given:
        return [notice(f"There is no benefit to show. {words.why_no_figure(result)[1]}")]
    benefit = supposed_benefit(result, ratio)
    if benefit is None:
        return [notice("Too many inputs are unknown to say what treatment adds. Give more of them.")]
    blocks: list[Block] = [benefit_sentence(benefit)]
    if with_pictures and benefit.stacks:
        treated = benefit.treated
        layers = states(treated, benefit, colour)
        blocks.append(
            Row([stacked_chart(treated, layers, 260), icons(treated, layers)], "pe-row pe-wide-first")
        )
    spec = result.model.spec
    is_fine_gray = spec.outcome_kind.counts_competing and not spec.competing
    caveat = Markup(
        "The ratio is yours {}, and no part of the model. It is taken to be exact, to multiply the {} at all "
        "times, and to do nothing else. The model's own uncertainty is not shown."
    ).format(badge("user"), "subdistribution hazard" if is_fine_gray else "hazard of the event")
    return [*blocks, benefit_table(benefit, colour) + aside(caveat)]
