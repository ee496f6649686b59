"""The compare dashboard's lists of things to choose. A click reports the element's `data-pick`."""

from collections.abc import Sequence

from markupsafe import Markup

from explorer.analysis.validation.eligibility import READY, Offer, Source
from explorer.analysis.validation.predictions import Column
from explorer.cohorts.cohort import Cohort
from explorer.figures.charts import colours
from explorer.figures.html import badge, render
from explorer.figures.validation.components import cohort_title

_BAR = """<div class="pe-cohort-bar"><h2 class="pe-side-title">Cohort</h2>
<p><b>{{ title }}</b> {{ mark }}</p><p class="pe-aside">{{ cohort.summary }}</p>
<button type="button" class="pe-button" data-pick="cohort" aria-expanded="{{ is_open | lower }}">
{{- "Change cohort or upload…" }}</button></div>"""

_READY = """<h2 class="pe-side-title">Ready comparisons</h2><div class="pe-ready">{% for each, on in ready %}
<button type="button" class="pe-button" data-pick="ready:{{ loop.index0 }}" aria-pressed="{{ on | lower }}">
{{- each.label }}</button>{% endfor %}</div>"""

_MODELS = """<div role="group" aria-label="Models"><h2 class="pe-side-title">Models</h2>
{% for offer, on, colour in offers %}
<button type="button" class="pe-offer" role="checkbox" aria-checked="{{ on | lower }}"
 style="--colour:{{ colour }}" data-pick="model:{{ loop.index0 }}"
 {{ "disabled" if not (offer.usable or on) }}>{{ offer.title }}</button>
{% if offer.lacks %}<p class="pe-aside">{{ offer.lacks }}</p>{% endif %}
{% else %}<p class="pe-aside">No built-in model is for these patients.</p>{% endfor %}</div>"""

_TCGA = Markup(
    '<p class="pe-notice" role="note">The paper’s real patients are public ({:.1f} MB, from GitHub). '
    '<button type="button" class="pe-button" data-pick="tcga">Download and use TCGA</button></p>'
)


def ready_list(cohort: Cohort, sources: Sequence[Source]) -> Markup:
    """Not offered over the user's own file, which one click would then discard."""
    ready = [(each, cohort.name in each.examples and each.sources == list(sources)) for each in READY]
    return Markup() if cohort.source else render(_READY, ready=ready)


def cohort_bar(cohort: Cohort, is_open: bool) -> Markup:
    title = cohort_title(cohort).removesuffix(" (simulated)")
    mark = badge("simulated") if cohort.simulated_from else ""
    return render(_BAR, cohort=cohort, title=title, mark=mark, is_open=is_open)


def tcga_offer(size: int) -> Markup:
    return _TCGA.format(size / 1e6)


def model_list(offers: Sequence[Offer], chosen: Sequence[Source]) -> Markup:
    def name(source: Source) -> str:
        return source.name if isinstance(source, Column) else source.id

    known = colours(map(name, chosen))
    return render(
        _MODELS, offers=[(each, each.source in chosen, known.get(name(each.source), "")) for each in offers]
    )
