"""Statistics on plain arrays. Knows nothing of models or files."""
