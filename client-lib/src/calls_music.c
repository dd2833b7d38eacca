// The calls about the two music channels.
#include "client-lib/src/names.h"
#include "client-lib/src/params.h"
#include "client-lib/src/value.h"

static const char *const cue_names[] = {"beat", "bar", "end", NULL};
static const char *const state_names[] = {"playing", "paused", "done", NULL};

static void put_source(struct params *params, const char *path,
		       const struct ffsnd_music_options *options) {
	put_path(params, "path", path);
	put_bytes(params, "data", options->data, options->data_size);
	put_path(params, "instruments", options->instruments);
}

static int start(struct ffsnd *ffsnd, enum method method, const char *path,
		 const struct ffsnd_music_options *options) {
	struct params params;
	params_begin(&params, ffsnd, method_names[method]);
	options = OPTIONS(&params, options);
	put_source(&params, path, options);
	put_paths(&params, "stems", options->stems, options->stem_count);
	put_nonzero_int(&params, "at", options->at);
	put_choice(&params, "on", options->on, cue_names);
	if (options->channel.value != FFSND_CHANNEL_DEFAULT) {
		put_int(&params, "channel", options->channel);
	}
	put_nonzero_int(&params, "sequence", options->sequence);
	put_if_true(&params, "mt32", options->mt32);
	put_bool(&params, "loop", options->loop);
	put_int(&params, "loop_start", options->loop_start);
	put_int(&params, "loop_end", options->loop_end);
	put_choice(&params, "bus", options->bus, bus_names);
	put_float(&params, "gain", options->gain);
	put_float(&params, "pitch", options->pitch);
	put_bool(&params, "paused", options->paused);
	put_float(&params, "reverb", options->reverb);
	put_int(&params, "reverb_unit", options->reverb_unit);
	put_nonzero_double(&params, "offset_ms", options->offset_ms);
	put_if_true(&params, "resume", options->resume);
	put_nonzero_double(&params, "fade_ms", options->fade_ms);
	put_nonzero_double(&params, "bpm", options->bpm);
	put_nonzero_int(&params, "beats_per_bar", options->beats_per_bar);
	return params_send(&params, method);
}

int ffsnd_music_play(struct ffsnd *ffsnd, const char *path,
		     const struct ffsnd_music_options *options) {
	return start(ffsnd, METHOD_MUSIC_PLAY, path, options);
}

int ffsnd_music_crossfade(struct ffsnd *ffsnd, const char *path,
			  const struct ffsnd_music_options *options) {
	return start(ffsnd, METHOD_MUSIC_CROSSFADE, path, options);
}

static void begin_on_channel(struct params *params, struct ffsnd *ffsnd, const char *method,
			     int channel) {
	params_begin(params, ffsnd, method);
	if (channel != FFSND_CHANNEL_DEFAULT) {
		pack_int(put(params, "channel"), channel);
	}
}

int ffsnd_music_set(struct ffsnd *ffsnd, int channel,
		    const struct ffsnd_music_set_options *options) {
	struct params params;
	begin_on_channel(&params, ffsnd, "music.set", channel);
	options = OPTIONS(&params, options);
	put_nonzero_int(&params, "at", options->at);
	put_nonzero_double(&params, "ramp_ms", options->ramp_ms);
	put_int(&params, "stem", options->stem);
	put_float(&params, "gain", options->gain);
	put_float(&params, "pitch", options->pitch);
	put_float(&params, "reverb", options->reverb);
	put_bool(&params, "paused", options->paused);
	put_bool(&params, "loop", options->loop);
	return params_send(&params, METHOD_MUSIC_SET);
}

int ffsnd_music_seek(struct ffsnd *ffsnd, int channel, double position_ms, int64_t at) {
	struct params params;
	begin_on_channel(&params, ffsnd, "music.seek", channel);
	pack_double(put(&params, "position_ms"), position_ms);
	put_nonzero_int(&params, "at", at);
	return params_send(&params, METHOD_MUSIC_SEEK);
}

int ffsnd_music_seek_branch(struct ffsnd *ffsnd, int channel, int branch, int64_t at) {
	struct params params;
	begin_on_channel(&params, ffsnd, "music.seek", channel);
	pack_int(put(&params, "branch"), branch);
	put_nonzero_int(&params, "at", at);
	return params_send(&params, METHOD_MUSIC_SEEK);
}

int ffsnd_music_stop(struct ffsnd *ffsnd, int channel, const struct ffsnd_stop_options *options) {
	struct params params;
	begin_on_channel(&params, ffsnd, "music.stop", channel);
	put_stop_options(&params, options);
	return params_send(&params, METHOD_MUSIC_STOP);
}

int ffsnd_music_status(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status) {
	struct params params;
	begin_on_channel(&params, ffsnd, "music.status", channel);
	int error = params_ask(&params);
	if (status) {
		*status = (struct ffsnd_music_status_result){
			.size = status->size,
			.channel = (int)map_int(params.result, "channel"),
			.state = FFSND_MUSIC_STATE_PLAYING +
				 value_choice(ffsnd_value_get(params.result, "state"), state_names),
			.position_ms = map_float(params.result, "position_ms"),
			.loops = map_int(params.result, "loops"),
			.path = params_result_text(&params, "path"),
			.gain = (float)map_float(params.result, "gain"),
			.client = map_int(params.result, "client"),
		};
	}
	return error;
}

int ffsnd_music_info(struct ffsnd *ffsnd, const char *path,
		     const struct ffsnd_music_options *options,
		     struct ffsnd_music_info_result *info) {
	struct params params;
	params_begin(&params, ffsnd, "music.info");
	options = OPTIONS(&params, options);
	put_source(&params, path, options);
	struct ffsnd_value sequences;
	int count = params_ask_list(&params, "sequences", &sequences);
	struct ffsnd_value sequence = ffsnd_value_item(sequences, options->sequence);
	if (info) {
		*info = (struct ffsnd_music_info_result){
			.size = info->size,
			.format = params_result_text(&params, "format"),
			.sequences = (int)ffsnd_value_count(sequences),
			.duration_ms = map_float(sequence, "duration_ms"),
			.loop_start_ms = map_float(sequence, "loop_start_ms"),
			.loop_end_ms = map_float(sequence, "loop_end_ms"),
			.notes = map_int(sequence, "notes"),
		};
	}
	if (count >= 0 && !sequence.size) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "music.info: sequence: %d, but the file has %d",
				   options->sequence, count);
	}
	return count < 0 ? count : FFSND_OK;
}
