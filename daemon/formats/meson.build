daemon_sources += files(
	'adpcm.c',
	'audio_fmt.c',
	'channels.c',
	'chunk.c',
	'cursor.c',
	'decoder.c',
	'exe.c',
	'flac.c',
	'folder.c',
	'input.c',
	'loop.c',
	'mp3.c',
	'ogg.c',
	'path.c',
	'pcm.c',
	'reader.c',
	'sndfile.c',
	'voc.c',
	'wav.c',
	'wave.c',
)
foreach name : ['flac', 'libmpg123', 'opusfile', 'sndfile', 'vorbisfile']
	daemon_dependencies += dependency(name)
endforeach
