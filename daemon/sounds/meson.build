daemon_sources += files('sofa.c')
daemon_dependencies += dependency('libmysofa')
daemon_sources += files('bank.c', 'load.c')
