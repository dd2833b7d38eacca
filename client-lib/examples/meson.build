foreach name : ['game_loop', 'jukebox', 'pod']
	executable(name, name + '.c', dependencies: [libffsnd, libm])
endforeach
