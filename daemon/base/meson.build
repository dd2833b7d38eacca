daemon_sources += files('budget.c', 'log.c', 'prefault.c', 'speakers.c', 'warning.c')
daemon_dependencies += dependency('libsystemd')
