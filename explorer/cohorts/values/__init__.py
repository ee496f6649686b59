"""What one cell or one column name says."""
