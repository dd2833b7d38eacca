# Each folder adds to these. tests/check_includes.py says which folder may include which.
daemon_sources = []
daemon_libraries = []
daemon_dependencies = [common, libm, threads]
daemon_include = include_directories('.')
plugin_folder = get_option('prefix') / get_option('libdir') / 'ffsnd'
# For each module that the daemon loads.
plugin_options = {
	'name_prefix': '',
	'gnu_symbol_visibility': 'hidden',
	'include_directories': [daemon_include, top_include],
	'install': true,
	'install_dir': plugin_folder,
}

subdir('base')
subdir('dsp')
subdir('mixer')
subdir('output')
subdir('formats')
subdir('opl')
subdir('synth')
subdir('tracker')
subdir('chip')
subdir('music')
subdir('sounds')
subdir('ff8')
subdir('settings')
subdir('server')
subdir('process')

# A command passes through a dozen small files, and a block of a voice through several more.
inline_across_files = []
if cc.get_id() == 'gcc' and get_option('optimization') != '0' and get_option('b_sanitize') == 'none'
	inline_across_files = ['-flto=auto']
endif

# All of the daemon but main(), for tests to link as well.
daemon_core = declare_dependency(
	link_with: static_library(
		'ffsndd',
		daemon_sources,
		c_args: inline_across_files,
		link_with: daemon_libraries,
		dependencies: daemon_dependencies,
		include_directories: daemon_include,
	),
	# Lazy binding would run the dynamic linker on the audio thread.
	link_args: [inline_across_files, '-Wl,-z,now'],
	dependencies: daemon_dependencies,
	include_directories: daemon_include,
)

ffsndd = executable('ffsndd', 'main.c', dependencies: daemon_core, install: true)
