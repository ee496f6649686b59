"""Results as plotly figures and HTML, shared by dashboards and reports."""
