"""The disease pages."""
