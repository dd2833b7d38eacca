# Other sound APIs on libffsnd. Each folder lists its sources, and the libraries are declared here
# so that they are built side by side, as `ffsndctl launch` expects. They install off the loader's
# path, so that only a game that is launched gets them.
compat_folder = get_option('prefix') / get_option('libdir') / 'ffsnd/compat'

# libffsnd is linked in and hidden, so that a drop-in also loads in a container that lacks it.
compat_common = declare_dependency(
	link_with: static_library(
		'compat',
		'common/log.c',
		'common/session.c',
		include_directories: [top_include, '../client-lib'],
		link_with: libffsnd_static,
		gnu_symbol_visibility: 'hidden',
	),
	# Games unload a library without closing its device, while the session's thread still runs.
	link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
	include_directories: [top_include, '../client-lib'],
	dependencies: [libm, threads],
)

# OpenAL
subdir('openal')
shared_library(
	'openal',
	openal_sources,
	soversion: '1',
	c_args: openal_args,
	# alGetProcAddress() and our own calls must not find another OpenAL in the process.
	link_args: '-Wl,-Bsymbolic',
	dependencies: [compat_common, openal_headers],
	gnu_symbol_visibility: 'hidden',
	install: true,
	install_dir: compat_folder,
)

# SDL_mixer

# DirectSound
