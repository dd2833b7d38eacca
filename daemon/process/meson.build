daemon_sources += files('flags.c', 'listener.c', 'service.c')
