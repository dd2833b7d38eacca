openal_headers = [
	dependency('openal', include_type: 'system').partial_dependency(compile_args: true),
	cc.find_library('dl', required: false),
]
openal_args = [
	'-DAL_ALEXT_PROTOTYPES',
	'-DAL_API=__attribute__((visibility("default")))',
	'-DALC_API=AL_API',
]
openal_sources = files(
	'buffer.c',
	'connection.c',
	'context.c',
	'device.c',
	'effects.c',
	'entry_points.c',
	'enums.c',
	'formats.c',
	'listener.c',
	'lookup.c',
	'names.c',
	'playback.c',
	'properties.c',
	'queue.c',
	'reverb.c',
	'source.c',
	'state.c',
	'unsupported.c',
	'voice.c',
)
