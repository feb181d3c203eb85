"""Long sequences whose fitness is a product over sites."""
