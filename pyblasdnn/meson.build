subdir('_backends/native/simd')
subdir('_backends/onednn')

# The compiled modules of each folder.
modules = {
  '_backends': ['blas'],
  '_backends/native': ['blocking', 'kernels', 'scalars'],
  '_backends/onednn': ['matmul', 'moves', 'sum'],
  '_dropins/attempts': ['moves', 'products', 'scipy_blas', 'sums'],
  '_dropins/hooks': ['matmul_loop'],
  '_dropins': ['wrapper'],
  '_engine': ['geometry', 'tuning'],
  '_engine/layer': ['functions', 'linear'],
  '_engine/move': ['copy', 'join'],
  '_engine/product': ['chooser', 'mixed_shapes', 'multiply', 'native_routes', 'schedule', 'staging'],
  '_engine/reduce': ['any_axes', 'one_axis'],
  '_engine/sum': ['weighted'],
  '_ops': [
    'array_sums', 'arrays', 'axis_sums', 'concat_split', 'layers', 'linear_layer', 'nogil_calls', 'options',
    'products', 'transpose_fill',
  ],
  '_runtime': ['library_guard', 'scratch', 'team', 'tracing'],
  '.': ['cython_api'],
}
extras = {
  '_backends/native/kernels': [simd],
  '_runtime/team': [openmp],
}

foreach folder, names : modules
  foreach name : names
    py.extension_module(
      name,
      folder / name + '.pyx',
      dependencies: [numpy, system_libraries, extras.get(folder / name, [])],
      include_directories: project_root,
      install: true,
      subdir: folder == '.' ? 'pyblasdnn' : 'pyblasdnn' / folder,
    )
  endforeach
endforeach

py.install_sources(
  [
    '__init__.py', '__main__.py', '_backends/__init__.py', '_backends/native/__init__.py',
    '_backends/native/kernels.pyi', '_backends/onednn/__init__.py', '_backends/onednn/library.pyi',
    '_backends/onednn/matmul.pyi', '_config.py', '_dropins/__init__.py', '_dropins/attempts/__init__.py',
    '_dropins/attempts/moves.pyi', '_dropins/attempts/products.pyi', '_dropins/attempts/scipy_blas.pyi',
    '_dropins/attempts/sums.pyi', '_dropins/hooks/__init__.py', '_dropins/hooks/matmul_loop.pyi',
    '_dropins/patching.py', '_dropins/wrapper.pyi', '_engine/__init__.py', '_engine/layer/__init__.py',
    '_engine/move/__init__.py', '_engine/product/__init__.py', '_engine/reduce/__init__.py',
    '_engine/sum/__init__.py', '_engine/tuning.pyi', '_ops/__init__.py', '_ops/array_sums.pyi', '_ops/arrays.pyi',
    '_ops/axis_sums.pyi', '_ops/blocked/__init__.py', '_ops/blocked/calls.py', '_ops/blocked/layouts.py',
    '_ops/blocked/memory.py', '_ops/concat_split.pyi', '_ops/layers.pyi', '_ops/linear_layer.pyi',
    '_ops/options.pyi', '_ops/pickling.py', '_ops/products.pyi', '_ops/transpose_fill.pyi',
    '_runtime/__init__.py', '_runtime/openmp_loader.py', '_runtime/team.pyi', '_runtime/tracing.pyi', 'blas.py',
    'blas.pyi', 'cython_api.pxd', 'nn.py', 'numpy.py', 'numpy.pyi', 'py.typed',
  ],
  subdir: 'pyblasdnn',
  preserve_path: true,
)
install_subdir(
  '_cli',
  install_dir: py.get_install_dir() / 'pyblasdnn',
  exclude_directories: ['__pycache__', 'bench/__pycache__', 'startup/__pycache__'],
  install_tag: 'python-runtime',
)
