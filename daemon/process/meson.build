daemon_sources += files('flags.c', 'endpoint.c', 'service.c')
