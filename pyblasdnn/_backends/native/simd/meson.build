simd_levels = {'baseline': ['-DVECTOR_BYTES=16', '-DREGISTERS=16']}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']
  flags = {
    'avx2': avx2 + ['-DVECTOR_BYTES=32', '-DREGISTERS=16'],
    'avx512': avx2 + ['-DVECTOR_BYTES=64', '-DREGISTERS=32']
      + (get_option('emulate_avx512') ? ['-Wno-psabi'] : avx512),
  }
  foreach level : get_option('levels')
    simd_levels += {level: flags[level]}
  endforeach
endif

# Every multiply-add is fused alike, which keeps a @ a.T exactly symmetric.
simd_args = ['-ffp-contract=fast', '-fopenmp-simd', '-ftree-vectorize', '-fno-math-errno'] + cc.get_supported_arguments(
  '-fexpensive-optimizations',  # without which GCC fuses nothing at -O1
  '-fvect-cost-model=dynamic',
  '--param=avoid-fma-max-bits=0',
  '-mno-avx256-split-unaligned-load',
  '-mno-avx256-split-unaligned-store',
  '-fno-unswitch-loops',
  '-Wno-pass-failed',  # Clang's, for a loop that it unrolls and does not vectorise
  '-fno-tree-loop-distribute-patterns',
)

# What is compiled at each level: a file, and the macros of each of its forms.
precisions = {'float': ['REAL float', 'REAL_BYTES 4'], 'double': ['REAL double', 'REAL_BYTES 8']}
forms = {
  'product': precisions + {'pairs': precisions['float'] + 'PAIRS'},
  'product_complex': precisions,
  'product_integer': {'16': ['BITS 16'], '32': ['BITS 32'], '64': ['BITS 64']},
  'add_complex': precisions,
  'layer_functions': precisions,
}
units = files(
  'add.c', 'convert.c', 'epilogue.c', 'factor.c', 'move.c', 'pick.c', 'product_bool.c', 'product_itemwise.c', 'reduce.c',
)
foreach name, named_macros : forms
  foreach form, macros : named_macros
    units += configure_file(
      input: 'form.c.in',
      output: f'@name@_@form@.c',
      configuration: {'macros': '\n#define '.join(macros), 'name': name},
    )
  endforeach
endforeach

simd_libraries = []
level_flags = get_option('emulate_avx512') ? ['-DEMULATE_AVX512'] : []
foreach level, level_args : simd_levels
  level_flags += '-DHAS_' + level.to_upper()
  # On x86 the baseline serves only CPUs without AVX2, and would be the slowest level to optimise fully.
  # At -O1, GCC 12.2 vectorises a loop that is meant to be unrolled, and reads a row too far.
  is_quick = get_option('optimization') in ['0', '1']
  is_spare = level == 'baseline' and simd_levels.has_key('avx2')
  full = is_spare ? '2' : '3'
  optimization = ['optimization=' + (is_quick ? '1' : full)]
  simd_libraries += static_library(
    'exact_' + level,
    ['exact/exact.c', 'exact/items.c'],
    c_args: simd_args + level_args + ['-DLEVEL=' + level, '-ffp-contract=off', '-fno-trapping-math'],
    include_directories: project_root,
    gnu_symbol_visibility: 'hidden',
    override_options: optimization,
  )
  simd_libraries += static_library(
    level,
    units,
    c_args: simd_args + level_args + ['-DLEVEL=' + level] + (is_quick ? ['-fno-tree-vectorize'] : []),
    c_pch: 'pch/system_headers.h',  # reading the intrinsics takes longer than compiling most files
    include_directories: project_root,
    gnu_symbol_visibility: 'hidden',
    override_options: optimization,
  )
endforeach

simd = declare_dependency(
  sources: files('levels.c'),
  link_with: simd_libraries,
  compile_args: level_flags,
)
