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
openal = dependency('openal', include_type: 'system', required: get_option('openal'))
if openal.found()
	shared_library(
		'openal',
		openal_sources,
		soversion: '1',
		c_args: openal_args,
		# alGetProcAddress() and our own calls must not find another OpenAL in the process.
		link_args: '-Wl,-Bsymbolic',
		dependencies: [
			compat_common,
			openal.partial_dependency(compile_args: true),
			cc.find_library('dl', required: false),
		],
		gnu_symbol_visibility: 'hidden',
		install: true,
		install_dir: compat_folder,
	)
endif

# SDL_mixer
subdir('sdl_mixer')
foreach name, packages : {
	'SDL2_mixer-2.0': ['SDL2_mixer', 'sdl2', '>=2.6.0'],
	'SDL_mixer-1.2': ['SDL_mixer', 'sdl', '>=1.2.12'],
}
	# Only the real library's header is used.
	real = dependency(packages[0], version: packages[2], required: get_option('sdl_mixer'))
	if real.found()
		shared_library(
			name,
			sdl_mixer_sources,
			c_args: '-DSDL_DISABLE_IMMINTRIN_H', # it takes most of the time to compile
			dependencies: [
				compat_common,
				real.partial_dependency(compile_args: true, includes: true).as_system(),
				dependency(packages[1], include_type: 'system'),
			],
			gnu_symbol_visibility: 'hidden',
			link_args: '-Wl,-Bsymbolic-functions',
			soversion: 0,
			install: true,
			install_dir: compat_folder,
		)
	endif
endforeach

# DirectSound
subdir('dsound')
