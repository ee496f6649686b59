"""Models fitted with other libraries, carried over into a model file."""
