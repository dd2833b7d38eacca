executable(
	'timing_sink',
	'timing_sink.c',
	dependencies: [dependency('libpipewire-0.3', include_type: 'system'), libm, threads],
)
executable('game_calls', 'game_calls.c', dependencies: libffsnd)
executable('library_calls', 'library_calls.c', dependencies: libffsnd)
executable('openal_game', 'openal_game.c', dependencies: [dependency('openal'), libm])
executable('peer_opl', 'peer_opl.c', dependencies: adplug.found() ? adplug : disabler())
executable(
	'peer_player',
	'peer_player.c',
	dependencies: gme.found() and openmpt.found() ? [gme, openmpt] : disabler(),
)
executable(
	'peer_sdl_mixer',
	'peer_sdl_mixer.c',
	dependencies: dependency('SDL2_mixer', required: false, disabler: true, include_type: 'system'),
)
executable('peer_ffsnd', ['peer.c', 'peer_ffsnd.c'], dependencies: [daemon_core, libffsnd])

# Only ./dev bench installs the peers.
foreach name, package : {'openal': 'openal', 'faudio': 'FAudio'}
	executable(
		'peer_' + name,
		['peer.c', 'peer_@0@.c'.format(name)],
		dependencies: [dependency(package, required: false, disabler: true), libm],
	)
endforeach

vorbisfile = dependency('vorbisfile')
executable('scene_ffsnd', ['scene_game.c', 'scene_ffsnd.c'], dependencies: [libffsnd, libm])
executable(
	'scene_openal',
	['scene_game.c', 'scene_openal.c'],
	dependencies: [dependency('openal'), vorbisfile, libm],
)
executable('peer_vorbis', 'peer_vorbis.c', dependencies: vorbisfile)
executable(
	'tone_client',
	'tone_client.c',
	dependencies: [dependency('libpipewire-0.3', include_type: 'system'), libm],
)
