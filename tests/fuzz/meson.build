# NAME: what fuzz_NAME.c needs, where that is not just the daemon. `wrap` lists the functions that
# it replaces. seeds_NAME.py makes its first inputs.
fuzz_targets = {
	'audio_fmt': {'sources': 'decoding.c'},
	'dispatch': {'sources': 'serving.c', 'wrap': ['path_find', 'recorder_open', 'trace_file_create']},
	'dls': {},
	'ff8_tables': {},
	'library': {
		'subject': declare_dependency(
			link_with: libffsnd_objects,
			include_directories: top_include,
			dependencies: msgpack,
		),
	},
	'hd': {},
	'loop_tags': {},
	'mus': {'sources': 'scoring.c'},
	'opl_bank': {},
	'recording': {'sources': 'decoding.c'},
	'script': {'subject': ffsndctl_core, 'wrap': ['text_read_file']},
	'segment': {'sources': 'scoring.c'},
	'settings': {},
	'sharing': {'sources': 'serving.c', 'wrap': ['path_find', 'recorder_open', 'trace_file_create']},
	'smf': {'sources': 'scoring.c'},
	'sq': {'sources': 'scoring.c'},
	'trace': {'subject': ffsndctl_core},
	'vgm': {'subject': vgm},
	'xmi': {'sources': 'scoring.c'},
}

foreach name, needs : fuzz_targets
	link_args = ['-fsanitize=fuzzer']
	foreach function : needs.get('wrap', [])
		link_args += '-Wl,--wrap=' + function
	endforeach
	# Without libFuzzer a target is still compiled, so that it cannot rot.
	build_target(
		'fuzz_' + name,
		['fuzz_@0@.c'.format(name), needs.get('sources', [])],
		target_type: get_option('fuzz') ? 'executable' : 'static_library',
		link_args: link_args,
		dependencies: needs.get('subject', daemon_core),
	)
endforeach
