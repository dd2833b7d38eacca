# The table alone, which ffsndctl also uses.
protocol_schema = declare_dependency(
	link_with: static_library(
		'schema',
		'choices.c',
		'events.c',
		'ff8_methods.c',
		'mix_methods.c',
		'music_methods.c',
		'schema.c',
		'session_methods.c',
		'sound_methods.c',
		'voice_methods.c',
		dependencies: common,
	),
	dependencies: common,
)

protocol = declare_dependency(
	link_with: static_library(
		'protocol',
		'args.c',
		'describe.c',
		'pack.c',
		'params.c',
		'wire.c',
		dependencies: [protocol_schema, msgpack, libm],
	),
	dependencies: [protocol_schema, msgpack, libm],
)
