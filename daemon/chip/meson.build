# Without libgme everything but chip music is still built. Its licence, the LGPL, is met by linking
# to it dynamically.
gme = dependency('libgme', version: '>=0.6.2', required: get_option('chip'))
zlib = dependency('zlib', required: get_option('chip'))
vgm = declare_dependency(
	sources: files('vgm.c'),
	dependencies: common,
	include_directories: [daemon_include, top_include],
)
if gme.found() and zlib.found()
	executable(
		'ffsnd-chip',
		'main.c',
		'emulator.c',
		dependencies: [vgm, gme, zlib, libm],
		install: true,
		install_dir: plugin_folder,
	)
endif
