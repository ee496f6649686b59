"""The widgets of `explorer.widgets`, which can stand anywhere in a notebook."""
