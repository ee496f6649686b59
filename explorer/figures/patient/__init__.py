"""The views of one patient under one or more models."""
