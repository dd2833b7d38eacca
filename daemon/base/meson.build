daemon_sources += files('budget.c', 'log.c', 'speakers.c')
daemon_dependencies += dependency('libsystemd')
