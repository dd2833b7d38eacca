# Without libadplug everything but FM music is still built. Its licence, the LGPL, is met by linking
# it dynamically.
adplug = dependency('adplug', version: '>=2.3', required: get_option('opl'))
if adplug.found()
	shared_library(
		'opl',
		'ail.c',
		'chip.c',
		'dmx.c',
		'module.c',
		dependencies: [adplug, libm],
		kwargs: plugin_options,
	)
endif
