"""Results outside the pages: as plotly figures, as HTML in a notebook, and as brief text."""
