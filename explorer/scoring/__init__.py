"""The model-file format, and scoring patients with it: numpy inside, pandas at the edge."""
