foreach name : ['dos_game', 'game_loop', 'jukebox', 'pod']
foreach name : ['ff8_battle', 'game_loop', 'jukebox', 'pod']
	executable(name, name + '.c', dependencies: [libffsnd, libm])
endforeach
