# Each page is made from PAGE.scd.
man_pages = [
	'ffsndd.1',
	'libffsnd.3',
	'ffsndctl.1',
	'ffsnd.conf.5',
]

scdoc = find_program('scdoc', required: false, native: true)
if not scdoc.found()
	warning('scdoc is missing, so the man pages will not be installed')
	subdir_done()
endif

foreach page : man_pages
	custom_target(
		input: page + '.scd',
		output: page,
		command: scdoc,
		feed: true,
		capture: true,
		install: true,
		install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
	)
endforeach
