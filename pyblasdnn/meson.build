subdir('_backends/native/simd')
subdir('_backends/onednn')

# The compiled modules of each folder.
modules = {
  '_backends': ['blas'],
  '_backends/native': ['blocking', 'kernels'],
  '_backends/onednn': ['matmul', 'moves', 'sum'],
  '_dropins/attempts': [
    'common', 'contractions', 'copies', 'elementwise', 'joins', 'linalg', 'products', 'scipy_blas', 'sums',
    'team_loops',
  ],
  '_dropins/hooks': ['allocator', 'blas_pools', 'c_functions', 'loops', 'numpy_loops', 'ufuncs'],
  '_dropins': ['interceptor', 'wrapper'],
  '_engine': ['geometry', 'tuning'],
  '_engine/layer': ['functions', 'linear'],
  '_engine/move': ['copy', 'join'],
  '_engine/product': [
    'chooser', 'contraction', 'masked_routes', 'mixed_shapes', 'multiply', 'native_routes', 'schedule',
    'shortcut', 'staging',
  ],
  '_engine/reduce': ['any_axes', 'one_axis'],
  '_engine/sum': ['axpy', 'weighted'],
  '_ops': [
    'array_sums', 'arrays', 'axis_sums', 'concat_split', 'gemm_gemv', 'layers', 'linear_layer', 'nogil_calls',
    'options', 'transpose_fill',
  ],
  '_runtime': ['buffers', 'chores', 'library_guard', 'resources', 'scratch', 'team', 'tracing'],
  '.': ['cython_api'],
}
extras = {
  '_backends/native/kernels': [simd],
  '_runtime/team': [openmp, declare_dependency(sources: '_runtime/pool.c')],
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
    '_dropins/attempts/contractions.pyi', '_dropins/attempts/copies.pyi', '_dropins/attempts/einsum_labels.py',
    '_dropins/attempts/elementwise.pyi', '_dropins/attempts/joins.pyi', '_dropins/attempts/linalg.pyi',
    '_dropins/attempts/products.pyi', '_dropins/attempts/scipy_blas.pyi', '_dropins/attempts/sums.pyi',
    '_dropins/attempts/ufunc_names.py', '_dropins/declined.py', '_dropins/hooks/__init__.py',
    '_dropins/hooks/allocator.pyi', '_dropins/hooks/blas_pools.pyi', '_dropins/hooks/c_functions.pyi',
    '_dropins/hooks/catching.py', '_dropins/hooks/late_imports.py', '_dropins/hooks/loops.pyi',
    '_dropins/hooks/ufuncs.pyi', '_dropins/hooks/versions.py', '_dropins/interceptor.pyi',
    '_dropins/namespace.py', '_dropins/parts.py', '_dropins/patching.py', '_dropins/registry.py',
    '_dropins/wrapper.pyi', '_engine/__init__.py', '_engine/layer/__init__.py', '_engine/move/__init__.py',
    '_engine/product/__init__.py', '_engine/reduce/__init__.py', '_engine/sum/__init__.py', '_engine/tuning.pyi',
    '_engine/tuning_tables.py', '_ops/__init__.py', '_ops/array_sums.pyi', '_ops/arrays.pyi',
    '_ops/axis_sums.pyi', '_ops/blocked/__init__.py', '_ops/blocked/calls.py', '_ops/blocked/layouts.py',
    '_ops/blocked/memory.py', '_ops/concat_split.pyi', '_ops/gemm_gemv.pyi', '_ops/layers.pyi',
    '_ops/linear_layer.pyi', '_ops/options.pyi', '_ops/overlap.py', '_ops/pickling.py', '_ops/transpose_fill.pyi',
    '_public.py', '_runtime/__init__.py', '_runtime/buffers.pyi', '_runtime/team.pyi', '_runtime/tracing.pyi',
    'blas.py', 'blas.pyi', 'cython_api.pxd', 'nn.py', 'numpy.py', 'numpy.pyi', 'py.typed',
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
