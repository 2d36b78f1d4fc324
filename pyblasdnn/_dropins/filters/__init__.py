"""The filters, morphology and warps of scipy.ndimage, and the filters of scipy.signal."""
