"""What the figures of the mutation transition share."""

MODEL_TITLES = {
    "point_mutation": "point mutations",
    "appending": "appending a letter",
    "insertion_deletion": "insertion and deletion",
}
