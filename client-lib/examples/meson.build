foreach name : ['dos_game', 'dungeon', 'ff8_battle', 'game_loop', 'jukebox', 'pod']
	executable(name, name + '.c', dependencies: [libffsnd, libm])
endforeach
