daemon_sources += files(
	'driver.c',
	'feed.c',
	'flac_sink.c',
	'midi_links.c',
	'midi_ports.c',
	'midi_sender.c',
	'output.c',
	'pipewire.c',
	'playback.c',
	'positions.c',
	'recorder.c',
	'route_ring.c',
	'routed.c',
	'sinks.c',
	'ticker.c',
	'wav_sink.c',
)
daemon_dependencies += [
	dependency('libuv'),
	dependency('libpipewire-0.3', version: '>=0.3.65', include_type: 'system'),
]
