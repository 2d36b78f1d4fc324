# Each header here has its source in posix/ and in windows/. Every module links what it uses of them.
if host_machine.system() == 'windows'
  system_sources = files('windows/clocks.c', 'windows/libraries.c', 'windows/memory.c', 'windows/threads.c')
  # Whole, or else the linker would be content with the compiler's copies.
  system_needs = [declare_dependency(link_whole: static_library('their_libm', 'windows/libm.c'))]
else
  system_sources = files('posix/clocks.c', 'posix/libraries.c', 'posix/memory.c', 'posix/symbols.c', 'posix/threads.c')
  system_needs = [dependency('threads'), dependency('dl'), cc.find_library('m', required: false)]
endif

system_libraries = declare_dependency(
  link_with: static_library(
    'system_layer',
    system_sources,
    c_args: '-D_GNU_SOURCE',
    include_directories: project_root,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: system_needs,
)
