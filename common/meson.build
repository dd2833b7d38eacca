common = declare_dependency(
	link_with: static_library(
		'common',
		'clock.c',
		'eax_environments.c',
		'fault.c',
		'nearest.c',
		include_directories: top_include,
	),
	include_directories: top_include,
)
