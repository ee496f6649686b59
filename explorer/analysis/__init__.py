"""Validating, comparing and building models on cohorts."""
