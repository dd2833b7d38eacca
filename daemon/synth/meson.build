# Without FluidSynth everything but sequenced music is still built.
fluidsynth = dependency('fluidsynth', version: '>=2.2', required: get_option('synth'))
if fluidsynth.found()
	shared_library(
		'synth',
		'fluid.c',
		'note.c',
		'settings.c',
		name_prefix: '',
		gnu_symbol_visibility: 'hidden',
		dependencies: [fluidsynth, libm, threads],
		include_directories: [daemon_include, top_include],
		install: true,
		install_dir: plugin_folder,
	)
endif
