daemon_sources += files('config.c', 'file.c', 'keys.c', 'layer.c', 'saved.c', 'settings.c')
daemon_dependencies += [dependency('inih'), protocol_schema]
