// The calls in Final Fantasy VIII's own units.
#include "client-lib/src/params.h"
#include "client-lib/src/value.h"

int ffsnd_ff8_open(struct ffsnd *ffsnd, const char *path, const struct ffsnd_ff8_options *options,
		   struct ffsnd_ff8_open_result *info) {
	struct params params;
	params_begin(&params, ffsnd, "ff8.open");
	options = OPTIONS(&params, options);
	put_path(&params, "path", path ? path : "");
	put_path(&params, "exe", options->exe);
	put_paths(&params, "mods", options->mods, options->mod_count);
	put_if_true(&params, "xg", options->xg);
	put_path(&params, "instruments", options->instruments);
	int status = params_ask(&params);
	if (info) {
		info->sounds = (int)map_int(params.result, "sounds");
		info->songs = (int)map_int(params.result, "songs");
		info->exact_tables = value_is(ffsnd_value_get(params.result, "tables"), "exe");
	}
	return status;
}

static void begin_sfx(struct params *params, struct ffsnd *ffsnd, enum method method,
		      const struct ffsnd_ff8_sfx_options *options) {
	params_begin(params, ffsnd, method_names[method]);
	options = OPTIONS(params, options);
	put_nonzero_int(params, "at", options->at);
	put_int(params, "mask", options->mask);
	put_int(params, "id", options->id);
	put_int(params, "number", options->number);
	put_if_true(params, "all", options->all);
	put_nonzero_int(params, "steps", options->steps);
	put_int(params, "volume", options->volume);
	put_int(params, "pan", options->pan);
	put_float(params, "pitch", options->pitch);
}

int64_t ffsnd_ff8_sfx_play(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options,
			   struct ffsnd_ff8_sfx_result *started) {
	struct params params;
	begin_sfx(&params, ffsnd, METHOD_FF8_SFX_PLAY, options);
	int64_t voice = put_new_voice(&params, 0);
	int status = started ? params_ask(&params) : params_send(&params, METHOD_FF8_SFX_PLAY);
	if (started) {
		started->channel = (int)map_int(params.result, "channel");
		started->voice = map_int(params.result, "voice");
	}
	return status < 0 ? status : voice;
}

int ffsnd_ff8_sfx_set(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options) {
	struct params params;
	begin_sfx(&params, ffsnd, METHOD_FF8_SFX_SET, options);
	return params_send(&params, METHOD_FF8_SFX_SET);
}

int ffsnd_ff8_sfx_stop(struct ffsnd *ffsnd, const struct ffsnd_ff8_sfx_options *options) {
	struct params params;
	begin_sfx(&params, ffsnd, METHOD_FF8_SFX_STOP, options);
	return params_send(&params, METHOD_FF8_SFX_STOP);
}

int ffsnd_ff8_sfx_master(struct ffsnd *ffsnd, int volume) {
	struct params params;
	params_begin(&params, ffsnd, "ff8.sfx_master");
	pack_int(put(&params, "volume"), volume);
	return params_send(&params, METHOD_FF8_SFX_MASTER);
}

static int call_music(struct ffsnd *ffsnd, enum method method,
		      const struct ffsnd_ff8_music_options *options,
		      struct ffsnd_ff8_music_result *started) {
	struct params params;
	params_begin(&params, ffsnd, method_names[method]);
	options = OPTIONS(&params, options);
	put_nonzero_int(&params, "at", options->at);
	put_bytes(&params, "akao", options->akao, options->akao_size);
	put_int(&params, "song", options->song);
	put_int(&params, "channel", options->channel);
	put_int(&params, "volume", options->volume);
	put_nonzero_double(&params, "offset_ms", options->offset_ms);
	put_if_true(&params, "resume", options->resume);
	put_int(&params, "from", options->from);
	put_nonzero_int(&params, "steps", options->steps);
	if (!started) {
		return params_send(&params, method);
	}
	int status = params_ask(&params);
	started->song = (int)map_int(params.result, "song");
	started->channel = (int)map_int(params.result, "channel");
	started->segment = value_is(ffsnd_value_get(params.result, "kind"), "segment");
	started->path = params_result_text(&params, "path");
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
	struct params params;
	params_begin(&params, ffsnd, "ff8.concert");
	pack_int(put(&params, "mask"), mask);
	return parts ? params_ask_list(&params, "parts", parts)
		     : params_send(&params, METHOD_FF8_CONCERT);
}
