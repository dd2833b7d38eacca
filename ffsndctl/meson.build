ffsndctl_dependencies = [libffsnd, protocol, dependency('jansson'), dependency('ncursesw')]

# All of ffsndctl but main(), for the fuzzer to link as well.
ffsndctl_core = declare_dependency(
	link_with: static_library(
		'ffsndctl',
		'call.c',
		'command.c',
		'complete.c',
		'doctor.c',
		'doctor_pipewire.c',
		'doctor_service.c',
		'doctor_status.c',
		'help.c',
		'interrupt.c',
		'json.c',
		'monitor.c',
		'performance.c',
		'play.c',
		'progress.c',
		'render.c',
		'replay.c',
		'replay_params.c',
		'request.c',
		'result.c',
		'run.c',
		'script.c',
		'session.c',
		'speaker_test.c',
		'status.c',
		'studio.c',
		'terminal.c',
		'text.c',
		'timeline.c',
		'tool.c',
		'top.c',
		'top_screen.c',
		'trace.c',
		'trace_dump.c',
		'trace_replay.c',
		'value.c',
		'words.c',
		dependencies: ffsndctl_dependencies,
	),
	dependencies: ffsndctl_dependencies,
)

executable(
	'ffsndctl',
	'main.c',
	dependencies: ffsndctl_core,
	install: true,
	# Under /usr/local or a home folder, the loader may not know where libffsnd is.
	install_rpath: get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir'),
)

install_data(
	'completions/ffsndctl.bash',
	rename: 'ffsndctl',
	install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data(
	'completions/_ffsndctl',
	install_dir: get_option('datadir') / 'zsh' / (
		get_option('prefix') == '/usr' ? 'vendor-completions' : 'site-functions'
	),
)
install_data(
	'completions/ffsndctl.fish',
	install_dir: get_option('datadir') / 'fish/vendor_completions.d',
)
