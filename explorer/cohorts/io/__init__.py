"""From bytes to a table of uninterpreted cells, and from a table to a file."""
