"""What can be taken away from a comparison. A click reports "download:WHAT"."""

from explorer.analysis.validation.recipe import model_files, to_python
from explorer.analysis.validation.report import Report
from explorer.figures.blocks import Block
from explorer.figures.html import aside, heading, render
from explorer.figures.validation.methods import code

_CHOICES = """<div class="pe-verdicts">{% for what, label, text in choices %}
<div class="pe-verdict pe-download">
<button type="button" class="pe-button {{ 'pe-primary' if loop.first }}" data-pick="download:{{ what }}">
{{- label }}</button><p>{{ text }}</p></div>{% endfor %}</div>"""


def downloads(report: Report) -> list[Block]:
    choices = [
        (
            "report",
            "Download the report",
            "One web page with the flow of patients, the methods, and the tables and charts. It opens "
            "without a network, prints to PDF, and holds no patient's row.",
        ),
        (
            "tables",
            "Download all tables",
            "The report's tables, unrounded, as the sheets of one Excel workbook.",
        ),
        ("python", "Download the Python", "The lines below, which repeat this analysis exactly."),
        *[
            (name, f"Download {name}", f"The model file of {model.name}, which the Python reads.")
            for name, model in model_files(report).items()
        ],
    ]
    return [
        render(_CHOICES, choices=choices),
        aside("Each table has its own CSV and Excel buttons, and each chart its own PNG and SVG."),
        heading("Repeat this in Python", 3),
        code(to_python(report)),
    ]
