// The library's calls about sounds, banks, streams and queues.
#include "client-lib/src/request.h"

static struct ffsnd *on_sound(struct ffsnd *ffsnd, const char *method, const char *sound) {
	return put_name(request_begin(ffsnd, method), "sound", sound);
}

static int give_info(struct ffsnd *ffsnd, int status, struct ffsnd_sound_info_result *info) {
	RESULT(info, GET_INT(rate), GET_INT(channels), GET_INT(frames), GET_INT(loop_start),
	       GET_INT(loop_end), .warning = answer_warning(ffsnd));
	return status;
}

static void put_pcm(struct ffsnd *ffsnd, enum ffsnd_format format, int rate, int channels) {
	put_choice(ffsnd, "format", format, format_choices);
	put_nonzero_int(ffsnd, "rate", rate);
	put_nonzero_int(ffsnd, "channels", channels);
}

static int load(struct ffsnd *ffsnd, const struct ffsnd_sound_options *options,
		struct ffsnd_sound_info_result *info) {
	options = OPTIONS(ffsnd, options);
	PUT(loop_start), PUT(loop_end);
	if (ffsnd && (options->raw_format || options->raw_rate || options->raw_channels)) {
		// It is the last parameter, so the outer map is not needed again.
		ffsnd->request.map = map_begin(put_key(ffsnd, "raw"));
		put_pcm(ffsnd, options->raw_format, options->raw_rate, options->raw_channels);
	}
	int status =
		options->background ? request_send(ffsnd, METHOD_SOUND_LOAD) : request_ask(ffsnd);
	return give_info(ffsnd, status, info);
}

int ffsnd_sound_load(struct ffsnd *ffsnd, const char *sound, const char *path,
		     const struct ffsnd_sound_options *options,
		     struct ffsnd_sound_info_result *info) {
	put_path(on_sound(ffsnd, "sound.load", sound), "path", path ? path : "");
	return load(ffsnd, options, info);
}

int ffsnd_sound_load_data(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size,
			  const struct ffsnd_sound_options *options,
			  struct ffsnd_sound_info_result *info) {
	put_bytes(on_sound(ffsnd, "sound.load", sound), "data", data, size);
	return load(ffsnd, options, info);
}

int ffsnd_sound_create(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		       int channels, int64_t frames) {
	put_pcm(on_sound(ffsnd, "sound.create", sound), format, rate, channels);
	put_int(ffsnd, "frames", ffsnd_int(frames));
	return request_send(ffsnd, METHOD_SOUND_CREATE);
}

int ffsnd_sound_write(struct ffsnd *ffsnd, const char *sound, int64_t first_frame, const void *data,
		      size_t size) {
	put_nonzero_int(on_sound(ffsnd, "sound.write", sound), "first_frame", first_frame);
	put_bytes(ffsnd, "data", size ? data : "", size);
	return request_send(ffsnd, METHOD_SOUND_WRITE);
}

int ffsnd_sound_set(struct ffsnd *ffsnd, const char *sound,
		    const struct ffsnd_sound_set_options *options) {
	options = OPTIONS(on_sound(ffsnd, "sound.set", sound), options);
	put_names(ffsnd, "variants", options->variants, options->variant_count);
	PUT(max_voices), PUT(min_gap_ms), PUT(pitch_spread), PUT(gain_spread), PUT(seed);
	return request_send(ffsnd, METHOD_SOUND_SET);
}

int ffsnd_sound_info(struct ffsnd *ffsnd, const char *sound, struct ffsnd_sound_info_result *info) {
	return give_info(ffsnd, request_ask(on_sound(ffsnd, "sound.info", sound)), info);
}

int ffsnd_sound_unload(struct ffsnd *ffsnd, const char *sound) {
	return request_send(on_sound(ffsnd, "sound.unload", sound), METHOD_SOUND_UNLOAD);
}

int ffsnd_sound_list(struct ffsnd *ffsnd, const char *bank, struct ffsnd_value *names) {
	put_text(request_begin(ffsnd, "sound.list"), "bank", bank);
	return request_ask_list(ffsnd, "sounds", names);
}

int ffsnd_bank_load(struct ffsnd *ffsnd, const char *bank, const char *path) {
	put_name(request_begin(ffsnd, "bank.load"), "bank", bank);
	put_path(ffsnd, "path", path ? path : "");
	int status = request_ask(ffsnd);
	return status < 0 ? status : (int)answer_int(ffsnd, "sounds");
}

int ffsnd_bank_unload(struct ffsnd *ffsnd, const char *bank) {
	put_name(request_begin(ffsnd, "bank.unload"), "bank", bank);
	return request_send(ffsnd, METHOD_BANK_UNLOAD);
}

int ffsnd_stream_open(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		      int channels) {
	put_pcm(on_sound(ffsnd, "stream.open", sound), format, rate, channels);
	return request_ask(ffsnd);
}

// A stream runs on while a command waits for the next update, which would add a whole frame of the
// game to the lead that it needs. The next step meets any error of the socket again.
static int send_at_once(struct ffsnd *ffsnd, enum method method) {
	int status = request_send(ffsnd, method);
	if (ffsnd && status == FFSND_OK && ffsnd->link == LINK_OPEN) {
		connection_write(ffsnd);
	}
	return status;
}

int ffsnd_stream_write(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size) {
	int status = ffsnd ? submit_stream_bytes(ffsnd, sound, size) : FFSND_OK;
	if (status < 0) {
		return status;
	}
	put_bytes(on_sound(ffsnd, "stream.write", sound), "data", size ? data : "", size);
	return send_at_once(ffsnd, METHOD_OTHER);
}

int ffsnd_stream_status(struct ffsnd *ffsnd, const char *sound,
			struct ffsnd_stream_status_result *status) {
	int error = request_ask(on_sound(ffsnd, "stream.status", sound));
	RESULT(status, GET_INT(queued), GET_INT(played));
	return error;
}

int ffsnd_stream_flush(struct ffsnd *ffsnd, const char *sound) {
	return request_send(on_sound(ffsnd, "stream.flush", sound), METHOD_OTHER);
}

int ffsnd_stream_close(struct ffsnd *ffsnd, const char *sound) {
	return send_at_once(on_sound(ffsnd, "stream.close", sound), METHOD_STREAM_CLOSE);
}

int ffsnd_queue_open(struct ffsnd *ffsnd, const char *sound, enum ffsnd_format format, int rate,
		     int channels) {
	put_pcm(on_sound(ffsnd, "queue.open", sound), format, rate, channels);
	return request_send(ffsnd, METHOD_QUEUE_OPEN);
}

int ffsnd_queue_append(struct ffsnd *ffsnd, const char *sound, const void *data, size_t size) {
	put_bytes(on_sound(ffsnd, "queue.append", sound), "data", size ? data : "", size);
	return request_send(ffsnd, METHOD_QUEUE_APPEND);
}

int ffsnd_queue_remove(struct ffsnd *ffsnd, const char *sound, int buffers) {
	put_int(on_sound(ffsnd, "queue.remove", sound), "buffers", ffsnd_int(buffers));
	return request_send(ffsnd, METHOD_QUEUE_REMOVE);
}
