// The library's calls about the two music channels.
#include "client-lib/src/request.h"

static const char *const state_names[] = {"playing", "paused", "done", NULL};

static void put_source(struct ffsnd *ffsnd, const char *path,
		       const struct ffsnd_music_options *options) {
	put_path(ffsnd, "path", path);
	put_bytes(ffsnd, "data", options->data, options->data_size);
	put_path(ffsnd, "instruments", options->instruments);
}

static int start(struct ffsnd *ffsnd, enum method method, const char *path,
		 const struct ffsnd_music_options *options) {
	options = OPTIONS(request_begin(ffsnd, method_names[method]), options);
	put_source(ffsnd, path, options);
	put_paths(ffsnd, "stems", options->stems, options->stem_count);
	put_choice(ffsnd, "on", options->on, cue_choices);
	if (options->channel.value != FFSND_CHANNEL_DEFAULT) {
		PUT(channel);
	}
	PUT(at), PUT(sequence), PUT(mt32), PUT(loop), PUT(loop_start), PUT(loop_end), PUT(bus);
	PUT(offset_ms), PUT(resume), PUT(fade_ms), PUT(bpm), PUT(beats_per_bar);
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

int ffsnd_music_set(struct ffsnd *ffsnd, int channel,
		    const struct ffsnd_music_set_options *options) {
	options = OPTIONS(on_channel(ffsnd, "music.set", channel), options);
	PUT(at), PUT(ramp_ms), PUT(stem), PUT(loop);
	MUSIC_PARAMS(PUT_ROW)
	return request_send(ffsnd, METHOD_MUSIC_SET);
}

int ffsnd_music_seek(struct ffsnd *ffsnd, int channel, double position_ms, int64_t at) {
	if (on_channel(ffsnd, "music.seek", channel)) {
		pack_double(put_key(ffsnd, "position_ms"), position_ms);
	}
	put_nonzero_int(ffsnd, "at", at);
	return request_send(ffsnd, METHOD_MUSIC_SEEK);
}

int ffsnd_music_seek_branch(struct ffsnd *ffsnd, int channel, int branch, int64_t at) {
	put_int(on_channel(ffsnd, "music.seek", channel), "branch", ffsnd_int(branch));
	put_nonzero_int(ffsnd, "at", at);
	return request_send(ffsnd, METHOD_MUSIC_SEEK);
}

int ffsnd_music_stop(struct ffsnd *ffsnd, int channel, const struct ffsnd_stop_options *options) {
	put_stop_options(on_channel(ffsnd, "music.stop", channel), options);
	return request_send(ffsnd, METHOD_MUSIC_STOP);
}

int ffsnd_music_status(struct ffsnd *ffsnd, int channel, struct ffsnd_music_status_result *status) {
	int error = request_ask(on_channel(ffsnd, "music.status", channel));
	int state = value_choice(answer_get(ffsnd, "state"), state_names);
	RESULT(status, .state = FFSND_MUSIC_STATE_PLAYING + state, GET_INT(channel),
	       GET_FLOAT(position_ms), GET_INT(loops), .path = answer_text(ffsnd, "path"),
	       GET_FLOAT(gain), GET_INT(client));
	return error;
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
	       .notes = map_int(sequence, "notes"), .warning = answer_warning(ffsnd));
	if (count >= 0 && !sequence.size) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_BAD_ARGUMENT,
				   "music.info: sequence: %d, but the file has %d",
				   options->sequence, count);
	}
	return count < 0 ? count : FFSND_OK;
}
