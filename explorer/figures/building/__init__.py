"""The views of a model being built."""
