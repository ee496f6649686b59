"""What the reader asks when a file is ambiguous."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from explorer.errors import InputError


class Answer(NamedTuple):
    """A ready answer: its wording on a button, and the keywords of `read_cohort` that give it."""

    label: str
    keywords: Mapping[str, Any]


class Question(InputError):
    """The file is ambiguous. A page shows `ask` with its `answers`, or beside the control for `keyword`."""

    def __init__(self, ask: str, keyword: str, example: str, answers: Sequence[Answer] = ()) -> None:
        super().__init__(ask, keyword, example, answers)
        self.ask, self.keyword, self.example, self.answers = ask, keyword, example, tuple(answers)

    def __str__(self) -> str:
        return f"{self.ask} Pass {self.keyword}={self.example}."
