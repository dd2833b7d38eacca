# Without FluidSynth everything but sequenced music is still built.
fluidsynth = dependency('fluidsynth', version: '>=2.2', required: get_option('synth'))
if fluidsynth.found()
	shared_library(
		'synth',
		'fluid.c',
		'note.c',
		'settings.c',
		dependencies: [fluidsynth, libm, threads],
		kwargs: plugin_options,
	)
endif
