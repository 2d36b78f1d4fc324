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

assert(host_machine.endian() == 'little', 'only little-endian CPUs are supported')

cc = meson.get_compiler('c')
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
if get_option('invariants')
  add_project_arguments('-DCHECKS_INVARIANTS=1', language: ['c', 'cpp'])
endif

numpy = declare_dependency(
  compile_args: '-I' + run_command(
    py, '-c', 'import numpy; print(numpy.get_include())', check: true,
  ).stdout().strip(),
)
system_libraries = [dependency('threads'), dependency('dl'), cc.find_library('m', required: false)]

py.install_sources('_pyblasdnn_startup.py')
subdir('pyblasdnn')
