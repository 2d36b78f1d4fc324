project(
  'pyblasdnn',
  'c',
  'cpp',
  'cython',
  version: '0.3.0',
  meson_version: '>=1.10',
  default_options: [
    'buildtype=release',
    'optimization=2',
    'b_ndebug=if-release',
    'c_std=gnu11',
    'cpp_std=gnu++20',
  ],
)

cc = meson.get_compiler('c')
assert(host_machine.endian() == 'little', 'only little-endian CPUs are supported')
# The kernels use GCC's vectors. On Windows, GCC itself does not align them on the stack.
compilers = host_machine.system() == 'windows' ? ['clang'] : ['clang', 'gcc']
assert(cc.get_id() in compilers, 'this needs ' + ' or '.join(compilers) + ': see docs/building.md')

py = import('python').find_installation(pure: false)
project_root = include_directories('.')

add_project_arguments(
  '-I', meson.project_source_root(),
  '-Xcdivision=True',
  '-Xcpow=True',
  '-Xauto_pickle=False',
  '-Xfreethreading_compatible=True',
  language: 'cython',
)
add_project_arguments('-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION', language: 'c')
add_project_arguments('-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION', language: 'c')
# Where the CPU can fuse a multiply and an add, a compiler would change the bits that we imitate.
add_project_arguments('-ffp-contract=off', language: 'c')
if cc.get_id() == 'clang'
  # Clang would compute both sides of a branch, and so raise flags that NumPy takes for errors.
  add_project_arguments('-ffp-exception-behavior=maytrap', language: 'c')
  add_project_arguments('-Wno-unused-function', language: 'c')  # Cython's
endif
if get_option('invariants')
  add_project_arguments('-DCHECKS_INVARIANTS=1', language: ['c', 'cpp'])
endif

# NumPy's headers differ from system to system, so a cross file names those of its target.
numpy_headers = meson.get_external_property(
  'numpy-include-dir',
  run_command(py, '-c', 'import numpy; print(numpy.get_include())', check: true).stdout().strip(),
)
numpy = declare_dependency(compile_args: '-I' + numpy_headers)
py.install_sources('_pyblasdnn_startup.py')
subdir('pyblasdnn')
