"""Time series in any file or container, as numbers with a time and a trajectory for each row."""
