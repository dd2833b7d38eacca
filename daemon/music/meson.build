daemon_sources += files(
	'conductor.c',
	'cues.c',
	'music.c',
	'player.c',
	'recording.c',
	'timeline.c',
)
