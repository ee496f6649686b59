"""Making models from a cohort: the three routes, their checks, recalibration and editing."""
