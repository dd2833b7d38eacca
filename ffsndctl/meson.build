ffsndctl_dependencies = [libffsnd, protocol, threads, dependency('jansson'), dependency('ncursesw')]

# All of ffsndctl but main(), for the fuzzer to link as well.
ffsndctl_core = declare_dependency(
	link_with: static_library(
		'ffsndctl',
		'commands/call.c',
		'commands/complete.c',
		'commands/help.c',
		'commands/list.c',
		'commands/monitor.c',
		'commands/play.c',
		'commands/speaker_test.c',
		'doctor/checks.c',
		'doctor/doctor.c',
		'doctor/graph.c',
		'doctor/output.c',
		'doctor/pipewire.c',
		'doctor/service.c',
		'doctor/settings.c',
		'doctor/status.c',
		'doctor/streams.c',
		'doctor/user.c',
		'doctor/volumes.c',
		'launch/bypass.c',
		'launch/child.c',
		'launch/launch.c',
		'launch/prefix.c',
		'launch/relay.c',
		'launch/wine.c',
		'scripts/offline_daemon.c',
		'scripts/render.c',
		'scripts/replay.c',
		'scripts/run.c',
		'scripts/script.c',
		'scripts/script_runner.c',
		'scripts/trace.c',
		'scripts/trace_dump.c',
		'scripts/trace_replay.c',
		'scripts/words.c',
		'support/command.c',
		'support/interrupt.c',
		'support/json.c',
		'support/output_words.c',
		'support/play.c',
		'support/progress.c',
		'support/request.c',
		'support/result.c',
		'support/session.c',
		'support/status.c',
		'support/subprocess.c',
		'support/table.c',
		'support/terminal.c',
		'support/text.c',
		'support/timeline.c',
		'support/value.c',
		'top/map.c',
		'top/screen.c',
		'top/top.c',
		c_args: '-DFFSND_COMPAT_FOLDER="@0@"'.format(compat_folder),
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
