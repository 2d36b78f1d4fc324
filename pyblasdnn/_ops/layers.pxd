"""The check of real inputs that all the layers share."""

from numpy cimport ndarray

cdef ndarray real_input(value, name)
