"""The build dashboard."""
