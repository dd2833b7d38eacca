daemon_sources += files(
	'driver.c',
	'output.c',
	'pipewire.c',
	'playback.c',
	'positions.c',
	'sinks.c',
	'ticker.c',
	'wav_sink.c',
)
daemon_dependencies += [
	dependency('libuv'),
	dependency('libpipewire-0.3', version: '>=0.3.65', include_type: 'system'),
]
