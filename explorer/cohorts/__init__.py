"""Groups of patients: read from a file, taken from the examples, or simulated."""
