"""What theory predicts of IRAS: exactly for infinite data, and by random matrices for samples."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
