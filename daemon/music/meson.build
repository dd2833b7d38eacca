daemon_sources += files(
	'conductor.c',
	'cues.c',
	'installed.c',
	'instruments.c',
	'music.c',
	'performer.c',
	'player.c',
	'recording.c',
	'sequence.c',
	'setup.c',
	'timeline.c',
)
daemon_dependencies += [
	dependency('dl'),
	declare_dependency(compile_args: '-DSYNTH_FOLDER="@0@"'.format(synth_folder)),
]
