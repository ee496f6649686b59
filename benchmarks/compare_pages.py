"""The two pages that benchmarks/compare.py times. Each has a button that swaps between two cohorts."""

from itertools import cycle

import ipywidgets as w
import pandas as pd

import explorer
from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.simulate import simulate

MODELS = ["sin", "sam"]


def cohorts(count: int) -> list[Cohort]:
    tables = [pd.DataFrame(simulate("lund_simulated", count, seed)) for seed in (1, 2)]
    return [Cohort(table, disease="sarcoma", endpoint="sarcoma-specific survival") for table in tables]


def ours(count: int) -> w.Widget:
    from explorer.widgets.compare.dashboard import Compare
    from explorer.widgets.layout import page

    each, swap = cycle(cohorts(count)), w.Button(description="Swap")
    dashboard = Compare(next(each), MODELS)
    swap.on_click(lambda _: dashboard.update(cohort=next(each)))
    return page("Compare", [dashboard, swap])


def stock(count: int) -> w.Widget:
    """The same library calls, shown the usual way: pandas' HTML, and a Sankey FigureWidget updated in place.

    It runs no bootstrap.
    """
    import plotly.graph_objects as go

    each, swap = cycle(cohorts(count)), w.Button(description="Swap")
    cut = w.FloatSlider(20, min=0.5, max=99.5, step=0.5)
    horizon = w.Dropdown(options=[(f"{years} years", years) for years in range(2, 11)], value=10)
    summary, table = w.HTML(), w.HTML()
    ends = {"source": [0, 0, 0, 1, 1, 1, 2, 2, 2], "target": [3, 4, 5] * 3}
    halves = [{"y": [0.55, 1]}, {"y": [0, 0.45]}]
    figure = go.FigureWidget([go.Sankey(link=ends, domain=half) for half in halves], {"height": 330})
    state = {"cohort": next(each)}

    def validate(_: object = None) -> None:
        state["report"] = explorer.validate(state["cohort"], MODELS, horizon.value, resamples=0)
        summary.value = str(state["report"].summary())
        reclassify()

    def reclassify(_: object = None) -> None:
        moves = state["report"].moves("sam", cuts=[cut.value / 100, 0.6])
        with figure.batch_update():
            for trace, counts in zip(
                figure.data, (moves.counts.events, moves.counts.event_free), strict=True
            ):
                trace.link.value = counts.ravel().tolist()
        cells = moves.table().to_html(formatters={"total": '<b class="pe-count">{}</b>'.format}, escape=False)
        table.value = cells + pd.DataFrame([*moves.nri, *moves.papers_nri]).to_html()

    cut.observe(reclassify, "value")
    horizon.observe(validate, "value")
    swap.on_click(lambda _: (state.update(cohort=next(each)), validate()))
    validate()
    return w.VBox([w.HBox([cut, horizon, swap]), summary, figure, table])
