"""The Build page. `state` holds all that the user chose, and each file in `routes` is one method."""
