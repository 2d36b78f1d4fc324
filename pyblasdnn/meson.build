subdir('_backends/native/simd')
subdir('_backends/onednn')

# Each compiled module, with what it needs beyond the system libraries.
modules = {
  'cython_api': [],
  '_runtime/gate': [],
  '_runtime/scratch': [],
  '_runtime/team': [openmp],
  '_runtime/tracing': [],
  '_backends/blas': [],
  '_backends/native/kernels': [simd],
  '_backends/native/blocking': [],
  '_backends/native/scalars': [],
  '_backends/onednn/matmul': [],
  '_backends/onednn/moves': [],
  '_backends/onednn/sum': [],
  '_ops/doorway': [],
}
foreach name : [
  'addition', 'batch', 'chooser', 'copying', 'joining', 'layout', 'linear', 'native_routes', 'passes',
  'product', 'reduction', 'rows', 'schedule', 'staging', 'thresholds',
]
  modules += {'_plan' / name: []}
endforeach
foreach name : [
  'additions', 'arrays', 'copies', 'joins', 'layers', 'options', 'packed', 'products', 'reductions',
]
  modules += {'_ops' / name: [numpy]}
endforeach
foreach name : ['door', 'matmul_loop', 'numpy_moves', 'numpy_products', 'numpy_sums', 'scipy_blas']
  modules += {'_dropins' / name: [numpy]}
endforeach

fs = import('fs')
foreach path, needs : modules
  py.extension_module(
    fs.name(path),
    path + '.pyx',
    # Unfused complex arithmetic keeps a @ a.T exactly symmetric.
    c_args: ['-ffp-contract=off'],
    dependencies: needs + system_libraries,
    include_directories: project_root,
    install: true,
    subdir: 'pyblasdnn' / fs.parent(path),
  )
  py.install_sources(path + '.pyi', subdir: 'pyblasdnn', preserve_path: true)
endforeach

py.install_sources(
  '__init__.py',
  '__main__.py',
  '_backends/__init__.py',
  '_backends/native/__init__.py',
  '_backends/onednn/__init__.py',
  '_backends/onednn/library.pyi',
  '_config.py',
  '_dropins/__init__.py',
  '_dropins/patching.py',
  '_dropins/runner.py',
  '_layouts.py',
  '_memory.py',
  '_ops/__init__.py',
  '_ops/blocked.py',
  '_pickling.py',
  '_plan/__init__.py',
  '_runtime/__init__.py',
  '_runtime/openmp_loader.py',
  'blas.py',
  'blas.pyi',
  'cython_api.pxd',
  'nn.py',
  'numpy.py',
  'numpy.pyi',
  'py.typed',
  subdir: 'pyblasdnn',
  preserve_path: true,
)
install_subdir(
  '_bench',
  install_dir: py.get_install_dir() / 'pyblasdnn',
  exclude_directories: '__pycache__',
  install_tag: 'python-runtime',
)
