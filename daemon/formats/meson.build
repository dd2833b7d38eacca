daemon_sources += files(
	'chunk.c',
	'input.c',
	'path.c',
	'reader.c',
)
