"""A sample's values in each imputation."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from explorer.scoring.inputs import Floats
from explorer.stats.followup import Flags, Integers


class Imputed(NamedTuple):
    """The last axis of every array is over the sample's patients."""

    codes: Mapping[str, Floats]
    """Imputations by patients, for the codes that may differ among imputations."""
    gaps: Mapping[str, Flags]
    """For each of the cohort's columns that the codes rest on, who has an imputed value."""
    stratum: Integers | None = None
    """Imputations by patients."""

    @classmethod
    def of(cls, each: Sequence[Mapping[str, Floats]], gaps: Mapping[str, Flags]) -> "Imputed":
        """From the codes of each imputation."""
        return cls({name: np.array([codes[name] for codes in each]) for name in each[0]}, gaps)

    @property
    def m(self) -> int:
        return len(next(iter(self.codes.values())))

    def take(self, patients: Flags | Integers) -> "Imputed | None":
        """None if none of them has an imputed value."""
        gaps = {name: own[patients] for name, own in self.gaps.items() if own[patients].any()}
        if not gaps:
            return None
        codes = {name: own[:, patients] for name, own in self.codes.items()}
        return Imputed(codes, gaps, None if self.stratum is None else self.stratum[:, patients])

    @property
    def first_codes(self) -> dict[str, Floats]:
        """Those of the first imputation. A patient who lacks one in any imputation lacks it here."""
        return {name: np.where(np.isnan(own).any(axis=0), np.nan, own[0]) for name, own in self.codes.items()}
