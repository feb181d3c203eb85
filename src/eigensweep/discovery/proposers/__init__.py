"""The sources of candidate laws."""
