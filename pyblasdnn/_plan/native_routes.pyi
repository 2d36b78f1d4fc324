# Only C functions, which other compiled modules cimport.
