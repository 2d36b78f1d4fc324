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
  '_dropins/hooks': ['allocator', 'blas_pools', 'calls', 'loops', 'numpy_loops'],
  '_dropins': ['interceptor', 'wrapper'],
  '_engine': ['geometry', 'lines', 'tuning'],
  '_engine/layer': ['functions', 'linear'],
  '_engine/move': ['copy', 'join'],
  '_engine/product': [
    'chooser', 'contraction', 'masked_routes', 'mixed_shapes', 'multiply', 'native_routes', 'schedule',
    'shortcut', 'staging',
  ],
  '_engine/reduce': ['any_axes', 'in_order', 'one_axis'],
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
  '_runtime/team': [declare_dependency(sources: '_runtime/pool.c')],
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

shared_module(
  'vcomp_pyblasdnn',
  '_runtime/thread_limit.c',
  name_prefix: '',
  name_suffix: 'so',
  dependencies: system_libraries,
  install: true,
  install_dir: py.get_install_dir() / 'pyblasdnn/_runtime',
  install_tag: 'runtime',
)

# Everything but the compiled modules' sources.
sources = run_command(py, '-I', files('../tools/installed_files.py'), check: true).stdout().split()
py.install_sources(sources, subdir: 'pyblasdnn', preserve_path: true)
