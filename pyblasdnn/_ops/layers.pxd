from numpy cimport ndarray

cdef ndarray real_input(value, name)
