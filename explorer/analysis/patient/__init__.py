"""One patient under one or more models."""
