"""Each numbered statement and example of both publications, checked by computation."""
