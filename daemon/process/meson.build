daemon_sources += files('flags.c', 'autostart.c', 'endpoint.c', 'service.c')
