// The library's calls that tell of voices and music.
#include "client-lib/src/request.h"

int ffsnd_voice_peek(struct ffsnd *ffsnd, int64_t voice, struct ffsnd_voice_status_result *status) {
	return ffsnd_voice_status(ffsnd, voice, status);
}

int ffsnd_music_peek(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status) {
	return ffsnd_music_status(ffsnd, channel, status);
}
