// The library's calls in Final Fantasy VIII's own units.
#include "client-lib/src/request.h"

int ffsnd_ff8_open(struct ffsnd *ffsnd, const char *path, const struct ffsnd_ff8_options *options,
		   struct ffsnd_ff8_open_result *info) {
	options = OPTIONS(request_begin(ffsnd, "ff8.open"), options);
	put_path(ffsnd, "path", path ? path : "");
	put_path(ffsnd, "exe", options->exe);
	put_paths(ffsnd, "mods", options->mods, options->mod_count);
	put_path(ffsnd, "instruments", options->instruments);
	PUT(xg);
	int status = request_ask(ffsnd);
	RESULT(info, GET_INT(sounds), GET_INT(songs),
	       .exact_tables = value_is(answer_get(ffsnd, "tables"), "exe"));
	return status;
}

static struct ffsnd *begin_sfx(struct ffsnd *ffsnd, const char *method,
			       const struct ffsnd_ff8_sfx_options *options) {
	options = OPTIONS(request_begin(ffsnd, method), options);
	PUT(at), PUT(mask), PUT(id), PUT(number), PUT(all), PUT(steps);
	PUT(volume), PUT(pan), PUT(pitch);
	return ffsnd;
}

int64_t ffsnd_ff8_sfx_play(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options,
			   struct ffsnd_ff8_sfx_result *started) {
	int64_t voice = put_new_voice(begin_sfx(ffsnd, "ff8.sfx_play", options), 0);
	int status = started ? request_ask(ffsnd) : request_send(ffsnd, METHOD_FF8_SFX_PLAY);
	RESULT(started, GET_INT(channel), GET_INT(voice));
	return status < 0 ? status : voice;
}

int ffsnd_ff8_sfx_set(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options) {
	return request_send(begin_sfx(ffsnd, "ff8.sfx_set", options), METHOD_FF8_SFX_SET);
}

int ffsnd_ff8_sfx_stop(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options) {
	return request_send(begin_sfx(ffsnd, "ff8.sfx_stop", options), METHOD_FF8_SFX_STOP);
}

int ffsnd_ff8_sfx_master(struct ffsnd *ffsnd, int volume) {
	put_int(request_begin(ffsnd, "ff8.sfx_master"), "volume", ffsnd_int(volume));
	return request_send(ffsnd, METHOD_FF8_SFX_MASTER);
}

static int call_music(struct ffsnd *ffsnd, enum method method,
		      const struct ffsnd_ff8_music_options *options,
		      struct ffsnd_ff8_music_result *started) {
	options = OPTIONS(request_begin(ffsnd, method_names[method]), options);
	put_bytes(ffsnd, "akao", options->akao, options->akao_size);
	PUT(at), PUT(song), PUT(channel), PUT(volume);
	PUT(offset_ms), PUT(resume), PUT(from), PUT(steps);
	int status = started ? request_ask(ffsnd) : request_send(ffsnd, method);
	RESULT(started, GET_INT(song), GET_INT(channel), .path = answer_text(ffsnd, "path"),
	       .segment = value_is(answer_get(ffsnd, "kind"), "segment"));
	return status;
}

int ffsnd_ff8_music_play(struct ffsnd *ffsnd, const struct ffsnd_ff8_music_options *options,
			 struct ffsnd_ff8_music_result *started) {
	return call_music(ffsnd, METHOD_FF8_MUSIC_PLAY, options, started);
}

int ffsnd_ff8_music_cross(struct ffsnd *ffsnd, const struct ffsnd_ff8_music_options *options,
			  struct ffsnd_ff8_music_result *started) {
	return call_music(ffsnd, METHOD_FF8_MUSIC_CROSS, options, started);
}

int ffsnd_ff8_music_volume(struct ffsnd *ffsnd, const struct ffsnd_ff8_music_options *options) {
	return call_music(ffsnd, METHOD_FF8_MUSIC_VOLUME, options, NULL);
}

int ffsnd_ff8_concert(struct ffsnd *ffsnd, uint32_t mask, struct ffsnd_value *parts) {
	put_int(request_begin(ffsnd, "ff8.concert"), "mask", ffsnd_int(mask));
	return parts ? request_ask_list(ffsnd, "parts", parts)
		     : request_send(ffsnd, METHOD_FF8_CONCERT);
}
