"""Functions that exist only to be a study's job."""
