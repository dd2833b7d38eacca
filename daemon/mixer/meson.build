daemon_sources += files('fold.c')
daemon_sources += files('feed.c')
daemon_sources += files('playhead.c')
daemon_sources += files('sample.c')
