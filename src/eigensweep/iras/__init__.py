"""IRAS (Teichner, Meir and Margaliot): the algorithm on samples and its Gaussian theory."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
