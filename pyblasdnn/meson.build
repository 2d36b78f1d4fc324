fs = import('fs')

subdir('_system')
subdir('_backends/native')
subdir('_backends/onednn')

find = [py, '-I', files('../tools/find_files.py')]

# The forms of each Cython binding, which its module includes.
foreach module : ['cython_api', 'cython_blas', 'cython_lapack']
  configure_file(
    input: ['../tools/generate_bindings.py', '../tools/bindings_table.py'],
    output: module + '.forms.pxi',
    command: [py, '-B', '@INPUT0@', module],
    capture: true,
  )
endforeach

# A small call from Cython takes nanoseconds. Unless its checks are inlined and its structs stay in registers, copying
# those structs stalls the CPU for longer than BLAS computes.
binding_args = ['-DCYTHON_INLINE=inline __attribute__((always_inline))', '-fno-tree-slp-vectorize']
binding_args += cc.get_supported_arguments('--param=sra-max-scalarization-size-Ospeed=256')

limits_suffix = host_machine.system() == 'windows' ? 'dll' : 'so'
extras = {
  '_backends/native/kernels.pyx': [vector_kernels],
  '_runtime/team.pyx': [
    declare_dependency(
      sources: '_runtime/pool.c', compile_args: f'-DLIMITS_LIBRARY="vcomp_pyblasdnn.@limits_suffix@"',
    ),
  ],
}
foreach source : run_command(find, '*.pyx', check: true).stdout().split()
  if fs.stem(source) not in ['library', 'absent']  # of which oneDNN's folder has built one
    py.extension_module(
      fs.stem(source),
      source,
      c_args: source.contains('cython') ? binding_args : [],
      cython_args: ['-I', meson.current_build_dir()],
      dependencies: [numpy, system_libraries, extras.get(source, [])],
      include_directories: project_root,
      link_language: 'c',
      build_subdir: 'built' / fs.parent(source),  # so that modules may share a name
      install: true,
      subdir: fs.parent('pyblasdnn' / source),
    )
  endif
endforeach

shared_module(
  'vcomp_pyblasdnn',
  '_runtime/thread_limit.c',
  name_prefix: '',
  name_suffix: limits_suffix,
  include_directories: project_root,
  dependencies: system_libraries,
  install: true,
  install_dir: py.get_install_dir() / 'pyblasdnn/_runtime',
  install_tag: 'runtime',
)

# Everything but the compiled modules' sources.
sources = run_command(find, '*.py', '*.pyi', 'py.typed', 'cython_*.pxd', check: true).stdout().split()
py.install_sources(sources, subdir: 'pyblasdnn', preserve_path: true)
