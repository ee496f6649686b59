"""A cohort in a random real-world layout is read as that cohort, or asked about. Never as another."""

from collections import Counter

from tests.recognition.layouts import tally


def test_the_result_is_that_cohort_or_a_question(record_property):
    results = tally(range(80))
    for way, by_seed in results.items():
        record_property(way, dict(Counter(by_seed.values())))
        assert [seed for seed, result in by_seed.items() if result == "wrong"] == [], way
    assert set(results["any names, everything given"].values()) == {"right"}
    # A reader that always asked would pass the rest.
    assert Counter(results["usual names, no keywords"].values())["right"] >= 12
