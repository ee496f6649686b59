"""The example cohorts."""
