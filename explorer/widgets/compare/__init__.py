"""The compare dashboard."""
