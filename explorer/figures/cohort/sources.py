"""What is said beside the upload, and before a download."""

from markupsafe import Markup

from explorer.cohorts.examples import tcga
from explorer.figures.blocks import Block
from explorer.figures.cohort.fields import address, button, line
from explorer.figures.html import aside, notice
from explorer.scoring.diseases import disease_ids

PUBLIC_HOST = (
    "This page runs on a public host. Do not upload real patient data here: install Prognosis Explorer on "
    "your own computer for that."
)


def own_file(is_public: bool) -> Markup:
    stays = "The file stays in this page's memory, on the computer that runs the explorer, and is not saved."
    privacy = notice(PUBLIC_HOST, "warning") if is_public else aside(f"One row for each patient. {stays}")
    templates = [button(id, address("template", id)) for id in disease_ids()]
    blank = line(Markup("<span>Blank Excel template:</span>"), *templates)
    return Markup('{}<div class="pe-templates">{}</div>').format(privacy, blank)


def download_offer() -> list[Block]:
    return [
        notice(
            f"The TCGA cohort is public, but not shipped with this program. It takes one download of "
            f"{tcga.TOTAL_BYTES / 1e6:.1f} MB from GitHub. Until then, the cohort below stays in use."
        ),
        line(
            button("Download TCGA", address("download"), primary=True),
            button("Use the simulated thyroid cohort", address("example", "thyroid_simulated")),
        ),
    ]


def back_to(name: str) -> list[Block]:
    return [line(button(f"Back to “{name}”", address("edit")))]
