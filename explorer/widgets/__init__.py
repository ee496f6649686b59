"""State, controls and dashboards: the only importer of ipywidgets."""
