# The list of kernels. The file a/b.cpp defines install_a_b, which enters its kernels in the table.
kernel_files = {
  # These may fuse a multiply and an add. All of them are fused alike, so a @ a.T is symmetric.
  'fused': [
    'add/complex',
    'add/real',
    'convert/casts',
    'layer/epilogue',
    'layer/functions',
    'linalg/factor',
    'move/copies',
    'move/select',
    'product/boolean',
    'product/complex',
    'product/float32',
    'product/float64',
    'product/integer',
    'product/itemwise',
    'product/pairs',
    'reduce/extremes',
    'reduce/sums',
  ],
  # These give SciPy's or NumPy's bits, so they round after every operation.
  'exact': [
    'distances/densities',
    'distances/metrics',
    'filters/recurrences',
    'filters/stencils',
    'filters/warps',
    'indexing/gathers',
    'indexing/masks',
    'indexing/polylines',
    'order/comparisons',
    'order/special_values',
    'random/draws',
    'scan/accumulations',
    'sparse/products',
  ],
  # The same, and long chains of arithmetic, which GCC interleaves only if it is asked to.
  'interleaved': ['elementary/functions'],
}
rounding_args = {
  'fused': ['-ffp-contract=fast'],
  'exact': ['-ffp-contract=off', '-fno-trapping-math'],
}
rounding_args += {
  'interleaved': rounding_args['exact'] + meson.get_compiler('cpp').get_supported_arguments(
    '-fschedule-insns', '-fsched-pressure',
  ),
}

configure_file(
  input: meson.project_source_root() / 'tools/elementary_tables.py',
  output: 'elementary_tables.hpp',
  command: [py, '-I', '@INPUT@'],
  capture: true,
)

baseline_registers = host_machine.cpu_family() == 'aarch64' ? 32 : 16
levels = {'baseline': {'vector_bytes': 16, 'registers': baseline_registers, 'args': []}}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']
  if get_option('emulate_avx512')
    avx512 = []
  endif
  x86_levels = {
    'avx2': {'vector_bytes': 32, 'registers': 16, 'args': avx2},
    'avx512': {'vector_bytes': 64, 'registers': 32, 'args': avx2 + avx512},
  }
  foreach name : get_option('levels')
    levels += {name: x86_levels[name]}
  endforeach
endif

# The kernels use nothing of the C++ library at run time, so they are linked as C.
kernel_args = ['-fno-exceptions', '-fno-rtti', '-fopenmp-simd', '-ftree-vectorize']
kernel_args += meson.get_compiler('cpp').get_supported_arguments(
  '-fno-math-errno',
  '-fexpensive-optimizations',  # without which GCC fuses nothing at -O1
  '-fvect-cost-model=dynamic',
  '--param=avoid-fma-max-bits=0',
  '-mno-avx256-split-unaligned-load',
  '-mno-avx256-split-unaligned-store',
  '-fno-unswitch-loops',
  '-fno-tree-loop-distribute-patterns',
  '-Wno-pass-failed',  # Clang's, for a loop that it unrolls and does not vectorise
  '-Wno-bitwise-instead-of-logical',  # Clang's, for conditions that are joined without a branch
  '-Wno-psabi',  # no vector is passed from one file to another
  '-Wno-ignored-attributes',  # of an intrinsic's type, as a template's argument
)

declarations = []
calls = []
foreach file : kernel_files['fused'] + kernel_files['exact'] + kernel_files['interleaved']
  declarations += 'void install_@0@(Kernels &table);'.format(file.underscorify())
  calls += 'install_@0@(table);'.format(file.underscorify())
endforeach

is_quick_build = get_option('optimization') in ['0', '1']
kernel_libraries = []
dispatch_sources = files('levels.cpp')
dispatch_args = ['-fno-exceptions']
if get_option('emulate_avx512')
  dispatch_args += '-DEMULATE_AVX512'
endif

foreach name, level : levels
  optimization = '3'
  if is_quick_build
    optimization = '1'
  elif name == 'baseline' and levels.has_key('avx2')
    # It serves only CPUs without AVX2, and would be the slowest level to optimise fully.
    optimization = '2'
  endif

  foreach rounding, stems : kernel_files
    args = kernel_args + rounding_args[rounding] + level['args'] + [
      '-DLEVEL=' + name,
      '-DVECTOR_BYTES=@0@'.format(level['vector_bytes']),
      '-DREGISTERS=@0@'.format(level['registers']),
    ]
    if is_quick_build and rounding == 'fused'
      # At -O1, GCC 12.2 vectorises a loop that is meant to be unrolled, and reads a row too far.
      args += '-fno-tree-vectorize'
    endif
    sources = []
    foreach stem : stems
      sources += files(stem + '.cpp')
    endforeach
    kernel_libraries += static_library(
      f'@name@_@rounding@',
      sources,
      cpp_args: args,
      cpp_pch: 'simd/pch/system_headers.hpp',
      include_directories: project_root,
      gnu_symbol_visibility: 'hidden',
      override_options: ['optimization=' + optimization],
    )
  endforeach

  dispatch_args += '-DHAS_' + name.to_upper()
  dispatch_sources += configure_file(
    input: 'install.cpp.in',
    output: f'install_@name@.cpp',
    configuration: {
      'level': name,
      'vector_bytes': level['vector_bytes'],
      'declarations': '\n'.join(declarations),
      'calls': '\n    '.join(calls),
    },
  )
endforeach

vector_kernels = declare_dependency(
  link_with: static_library(
    'dispatch',
    dispatch_sources,
    cpp_args: dispatch_args,
    link_with: kernel_libraries,
    include_directories: project_root,
    gnu_symbol_visibility: 'hidden',
  ),
)
