# For Cython code: see cython_api.pxd.
