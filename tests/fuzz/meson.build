# NAME: [the sources that fuzz_NAME.c needs besides the daemon's]
# seeds_NAME.py makes its first inputs.
fuzz_targets = {
	'audio_fmt': ['decoding.c'],
	'dls': [],
	'ff8_tables': [],
	'loop_tags': [],
	'recording': ['decoding.c'],
	'segment': ['scoring.c'],
	'smf': ['scoring.c'],
	'xmi': ['scoring.c'],
	'settings': [],
}

foreach name, sources : fuzz_targets
	# Without libFuzzer a target is still compiled, so that it cannot rot.
	build_target(
		'fuzz_' + name,
		['fuzz_@0@.c'.format(name), sources],
		target_type: get_option('fuzz') ? 'executable' : 'static_library',
		link_args: '-fsanitize=fuzzer',
		dependencies: daemon_core,
	)
endforeach

build_target(
	'fuzz_script',
	'fuzz_script.c',
	target_type: get_option('fuzz') ? 'executable' : 'static_library',
	link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=text_read_file'],
	dependencies: ffsndctl_core,
)

build_target(
	'fuzz_trace',
	'fuzz_trace.c',
	target_type: get_option('fuzz') ? 'executable' : 'static_library',
	link_args: '-fsanitize=fuzzer',
	dependencies: ffsndctl_core,
)

build_target(
	'fuzz_dispatch',
	'fuzz_dispatch.c',
	target_type: get_option('fuzz') ? 'executable' : 'static_library',
	link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=path_find,--wrap=trace_file_create'],
	dependencies: daemon_core,
)

build_target(
	'fuzz_library',
	'fuzz_library.c',
	target_type: get_option('fuzz') ? 'executable' : 'static_library',
	link_args: '-fsanitize=fuzzer',
	link_with: libffsnd_objects,
	include_directories: top_include,
	dependencies: msgpack,
)
