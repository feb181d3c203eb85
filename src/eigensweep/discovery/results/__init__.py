"""Laws and discoveries, in words and as datasets."""
