libffsnd_sources = files(
	'version.c',
)

libffsnd_libraries = both_libraries(
	'ffsnd',
	libffsnd_sources,
	include_directories: top_include,
	dependencies: msgpack.partial_dependency(compile_args: true, includes: true),
	gnu_symbol_visibility: 'hidden',
	version: meson.project_version(),
	install: true,
)
libffsnd = declare_dependency(
	link_with: libffsnd_libraries.get_shared_lib(),
	include_directories: include_directories('.'),
)

install_headers('ffsnd.h')
import('pkgconfig').generate(
	libffsnd_libraries,
	description: 'Play sound through the ffsnd game-audio daemon',
)

subdir('ffsndctl')
subdir('examples')
