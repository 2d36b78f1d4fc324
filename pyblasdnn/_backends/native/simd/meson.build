simd_levels = {'baseline': ['-DVECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']
  simd_levels += {
    'avx2': avx2 + ['-DVECTOR_BYTES=32'],
    'avx512': avx2 + ['-DVECTOR_BYTES=64']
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
  '-fno-tree-loop-distribute-patterns',
)

simd_units = {
  'product_float': [['product.c'], ['-DREAL=float', '-DREAL_BYTES=4']],
  'product_double': [['product.c'], ['-DREAL=double', '-DREAL_BYTES=8']],
  'product_pairs': [['product.c'], ['-DREAL=float', '-DREAL_BYTES=4', '-DPAIRS']],
  'streams': [['add.c', 'convert.c', 'layers.c', 'move.c'], []],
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
      override_options: ['optimization=' + (get_option('optimization') == '1' ? '1' : '3')],
    )
  endforeach
endforeach

simd = declare_dependency(
  sources: files('levels.c'),
  link_with: simd_libraries,
  compile_args: get_option('emulate_avx512') ? ['-DEMULATE_AVX512'] : [],
)
