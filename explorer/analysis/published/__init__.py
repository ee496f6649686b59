"""A model from the table in its paper: the pasted text, what its rows mean, and the model file."""
