simd_levels = {'baseline': ['-DVECTOR_BYTES=16', '-DREGISTERS=16']}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']
  simd_levels += {
    'avx2': avx2 + ['-DVECTOR_BYTES=32', '-DREGISTERS=16'],
    'avx512': avx2 + ['-DVECTOR_BYTES=64', '-DREGISTERS=32']
      + (get_option('emulate_avx512') ? ['-Wno-psabi'] : avx512),
  }
endif

# Every multiply-add is fused alike, which keeps a @ a.T exactly symmetric.
simd_args = ['-ffp-contract=fast', '-fopenmp-simd', '-fno-math-errno'] + cc.get_supported_arguments(
  '-fexpensive-optimizations',  # without which GCC fuses nothing at -O1
  '--param=avoid-fma-max-bits=0',
  '-mno-avx256-split-unaligned-load',
  '-mno-avx256-split-unaligned-store',
  '-fno-unswitch-loops',
  '-Wno-pass-failed',  # Clang's, for a loop that it unrolls and does not vectorise
  '-fno-tree-loop-distribute-patterns',
)

by_precision = ['product.c', 'product_complex.c', 'add_complex.c', 'layer_functions.c']
simd_units = {
  'float': [by_precision, ['-DREAL=float', '-DREAL_BYTES=4']],
  'double': [by_precision, ['-DREAL=double', '-DREAL_BYTES=8']],
  'pairs': [['product.c'], ['-DREAL=float', '-DREAL_BYTES=4', '-DPAIRS']],
  'bits16': [['product_integer.c'], ['-DBITS=16']],
  'bits32': [['product_integer.c'], ['-DBITS=32']],
  'bits64': [['product_integer.c'], ['-DBITS=64']],
  'any': [
    [
      'add.c', 'convert.c', 'epilogue.c', 'factor.c', 'move.c', 'pick.c', 'product_bool.c', 'product_loops.c',
      'reduce.c',
    ],
    [],
  ],
}

simd_libraries = []
foreach level, level_args : simd_levels
  foreach unit, parts : simd_units
    simd_libraries += static_library(
      unit + '_' + level,
      parts[0],
      c_args: simd_args + level_args + parts[1] + ['-DLEVEL=' + level],
      include_directories: project_root,
      gnu_symbol_visibility: 'hidden',
      override_options: ['optimization=' + (get_option('optimization') in ['0', '1'] ? '1' : '3')],
    )
  endforeach
endforeach

simd = declare_dependency(
  sources: files('levels.c'),
  link_with: simd_libraries,
  compile_args: get_option('emulate_avx512') ? ['-DEMULATE_AVX512'] : [],
)
