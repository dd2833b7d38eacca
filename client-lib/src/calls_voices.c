// The library's calls about voices, their groups and the listener.
#include "client-lib/src/request.h"

#define SLOTS_MAX 1024

static const char *const state_names[] = {"waiting", "playing", "paused", "virtual", NULL};

#define PUT_UNLESS_POSITION(member, bit, ...) (bit) == VOICE_POSITION ? (void)0 : PUT(member);

static void put_voice_options(struct ffsnd *ffsnd, const struct ffsnd_voice_options *options) {
	VOICE_PARAMS(PUT_UNLESS_POSITION)
	// The daemon takes the last of pan, speakers and position, and ffsnd.h promises this order.
	PUT(position), PUT(at);
}

int64_t ffsnd_voice_play(struct ffsnd *ffsnd, const char *sound,
			 const struct ffsnd_voice_options *options) {
	options = OPTIONS(request_begin(ffsnd, "voice.play"), options);
	put_name(ffsnd, "sound", sound);
	int64_t voice = put_new_voice(ffsnd, options->voice);
	PUT(slot), PUT(group), PUT(priority), PUT(bus);
	PUT(offset_ms), PUT(offset_frames), PUT(fade_ms), PUT(on), PUT(loop_count);
	if (options->is_virtual) {
		put_bool(ffsnd, "virtual", ffsnd_bool(true));
	}
	if (options->ramp_ms != 0) {
		request_refuse(ffsnd, "ramp_ms: only for a set; a play takes fade_ms");
	}
	put_voice_options(ffsnd, options);
	int status = request_send(ffsnd, METHOD_VOICE_PLAY);
	return status < 0 ? status : voice;
}

static inline struct ffsnd *on_voice(struct ffsnd *ffsnd, const char *method, int64_t voice) {
	put_int(request_begin(ffsnd, method), "voice", ffsnd_int(voice));
	return ffsnd;
}

static struct ffsnd *on_target(struct ffsnd *ffsnd, const char *method,
			       const struct ffsnd_target *options) {
	options = OPTIONS(request_begin(ffsnd, method), options);
	if (options->slot_count > (options->slots ? SLOTS_MAX : 0)) {
		request_refuse(ffsnd, "slots: expected an array of at most %d", SLOTS_MAX);
	} else if (options->slots && ffsnd) {
		pack_array(put_key(ffsnd, "slots"), options->slot_count);
		for (size_t i = 0; i < options->slot_count; i++) {
			pack_int(&ffsnd->params, options->slots[i]);
		}
	}
	PUT(group), PUT(all), PUT(bus);
	return ffsnd;
}

static int send_set(struct ffsnd *ffsnd, const struct ffsnd_voice_options *options) {
	options = OPTIONS(ffsnd, options);
	if (has_play_options(options)) {
		request_refuse(ffsnd,
			       "voice, slot, group, priority, bus, offset_ms, offset_frames, "
			       "fade_ms, on, loop_count and is_virtual are only for a play");
	}
	put_voice_options(ffsnd, options);
	PUT(ramp_ms);
	return request_send(ffsnd, METHOD_VOICE_SET);
}

int ffsnd_voice_set(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_voice_options *options) {
	return moves_add_voice(ffsnd, voice, options)
		       ? FFSND_OK
		       : send_set(on_voice(ffsnd, "voice.set", voice), options);
}

int ffsnd_voice_set_many(struct ffsnd *ffsnd, const struct ffsnd_target *target,
			 const struct ffsnd_voice_options *options) {
	return send_set(on_target(ffsnd, "voice.set", target), options);
}

int ffsnd_voice_stop(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_stop_options *options) {
	put_stop_options(on_voice(ffsnd, "voice.stop", voice), options);
	return request_send(ffsnd, METHOD_VOICE_STOP);
}

int ffsnd_voice_stop_many(struct ffsnd *ffsnd, const struct ffsnd_target *target,
			  const struct ffsnd_stop_options *options) {
	put_stop_options(on_target(ffsnd, "voice.stop", target), options);
	return request_send(ffsnd, METHOD_VOICE_STOP);
}

int ffsnd_voice_seek(struct ffsnd *ffsnd, int64_t voice, double position_ms, int64_t at) {
	if (on_voice(ffsnd, "voice.seek", voice)) {
		pack_double(put_key(ffsnd, "position_ms"), position_ms);
	}
	put_nonzero_int(ffsnd, "at", at);
	return request_send(ffsnd, METHOD_VOICE_SEEK);
}

int ffsnd_voice_seek_frame(struct ffsnd *ffsnd, int64_t voice, int64_t frame, int64_t at) {
	put_int(on_voice(ffsnd, "voice.seek", voice), "frame", ffsnd_int(frame));
	put_nonzero_int(ffsnd, "at", at);
	return request_send(ffsnd, METHOD_VOICE_SEEK);
}

int ffsnd_voice_status(struct ffsnd *ffsnd, int64_t voice,
		       struct ffsnd_voice_status_result *status) {
	int error = request_ask(on_voice(ffsnd, "voice.status", voice));
	int state = value_choice(answer_get(ffsnd, "state"), state_names);
	RESULT(status, .state = FFSND_VOICE_STATE_WAITING + state, GET_FLOAT(position_ms),
	       GET_INT(frame));
	return error;
}

int ffsnd_group_set(struct ffsnd *ffsnd, const char *group, int first, int last,
		    enum ffsnd_steal steal) {
	put_name(request_begin(ffsnd, "group.set"), "group", group);
	put_int(ffsnd, "first", ffsnd_int(first));
	put_int(ffsnd, "last", ffsnd_int(last));
	put_choice(ffsnd, "steal", steal, steal_choices);
	return request_send(ffsnd, METHOD_GROUP_SET);
}

int ffsnd_listener_set(struct ffsnd *ffsnd, const struct ffsnd_listener_options *options) {
	if (moves_add_listener(ffsnd, options)) {
		return FFSND_OK;
	}
	options = OPTIONS(request_begin(ffsnd, "listener.set"), options);
	PUT(at), PUT(ramp_ms);
	LISTENER_PARAMS(PUT_ROW)
	return request_send(ffsnd, METHOD_LISTENER_SET);
}
