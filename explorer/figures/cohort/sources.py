"""What the picker says beside the upload, before a download, and around a question."""

from markupsafe import Markup

from explorer.cohorts.cohort import Cohort
from explorer.cohorts.examples.catalog import find_example
from explorer.cohorts.examples.downloads import download_size
from explorer.figures.blocks import Block
from explorer.figures.html import heading, template
from explorer.scoring.diseases import disease_ids, load_disease


def own_file(is_public: bool) -> Markup:
    """Where an uploaded file goes, and the blank templates."""
    return template("cohort/own_file", is_public=is_public, diseases=list(map(load_disease, disease_ids())))


def download_offer(example_id: str) -> Markup:
    """The offer to fetch an example that is not shipped."""
    example = find_example(example_id)
    stand_in = find_example(example.stand_in) if example.stand_in else None
    megabytes = download_size(example.id) / 1e6
    return template("cohort/download_offer", example=example, stand_in=stand_in, megabytes=megabytes)


def back_to(uploaded: Cohort) -> Markup:
    """The way back to the user's own patients from an example."""
    return template("cohort/back", cohort=uploaded)


def question(controls: list[Block]) -> list[Block]:
    """One column's question by itself. Its answer takes effect at once."""
    return [heading("One question before this column is used"), *controls, template("cohort/not_now")]
