"""numpy.fft and scipy.fft: their own code, on groups of lines."""
