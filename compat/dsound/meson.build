# dsound.dll, cross-compiled by mingw together with libffsnd's own sources. A meson build has one
# host compiler, so the commands are spelt out.
dsound_sources = libffsnd_portable_sources + files(
	'../../client-lib/windows/extras.c',
	'../../client-lib/windows/system.c',
	'../../client-lib/windows/transport.c',
	'../../common/eax_environments.c',
	'../common/log.c',
	'buffer3d_methods.c',
	'buffer_methods.c',
	'client.c',
	'direct_sound.c',
	'eax.c',
	'effects.c',
	'exports.c',
	'listener_methods.c',
	'notifications.c',
	'notify_methods.c',
	'playback.c',
	'property_methods.c',
	'samples.c',
	'scene.c',
	'sound_buffer.c',
	'wave_format.c',
)

# `./dev lint` reads this file too. msgpack-c's packer is all in its headers.
dsound_flags = configure_file(
	input: 'flags.in',
	output: 'flags',
	configuration: {
		'root': meson.project_source_root(),
		'version': meson.project_version(),
		'msgpack': msgpack.get_variable(pkgconfig: 'includedir', default_value: '/usr/include'),
		'warnings': ' '.join(warning_flags),
	},
)

dsound_compilers = {}
foreach folder, cpu : {'win32': 'i686', 'win64': 'x86_64'}
	dsound_compilers += {folder: find_program(cpu + '-w64-mingw32-gcc', required: get_option('dsound'))}
endforeach

if dsound_compilers['win32'].found() and dsound_compilers['win64'].found()
	foreach folder, compiler : dsound_compilers
		dsound_objects = generator(
			compiler,
			output: '@PLAINNAME@.o',
			depfile: '@PLAINNAME@.d',
			arguments: [
				'@' + meson.current_build_dir() / 'flags',
				# Games lower the x87's precision, and align their stacks to only four bytes.
				'-msse2', '-mfpmath=sse', '-mstackrealign',
				get_option('werror') ? '-Werror' : '-Wno-error',
				'-O2', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
			],
		).process(dsound_sources)
		dsound_target = {
			'input': [files('dsound.def'), dsound_objects],
			'output': 'dsound.dll',
			'command': [
				[compiler, '-shared', '-static', '-s', '@INPUT@', '-o', '@OUTPUT@'],
				['-Wl,--enable-stdcall-fixup,--no-insert-timestamp'],
				['-lole32', '-luuid', '-lstrmiids', '-ldmoguids'],
			],
			'install': true,
			'install_dir': compat_folder / 'dsound' / folder,
			'install_mode': 'rw-r--r--',
		}
		subdir(folder) # a target's file goes in the folder that declares it
	endforeach
endif
