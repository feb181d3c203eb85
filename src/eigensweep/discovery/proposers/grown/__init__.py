"""Terms that are grown from functions of sums, differences and distances of the variables."""
