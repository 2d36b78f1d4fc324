project('pyblasdnn-examples', 'c', 'cython', default_options: ['buildtype=release'])

py = import('python').find_installation(pure: false)

# Cython finds pyblasdnn's .pxd files on sys.path, and there is nothing to link. OpenMP is for the prange.
py.extension_module('als', 'als.pyx', dependencies: dependency('openmp', required: false), install: true)
py.extension_module('kalman', 'kalman.pyx', install: true)
py.extension_module('lasso', 'lasso.pyx', install: true)
