# Without libopenmpt everything but tracker music is still built.
openmpt = dependency('libopenmpt', version: '>=0.5', required: get_option('tracker'))
if openmpt.found()
	shared_library(
		'tracker',
		'openmpt.c',
		dependencies: [openmpt, libm],
		kwargs: plugin_options,
	)
endif
