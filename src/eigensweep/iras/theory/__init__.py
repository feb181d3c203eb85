"""What theory predicts of IRAS: exactly for infinite data, and by random matrices for samples."""
