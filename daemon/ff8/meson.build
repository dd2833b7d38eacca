daemon_sources += files(
	'game.c',
	'methods.c',
	'music_methods.c',
	'sfx_methods.c',
	'songs.c',
	'tables.c',
	'units.c',
)
