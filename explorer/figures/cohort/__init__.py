"""The views with which a cohort is chosen, read and restricted."""
