"""The methods side by side on systems whose laws are known, and what the adversary is for."""
