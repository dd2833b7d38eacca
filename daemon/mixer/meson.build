daemon_sources += files('fold.c')
