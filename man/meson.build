scdoc = find_program('scdoc', required: false, native: true)
if not scdoc.found()
	warning('scdoc is missing, so the man pages will not be installed')
	subdir_done()
endif

man_sources = {}
foreach page : ['ffsndd.1', 'ffsndctl.1', 'libffsnd.3', 'ffsnd.conf.5', 'ffsnd-trace.5']
	man_sources += {page: page + '.scd'}
endforeach

# The protocol's reference is written from the table of methods, by a program that has to run here.
if meson.can_run_host_binaries()
	man_sources += {
		'ffsnd-protocol.7': custom_target(
			input: 'ffsnd-protocol.7.scd.in',
			output: 'ffsnd-protocol.7.scd',
			command: executable('reference', 'reference.c', dependencies: protocol_schema),
			feed: true,
			capture: true,
		),
	}
endif

foreach page, source : man_sources
	custom_target(
		input: source,
		output: page,
		command: scdoc,
		feed: true,
		capture: true,
		install: true,
		install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
	)
endforeach
