"""A drawn cohort, written in one of the layouts that real files have.

`python -m tests.recognition.layouts 2000` prints how often the reader asks.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

import explorer
from explorer import InputError
from explorer.cohorts.values.questions import Question

NAMES = {
    "id": ["Patient ID", "id", "record", "Nr", "Kennung"],
    "time": ["Follow-up", "OS", "survival", "last_follow_up", "Beobachtung", "t1"],
    "death_time": ["to death", "death", "Time to death", "bis Tod", "t2"],
    "start": ["Date of surgery", "diagnosis_date", "Start", "OP-Datum"],
    "end": ["Date last seen", "last_follow_up_date", "End date", "Zuletzt gesehen"],
    "death_date": ["Date of death", "death_date", "DOD", "Sterbedatum"],
    "status": ["Status", "vital_status", "Dead", "Outcome", "Zustand"],
    "recurrence": ["Recurrence", "relapse", "Rezidiv"],
    "recurrence_time": ["Time to recurrence", "to relapse", "bis Rezidiv"],
    "recurrence_date": ["Date of recurrence", "relapse_date", "Rezidivdatum"],
}
"""For each column, names that are usual, then names that the reader cannot know."""
USUAL = {"id": 2, "time": 4, "death_time": 3, "start": 3, "end": 3, "status": 4}
CODINGS = [
    ("Alive", "Dead"),
    (0, 1),
    ("0:LIVING", "1:DECEASED"),
    ("alive", "deceased"),
    (1, 2),
    ("NED", "DOD"),
]
DAYS = {"days": 1, "months": 365.25 / 12, "years": 365.25}


@dataclass
class Layout:
    data: bytes
    death: pd.DataFrame
    recurrence: pd.DataFrame
    """The right `time` and `event` for each endpoint."""
    marker: np.ndarray
    main: dict
    """The keywords of someone who names the follow-up and the status, and overlooks the rest."""
    rest: dict


def draw(seed, usual_names=False):
    rng = np.random.default_rng(seed)
    size = int(rng.choice([15, 40, 150]))

    def pick(options):
        return options[rng.integers(len(options))]

    names = {role: pick(each[: USUAL.get(role, 2)] if usual_names else each) for role, each in NAMES.items()}
    days = rng.integers(40, 4000, size)
    died = rng.permutation(np.arange(size) < size * rng.uniform(0.2, 0.7))
    recurred = rng.permutation(np.arange(size) < size * rng.uniform(0.2, 0.5))
    recurrence_days = np.ceil(days * rng.uniform(0.1, 0.9, size))
    start = pd.Timestamp("2001-01-01") + pd.to_timedelta(rng.integers(0, 3000, size), "D")
    unit, blank = pick(list(DAYS)), pick(["", "NA", "--"])
    style = pick(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"])
    is_dated, is_split = rng.random(2) < 0.5
    suffix = pick([f" ({unit})", f"_{unit}", f" ({unit})", ""])
    table = {}

    placeholders = pd.to_datetime(["1900-01-01", "2099-12-31"]).strftime(style) if is_dated else ["0", "-1"]
    stand_in = pick([blank, blank, *placeholders])

    def write(role, date_role, values, filled):
        name = names[date_role] if is_dated else names[role] + suffix
        if is_dated:
            texts = (start + pd.to_timedelta(values, "D")).strftime(style)
        else:
            texts = [f"{value / DAYS[unit]:.4f}".rstrip("0").rstrip(".") for value in values]
        table[name] = np.where(filled, texts, blank if role == "time" else stand_in)
        return name

    last_contact, is_seen, rest = days, np.ones(size, bool), {}
    if is_split:
        rest["event_time"] = write("death_time", "death_date", days, died)
        last_contact = np.where(died, np.ceil(days * rng.uniform(0.3, 0.95, size)), days)
        is_seen = ~died | (rng.random(size) < pick([0, 0.3, 1]))
    time = write("time", "end", last_contact, is_seen)
    if is_dated:
        table[names["start"]] = start.strftime(style)
    censored, dead = pick(CODINGS)
    table[names["status"]] = [dead if each else censored for each in died]
    main = {
        "time": (names["start"], time) if is_dated else time,
        "event": names["status"],
        "event_values": [dead],
    }
    if not is_dated:
        main["time_unit"] = unit
    if rng.random() < 0.4:
        rest["ignore"] = [write("recurrence_time", "recurrence_date", recurrence_days, recurred)]
        if rng.random() < 0.6:
            table[names["recurrence"]] = np.where(recurred, "yes", "no")

    marker = rng.normal(27, 4, size).round(1)
    if rng.random() < 0.4:
        marker[rng.choice(size, 2, replace=False)] = np.nan
    table["Marker"] = np.nan_to_num(marker, nan=pick([99, 999, 9999, -99, -1]))
    frame = pd.DataFrame(table).sample(frac=1, axis=1, random_state=seed)
    place = pick([0, 0, rng.integers(len(table))])
    frame.insert(place, names["id"], pick([np.arange(size) + 1, [f"A-{at:03}" for at in range(size)]]))
    if rng.random() < 0.3:
        frame = frame.loc[frame.index.repeat(rng.integers(1, 4, size))]
        rest["repeats"] = "first"
        if rng.random() < 0.7:
            frame["Treatment"] = rng.choice(["surgery", "radiation", "drug"], len(frame))
    return Layout(
        frame.to_csv(index=False, sep=pick([",", ";", "\t"])).encode(),
        pd.DataFrame({"time": days / 365.25, "event": died}),
        pd.DataFrame({"time": np.where(recurred, recurrence_days, last_contact) / 365.25, "event": recurred}),
        marker,
        main,
        rest,
    )


def holds(cohort, truth):
    data = cohort.data
    if len(data) != len(truth):
        return False
    return np.allclose(data["time"], truth["time"], atol=0.001) and np.array_equal(
        data["event"], truth["event"]
    )


def result(layout, **keywords):
    """One of "right", "asks", "no outcome" (the page then asks for the columns) and "wrong"."""
    try:
        cohort = explorer.read_cohort(layout.data, **keywords)
    except InputError as error:
        return "asks" if isinstance(error, Question) else "wrong"
    if not cohort.has_outcomes:
        return "no outcome"
    is_recurrence = cohort.endpoint != "overall survival" and holds(cohort, layout.recurrence)
    if not (is_recurrence or holds(cohort, layout.death)):
        return "wrong"
    if "Marker" in cohort.unclear:
        return "right"
    return "right" if np.allclose(cohort.data["Marker"], layout.marker, equal_nan=True) else "wrong"


def tally(seeds):
    """The seeds that end in each way, for each way of reading."""
    ways = {
        "usual names, no keywords": lambda seed: result(draw(seed, usual_names=True)),
        "any names, no keywords": lambda seed: result(draw(seed)),
        "any names, time and status given": lambda seed: result(each := draw(seed), **each.main),
        "any names, everything given": lambda seed: result(each := draw(seed), **each.main, **each.rest),
    }
    return {way: {seed: read(seed) for seed in seeds} for way, read in ways.items()}


if __name__ == "__main__":
    for way, results in tally(range(int(sys.argv[1]))).items():
        wrong = [seed for seed, each in results.items() if each == "wrong"]
        print(way, dict(Counter(results.values())), wrong[:20])
