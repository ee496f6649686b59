"""A large cohort's results are big, so those that are replaced must go without a garbage collection."""

import gc
import weakref

import explorer
from explorer.widgets import Compare


def test_replaced_results_are_freed_at_once():
    page = Compare(explorer.load_example("lund_simulated"), ["sin", "sam"], horizon=10)
    page.resamples = 0
    page.jobs.wait()
    gc.disable()
    try:
        page.horizon = 5
        replaced = [weakref.ref(page.report), weakref.ref(page.report._scored._predictors[0][0])]
        page.cohort = explorer.load_example("helsinki_simulated")
        page.jobs.wait()
        assert [each() for each in replaced] == [None, None]
    finally:
        gc.enable()
        page.close()
