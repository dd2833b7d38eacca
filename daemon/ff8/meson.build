daemon_sources += files('game.c', 'songs.c', 'tables.c', 'units.c')
