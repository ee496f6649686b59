"""From a table of cells to a cohort."""
