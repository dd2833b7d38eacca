daemon_sources += files(
	'stem_renderer.c',
	'cue_writer.c',
	'file_cache.c',
	'installed.c',
	'instruments.c',
	'music.c',
	'sequencer.c',
	'player.c',
	'recording.c',
	'sequence_stem.c',
	'midi_state.c',
	'shared_score.c',
	'standby.c',
	'synth_choice.c',
	'timeline.c',
	'tracker_file.c',
	'tracker_stem.c',
	'wavetable.c',
)
daemon_dependencies += [
	dependency('dl'),
	declare_dependency(compile_args: '-DPLUGIN_FOLDER="@0@"'.format(plugin_folder)),
]
