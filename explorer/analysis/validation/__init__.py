"""Judging models on a cohort. `report.py` is the way in."""
