onednn_source = get_option('onednn')
is_windows = host_machine.system() == 'windows'
has_wheels = host_machine.cpu_family() == 'x86_64' and host_machine.system() in ['linux', 'windows']
if onednn_source == 'auto' and has_wheels
  onednn_source = 'bundled'
endif
# There we give oneDNN a count of threads of its own, which would hold for its other users too.
assert(not is_windows or onednn_source in ['bundled', 'none'], 'on Windows, oneDNN must be bundled')

onednn = dependency('', required: false)
if onednn_source == 'bundled'
  locate = [py, meson.project_source_root() / 'tools/onednn_wheel.py']
  runtime = is_windows ? 'vcomp' : 'gomp'
  onednn_dir = py.get_install_dir() / 'pyblasdnn/_backends/onednn'
  foreach name : ['LICENSE', 'THIRD-PARTY-PROGRAMS']
    custom_target(
      output: name,
      command: [locate, f'onednn-cpu-@runtime@', name, '@OUTPUT@'],
      install: true,
      install_dir: onednn_dir,
      install_tag: 'runtime',
    )
  endforeach
  # Under its usual name, the loader would take any other copy that the process has loaded.
  if is_windows
    private_name = 'pyblasdnn_dnnl.dll'
    copy = [locate, 'onednn-cpu-vcomp', 'dnnl.dll', '@OUTPUT@']
  else
    private_name = 'libpyblasdnn_dnnl.so'
    copy = [
      find_program('patchelf'), '--set-soname', private_name, '--output', '@OUTPUT@',
      run_command(locate, 'onednn-cpu-gomp', 'libdnnl.so.3', check: true).stdout().strip(),
    ]
  endif
  custom_target(
    output: private_name,
    command: copy,
    install: true,
    install_dir: onednn_dir,
    install_tag: 'runtime',
  )
  header = run_command(locate, f'onednn-devel-cpu-@runtime@', 'dnnl.h', check: true).stdout().strip()
  onednn = declare_dependency(
    compile_args: ['-I' + header.split('/include/')[0] / 'include', f'-DONEDNN_PATH="./@private_name@"'],
  )
elif onednn_source != 'none'
  installed = dependency(
    'dnnl', method: 'cmake', modules: 'DNNL::dnnl', version: '>=3.2', required: onednn_source == 'system',
  )
  if installed.found()
    # The path is for dlopen: in a prefix that was named, or else wherever the loader looks.
    location = host_machine.system() == 'darwin' ? 'libdnnl.3.dylib' : 'libdnnl.so.3'
    foreach prefix : get_option('cmake_prefix_path') + [py.get_variable('prefix')]
      if fs.exists(prefix / 'lib' / location)
        location = prefix / 'lib' / location
        break
      endif
    endforeach
    onednn = declare_dependency(
      dependencies: installed.partial_dependency(compile_args: true, includes: true),
      compile_args: f'-DONEDNN_PATH="@location@"',
    )
  endif
endif

# Only `library` touches oneDNN, so a build without it swaps that one module.
py.extension_module(
  'library',
  onednn.found() ? 'library.pyx' : 'absent.pyx',
  cython_args: ['--module-name', 'pyblasdnn._backends.onednn.library'],
  dependencies: [onednn, system_libraries],
  include_directories: project_root,
  install: true,
  subdir: 'pyblasdnn/_backends/onednn',
)
