daemon_sources += files('file.c', 'keys.c', 'routes.c', 'settings.c')
daemon_dependencies += [dependency('inih'), protocol_schema]
