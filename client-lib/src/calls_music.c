// The library's calls about the two music channels, and decoders.
#include "client-lib/src/request.h"

static const char *const state_names[] = {"playing", "paused", "done", NULL};

static void put_source(struct ffsnd *ffsnd, const char *path,
		       const struct ffsnd_music_options *options) {
	put_path(ffsnd, "path", path);
	put_bytes(ffsnd, "data", options->data, options->data_size);
	put_path(ffsnd, "instruments", options->instruments);
	put_choice(ffsnd, "synth", options->synth, synth_choices);
	put_text(ffsnd, "port", options->port);
}

static int start(struct ffsnd *ffsnd, enum method method, const char *path,
		 const struct ffsnd_music_options *options) {
	options = OPTIONS(request_begin(ffsnd, method_names[method]), options);
	put_source(ffsnd, path, options);
	put_paths(ffsnd, "stems", options->stems, options->stem_count);
	PUT(on);
	if (options->channel.value != FFSND_CHANNEL_DEFAULT) {
		PUT(channel);
	}
	PUT(at), PUT(sequence), PUT(mt32), PUT(loop), PUT(loop_start), PUT(loop_end), PUT(bus);
	PUT(offset_ms), PUT(resume), PUT(fade_ms), PUT(bpm), PUT(beats_per_bar);
	PUT(track), PUT(loop_count);
	MUSIC_PARAMS(PUT_ROW)
	MUSIC_START_PARAMS(PUT_ROW)
	return request_send(ffsnd, method);
}

int ffsnd_music_play(struct ffsnd *ffsnd, const char *path,
		     const struct ffsnd_music_options *options) {
	return start(ffsnd, METHOD_MUSIC_PLAY, path, options);
}

int ffsnd_music_crossfade(struct ffsnd *ffsnd, const char *path,
			  const struct ffsnd_music_options *options) {
	return start(ffsnd, METHOD_MUSIC_CROSSFADE, path, options);
}

static struct ffsnd *on_channel(struct ffsnd *ffsnd, const char *method, int channel) {
	put_int(request_begin(ffsnd, method), "channel",
		(struct ffsnd_optional_int){channel, channel != FFSND_CHANNEL_DEFAULT});
	return ffsnd;
}

static struct ffsnd *on_track(struct ffsnd *ffsnd, const char *method, int64_t track) {
	put_int(request_begin(ffsnd, method), "track", ffsnd_int(track));
	return ffsnd;
}

static int send_set(struct ffsnd *ffsnd, const struct ffsnd_music_set_options *options) {
	options = OPTIONS(ffsnd, options);
	PUT(at), PUT(ramp_ms), PUT(stem), PUT(loop), PUT(on);
	MUSIC_PARAMS(PUT_ROW)
	return request_send(ffsnd, METHOD_MUSIC_SET);
}

int ffsnd_music_set(struct ffsnd *ffsnd, int channel,
		    const struct ffsnd_music_set_options *options) {
	return send_set(on_channel(ffsnd, "music.set", channel), options);
}

int ffsnd_track_set(struct ffsnd *ffsnd, int64_t track,
		    const struct ffsnd_music_set_options *options) {
	return send_set(on_track(ffsnd, "music.set", track), options);
}

static int send_seek(struct ffsnd *ffsnd, double position_ms, int64_t at) {
	if (ffsnd) {
		pack_double(put_key(ffsnd, "position_ms"), position_ms);
	}
	put_nonzero_int(ffsnd, "at", at);
	return request_send(ffsnd, METHOD_MUSIC_SEEK);
}

int ffsnd_music_seek(struct ffsnd *ffsnd, int channel, double position_ms, int64_t at) {
	return send_seek(on_channel(ffsnd, "music.seek", channel), position_ms, at);
}

int ffsnd_track_seek(struct ffsnd *ffsnd, int64_t track, double position_ms, int64_t at) {
	return send_seek(on_track(ffsnd, "music.seek", track), position_ms, at);
}

static int send_branch(struct ffsnd *ffsnd, int branch, int64_t at) {
	put_int(ffsnd, "branch", ffsnd_int(branch));
	put_nonzero_int(ffsnd, "at", at);
	return request_send(ffsnd, METHOD_MUSIC_SEEK);
}

int ffsnd_music_seek_branch(struct ffsnd *ffsnd, int channel, int branch, int64_t at) {
	return send_branch(on_channel(ffsnd, "music.seek", channel), branch, at);
}

int ffsnd_track_seek_branch(struct ffsnd *ffsnd, int64_t track, int branch, int64_t at) {
	return send_branch(on_track(ffsnd, "music.seek", track), branch, at);
}

int ffsnd_music_stop(struct ffsnd *ffsnd, int channel, const struct ffsnd_stop_options *options) {
	put_stop_options(on_channel(ffsnd, "music.stop", channel), options);
	return request_send(ffsnd, METHOD_MUSIC_STOP);
}

int ffsnd_track_stop(struct ffsnd *ffsnd, int64_t track, const struct ffsnd_stop_options *options) {
	put_stop_options(on_track(ffsnd, "music.stop", track), options);
	return request_send(ffsnd, METHOD_MUSIC_STOP);
}

static int ask_status(struct ffsnd *ffsnd, struct ffsnd_music_status_result *status) {
	int error = request_ask(ffsnd);
	int state = value_choice(answer_get(ffsnd, "state"), state_names);
	RESULT(status, .state = FFSND_MUSIC_STATE_PLAYING + state, GET_INT(channel),
	       GET_FLOAT(position_ms), GET_INT(loops), .path = answer_text(ffsnd, "path"),
	       GET_FLOAT(gain), GET_INT(client), GET_INT(track));
	return error;
}

int ffsnd_music_status(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status) {
	return ask_status(on_channel(ffsnd, "music.status", channel), status);
}

int ffsnd_track_status(struct ffsnd *ffsnd, int64_t track,
		       struct ffsnd_music_status_result *status) {
	return ask_status(on_track(ffsnd, "music.status", track), status);
}

int ffsnd_music_preload(struct ffsnd *ffsnd, const char *instruments) {
	put_path(request_begin(ffsnd, "music.preload"), "instruments", instruments);
	return request_send(ffsnd, METHOD_MUSIC_PRELOAD);
}

int ffsnd_music_info(struct ffsnd *ffsnd, const char *path,
		     const struct ffsnd_music_options *options,
		     struct ffsnd_music_info_result *info) {
	options = OPTIONS(request_begin(ffsnd, "music.info"), options);
	put_source(ffsnd, path, options);
	struct ffsnd_value sequences;
	int count = request_ask_list(ffsnd, "sequences", &sequences);
	struct ffsnd_value sequence = ffsnd_value_item(sequences, options->sequence);
	RESULT(info, .format = answer_text(ffsnd, "format"), .sequences = count < 0 ? 0 : count,
	       .duration_ms = map_float(sequence, "duration_ms"),
	       .loop_start_ms = map_float(sequence, "loop_start_ms"),
	       .loop_end_ms = map_float(sequence, "loop_end_ms"),
	       .notes = map_int(sequence, "notes"), .warning = answer_warning(ffsnd),
	       .tags = answer_get(ffsnd, "tags"));
	if (count >= 0 && !sequence.size) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "music.info: sequence: %d, but the file has %d",
				   options->sequence, count);
	}
	return count < 0 ? count : FFSND_OK;
}

int ffsnd_decoder_open(struct ffsnd *ffsnd, const char *decoder, const char *path, int rate,
		       const struct ffsnd_music_options *options,
		       struct ffsnd_sound_info_result *info) {
	options = OPTIONS(request_begin(ffsnd, "decoder.open"), options);
	put_source(put_name(ffsnd, "decoder", decoder), path, options);
	PUT(sequence), PUT(loop), PUT(loop_count), PUT(offset_ms);
	put_nonzero_int(ffsnd, "rate", rate);
	int error = request_ask(ffsnd);
	RESULT(info, GET_INT(rate), GET_INT(channels), GET_INT(frames),
	       .warning = answer_warning(ffsnd));
	return error;
}

int ffsnd_decoder_read(struct ffsnd *ffsnd, const char *decoder, int frames, float *samples,
		       size_t capacity) {
	put_name(request_begin(ffsnd, "decoder.read"), "decoder", decoder);
	put_int(ffsnd, "frames", ffsnd_int(frames));
	int error = request_ask(ffsnd);
	struct ffsnd_value data = value_binary(answer_get(ffsnd, "data"));
	if (error < 0 || data.size == 0) {
		return error;
	}
	if (!samples || (data.size - 1) / sizeof(float) >= capacity) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "decoder.read: samples: expected room for %zu floats",
				   data.size / sizeof(float));
	}
	memcpy(samples, data.data, data.size);
	return (int)answer_int(ffsnd, "frames");
}

int ffsnd_decoder_close(struct ffsnd *ffsnd, const char *decoder) {
	put_name(request_begin(ffsnd, "decoder.close"), "decoder", decoder);
	return request_send(ffsnd, METHOD_OTHER);
}
