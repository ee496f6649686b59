"""The steps and controls of the form in `figures.cohort.confirm`."""
