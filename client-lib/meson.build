# What runs on Windows too; see compat/dsound.
libffsnd_portable_sources = files(
	'../common/fault.c',
	'../protocol/choices.c',
	'../protocol/wire.c',
	'base/buffer.c',
	'base/call.c',
	'base/envelope.c',
	'base/events.c',
	'base/names.c',
	'base/value.c',
	'peek/id_table.c',
	'peek/notes.c',
	'peek/plays.c',
	'peek/sounds.c',
	'restore/buses.c',
	'restore/contents.c',
	'restore/fields.c',
	'restore/journal.c',
	'restore/loops.c',
	'restore/objects.c',
	'restore/ramps.c',
	'restore/replay.c',
	'restore/restore_state.c',
	'restore/rules.c',
	'restore/table.c',
	'restore/tracks.c',
	'restore/voices.c',
	'src/answers.c',
	'src/autostart.c',
	'src/calls_ff8.c',
	'src/calls_mix.c',
	'src/calls_music.c',
	'src/calls_peek.c',
	'src/calls_session.c',
	'src/calls_sounds.c',
	'src/calls_voices.c',
	'src/connection.c',
	'src/moves.c',
	'src/request.c',
	'src/sharing.c',
	'src/sizes.c',
	'src/streams.c',
	'src/submit.c',
	'src/uploads.c',
)

libffsnd_sources = libffsnd_portable_sources + files(
	'../common/clock.c',
	'base/system.c',
	'base/transport.c',
)

libffsnd_objects = static_library(
	'ffsnd_objects',
	libffsnd_sources,
	include_directories: top_include,
	dependencies: msgpack.partial_dependency(compile_args: true, includes: true),
	gnu_symbol_visibility: 'hidden',
	pic: true,
	c_args: [
		'-DFFSND_DAEMON_PATH="@0@"'.format(get_option('prefix') / get_option('bindir') / 'ffsndd'),
		'-fno-lto', # objcopy, below, cannot see into such objects
		'-fno-tree-slp-vectorize', # reading two fields just written as one stalls the processor
	],
)

libffsnd_shared = shared_library(
	'ffsnd',
	link_whole: libffsnd_objects,
	version: meson.project_version(),
	install: true,
)

# An archive's hidden symbols would still clash with a game's own. So the objects become one, in
# which all but ffsnd_* can be local.
libffsnd_joined = custom_target(
	input: libffsnd_objects,
	output: 'joined.o',
	command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
libffsnd_static = static_library(
	'ffsnd',
	custom_target(
		input: libffsnd_joined,
		output: 'ffsnd.o',
		command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
	),
	install: true,
)

libffsnd = declare_dependency(
	link_with: libffsnd_shared,
	include_directories: include_directories('.'),
)

install_headers('ffsnd.h')
import('pkgconfig').generate(
	libffsnd_shared,
	description: 'Play sound through the ffsnd game-audio daemon',
)

subdir('examples')
