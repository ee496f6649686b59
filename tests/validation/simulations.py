"""How often the verdicts are right. A longer run: python -m tests.validation.simulations"""

from dataclasses import replace

import numpy as np
import pandas as pd

import explorer
from explorer.cohorts.examples.simulate import simulate
from tests.validation.helpers import cohort_of, draw, report_on, row


def with_noise(seed, patients=300):
    """A cohort, and a model of its true score and ten random columns, fitted on it."""
    random = np.random.default_rng(seed)
    data = draw(random, patients)
    noise = {f"noise{at}": random.normal(size=patients) for at in range(10)}
    cohort = cohort_of(data["time"], data["event"], known=np.log(-np.log1p(-data["true"])), **noise)
    return cohort, explorer.fit_cox(cohort, ["known", *noise]).to_model(name="noisy")


def noise_wins(cohorts):
    """The share of cohorts in which the data "can tell" that the noisy model ranks better."""
    wins = []
    for seed in range(cohorts):
        cohort, noisy = with_noise(seed)
        [verdict] = (
            explorer.validate(cohort, [explorer.Column("known"), noisy], resamples=0).verdicts().ranking
        )
        wins.append(verdict.finding == "can tell" and verdict.ahead.model is not None)
    return np.mean(wins)


def bias_from_gaps(cohorts, missing):
    """The mean change in Pittsburgh's c when half of `bilobar` is deleted at random, and its error."""
    changes = []
    for seed in range(cohorts):
        whole = explorer.Cohort(pd.DataFrame(simulate("liver_simulated", 2000, seed=seed)))
        lost = np.random.default_rng([seed, 1]).random(2000) < 0.5
        gappy = replace(whole, data=whole.data.assign(bilobar=whole.data["bilobar"].astype(float).mask(lost)))
        before, after = (
            row(explorer.validate(each, "pittsburgh", missing=missing), "pittsburgh", "harrell_c").estimate
            for each in (whole, gappy)
        )
        changes.append(after - before)
    return np.mean(changes), np.std(changes, ddof=1) / np.sqrt(cohorts)


def calibration_verdicts(cohorts, resamples, patients=400):
    """For the true model, and one whose hazards are 40% too high: how often each finding is made."""
    found = []
    for seed in range(cohorts):
        data = draw(np.random.default_rng(seed), patients)
        risks = {"true": data["true"], "high": 1 - (1 - data["true"]) ** 1.4}
        verdicts = report_on(
            data["time"], data["event"], 5, resamples=resamples, seed=seed, **risks
        ).verdicts()
        (true, high), [pair] = verdicts.risks, verdicts.calibration
        found.append(
            {
                "true is faulted": bool(true.faults),
                "high is too high": "too high" in high.faults,
                "true is better": pair.finding == "can tell" and pair.ahead.name == "true",
                "high is better": pair.finding == "can tell" and pair.ahead.name == "high",
                "P is 1": pair.difference.p > 0.999,
            }
        )
    return pd.DataFrame(found).mean()


def faults_found(cohorts, patients=400, resamples=0, rarity=1, binary=False):
    """For the true model and three spoiled ones, the share of cohorts in which each is given that verdict."""
    found = []
    for seed in range(cohorts):
        random = np.random.default_rng([seed, patients])
        index = np.log(0.1 / rarity) + 0.9 * random.normal(size=patients)
        end, lost = random.exponential(np.exp(-index)), random.exponential(8, patients)
        outcomes = {"time": np.minimum(end, lost), "event": 1 * (end <= lost)}
        stretched = index.mean() + 1.5 * (index - index.mean())
        indices = {"true": index, "high": index + np.log(1.4), "low": index - np.log(1.4), "wide": stretched}
        risks = {name: -np.expm1(-5 * np.exp(own)).clip(-1 + 1e-9) for name, own in indices.items()}
        cohort = explorer.Cohort(pd.DataFrame(({"event": 1 * (end <= 5)} if binary else outcomes) | risks))
        models = [explorer.Column(name, "risk") for name in risks]
        report = explorer.validate(cohort, models, None if binary else 5, resamples=resamples, seed=seed)
        true, high, low, wide = (each.faults for each in report.verdicts().risks)
        found.append(
            {
                "true is faulted": bool(true),
                "high is too high": "too high" in high,
                "low is too low": "too low" in low,
                "wide is too extreme": "too extreme" in wide,
            }
        )
    return pd.DataFrame(found).mean()


if __name__ == "__main__":
    print("Noise wins:", noise_wins(200))
    for missing in ("exclude", "settled"):
        print(f"Bias in c, and its error, with missing={missing!r}:", bias_from_gaps(100, missing))
    print(calibration_verdicts(200, resamples=200).to_string())
    for options in ({}, {"patients": 100}, {"rarity": 20}, {"binary": True}):
        print(options, faults_found(1000, **options).to_dict())
