"""Seven lessons, a module each. Every figure in their answers is computed when the lesson opens."""
