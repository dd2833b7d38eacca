# Without libopenmpt everything but tracker music is still built.
openmpt = dependency('libopenmpt', version: '>=0.5', required: get_option('tracker'))
if openmpt.found()
	shared_library(
		'tracker',
		'openmpt.c',
		name_prefix: '',
		gnu_symbol_visibility: 'hidden',
		dependencies: [openmpt, libm],
		include_directories: [daemon_include, top_include],
		install: true,
		install_dir: plugin_folder,
	)
endif
