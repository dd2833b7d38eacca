daemon_sources += files('sofa.c')
daemon_dependencies += dependency('libmysofa')
