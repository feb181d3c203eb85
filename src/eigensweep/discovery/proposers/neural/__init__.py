"""g as a neural network. Only `descent` needs JAX: a trained network runs on NumPy."""
