onednn_source = get_option('onednn')
if onednn_source == 'auto' and host_machine.system() == 'linux' and host_machine.cpu_family() == 'x86_64'
  onednn_source = 'bundled'
endif

onednn = dependency('', required: false)
onednn_rpath = []
if onednn_source == 'bundled'
  locate = [py, meson.project_source_root() / 'tools/onednn_wheel.py']
  onednn_dir = py.get_install_dir() / 'pyblasdnn/_backends/onednn'
  foreach name : ['LICENSE', 'THIRD-PARTY-PROGRAMS']
    custom_target(
      output: name,
      command: ['cp', run_command(locate, 'onednn-cpu-gomp', name, check: true).stdout().strip(), '@OUTPUT@'],
      install: true,
      install_dir: onednn_dir,
      install_tag: 'runtime',
    )
  endforeach
  # Under its usual name, the loader would take any other copy that the process has loaded.
  private_name = 'libpyblasdnn_dnnl.so'
  bundled = custom_target(
    output: private_name,
    command: [
      find_program('patchelf'), '--set-soname', private_name, '--output', '@OUTPUT@',
      run_command(locate, 'onednn-cpu-gomp', 'libdnnl.so.3', check: true).stdout().strip(),
    ],
    install: true,
    install_dir: onednn_dir,
    install_tag: 'runtime',
  )
  header = run_command(locate, 'onednn-devel-cpu-gomp', 'dnnl.h', check: true).stdout().strip()
  onednn = declare_dependency(
    compile_args: '-I' + header.split('/include/')[0] / 'include',
    link_with: bundled,
    link_args: '-Wl,-rpath,$ORIGIN',
  )
elif onednn_source != 'none'
  onednn = dependency(
    'dnnl', method: 'cmake', modules: 'DNNL::dnnl', version: '>=3.2', required: onednn_source == 'system',
  )
  foreach prefix : onednn.found() ? get_option('cmake_prefix_path') + [py.get_variable('prefix')] : []
    onednn_rpath += prefix / 'lib'
  endforeach
endif

# Only `library` touches oneDNN, so a build without it swaps that one module.
py.extension_module(
  'library',
  onednn.found() ? 'library.pyx' : 'absent.pyx',
  cython_args: ['--module-name', 'pyblasdnn._backends.onednn.library'],
  dependencies: [onednn, openmp, system_libraries],
  include_directories: project_root,
  install: true,
  install_rpath: ':'.join(onednn_rpath),
  subdir: 'pyblasdnn/_backends/onednn',
)
