// The calls about voices, their groups and the listener.
#include "client-lib/src/names.h"
#include "client-lib/src/params.h"
#include "client-lib/src/value.h"

#define SLOTS_MAX 1024

static const char *const pan_law_names[] = {"power", "balance", NULL};
static const char *const steal_names[] = {"oldest", "quietest", "none", NULL};
static const char *const state_names[] = {"waiting", "playing", "paused", NULL};

static void put_speaker_gains(struct params *params, const float *gains) {
	if (gains) {
		struct container map = map_begin(put(params, "speakers"));
		for (int i = 0; i < FFSND_SPEAKERS; i++) {
			pack_float(map_add(&map, speaker_names[i]), gains[i]);
		}
	}
}

static void put_voice_options(struct params *params, const struct ffsnd_voice_options *options) {
	put_nonzero_int(params, "at", options->at);
	put_float(params, "gain", options->gain);
	put_float(params, "pitch", options->pitch);
	put_bool(params, "paused", options->paused);
	put_bool(params, "loop", options->loop);
	put_float(params, "pan", options->pan);
	put_choice(params, "pan_law", options->pan_law, pan_law_names);
	put_speaker_gains(params, options->speakers);
	put_vector(params, "position", options->position);
	put_vector(params, "velocity", options->velocity);
	put_bool(params, "relative", options->relative);
	put_float(params, "min_distance", options->min_distance);
	put_float(params, "max_distance", options->max_distance);
	put_bool(params, "mute_at_max", options->mute_at_max);
	put_vector(params, "direction", options->direction);
	put_float(params, "cone_inner", options->cone_inner);
	put_float(params, "cone_outer", options->cone_outer);
	put_float(params, "cone_gain", options->cone_gain);
	put_float(params, "occlusion", options->occlusion);
	put_float(params, "obstruction", options->obstruction);
	put_float(params, "reverb", options->reverb);
	put_int(params, "reverb_unit", options->reverb_unit);
}

int64_t ffsnd_voice_play(struct ffsnd *ffsnd, const char *sound,
			 const struct ffsnd_voice_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "voice.play");
	options = OPTIONS(&params, options);
	put_name(&params, "sound", sound);
	int64_t voice = put_new_voice(&params, options->voice);
	put_int(&params, "slot", options->slot);
	put_text(&params, "group", options->group);
	put_int(&params, "priority", options->priority);
	put_choice(&params, "bus", options->bus, bus_names);
	put_nonzero_double(&params, "offset_ms", options->offset_ms);
	put_nonzero_double(&params, "fade_ms", options->fade_ms);
	put_nonzero_int(&params, "loop_count", options->loop_count);
	if (options->ramp_ms != 0) {
		params_refuse(&params, "ramp_ms: only for a set; a play takes fade_ms");
	}
	put_voice_options(&params, options);
	int status = params_send(&params, METHOD_VOICE_PLAY);
	return status < 0 ? status : voice;
}

static void put_target(struct params *params, const struct ffsnd_target *target) {
	target = OPTIONS(params, target);
	if (target->slot_count > (target->slots ? SLOTS_MAX : 0)) {
		params_refuse(params, "slots: expected an array of at most %d", SLOTS_MAX);
	} else if (target->slots) {
		struct buffer *buffer = put(params, "slots");
		pack_array(buffer, target->slot_count);
		for (size_t i = 0; i < target->slot_count; i++) {
			pack_int(buffer, target->slots[i]);
		}
	}
	put_text(params, "group", target->group);
	put_if_true(params, "all", target->all);
}

static int send_set(struct params *params, const struct ffsnd_voice_options *options) {
	options = OPTIONS(params, options);
	if (options->voice || options->slot.given || options->group || options->priority.given ||
	    options->bus || options->offset_ms != 0 || options->fade_ms != 0 ||
	    options->loop_count) {
		params_refuse(params, "voice, slot, group, priority, bus, offset_ms, fade_ms and "
				      "loop_count are only for a play");
	}
	put_voice_options(params, options);
	put_nonzero_double(params, "ramp_ms", options->ramp_ms);
	return params_send(params, METHOD_VOICE_SET);
}

int ffsnd_voice_set(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_voice_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "voice.set");
	pack_int(put(&params, "voice"), voice);
	return send_set(&params, options);
}

int ffsnd_voice_set_many(struct ffsnd *ffsnd, const struct ffsnd_target *target,
			 const struct ffsnd_voice_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "voice.set");
	put_target(&params, target);
	return send_set(&params, options);
}

int ffsnd_voice_stop(struct ffsnd *ffsnd, int64_t voice, const struct ffsnd_stop_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "voice.stop");
	pack_int(put(&params, "voice"), voice);
	put_stop_options(&params, options);
	return params_send(&params, METHOD_VOICE_STOP);
}

int ffsnd_voice_stop_many(struct ffsnd *ffsnd, const struct ffsnd_target *target,
			  const struct ffsnd_stop_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "voice.stop");
	put_target(&params, target);
	put_stop_options(&params, options);
	return params_send(&params, METHOD_VOICE_STOP);
}

int ffsnd_voice_status(struct ffsnd *ffsnd, int64_t voice,
		       struct ffsnd_voice_status_result *status) {
	struct params params;
	params_begin(&params, ffsnd, "voice.status");
	pack_int(put(&params, "voice"), voice);
	int error = params_ask(&params);
	if (status) {
		status->state = FFSND_VOICE_STATE_WAITING +
				value_choice(ffsnd_value_get(params.result, "state"), state_names);
		status->position_ms = map_float(params.result, "position_ms");
	}
	return error;
}

int ffsnd_group_set(struct ffsnd *ffsnd, const char *group, int first, int last,
		    enum ffsnd_steal steal) {
	struct params params;
	params_begin(&params, ffsnd, "group.set");
	put_name(&params, "group", group);
	pack_int(put(&params, "first"), first);
	pack_int(put(&params, "last"), last);
	put_choice(&params, "steal", steal, steal_names);
	return params_send(&params, METHOD_GROUP_SET);
}

int ffsnd_listener_set(struct ffsnd *ffsnd, const struct ffsnd_listener_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "listener.set");
	options = OPTIONS(&params, options);
	put_nonzero_int(&params, "at", options->at);
	put_nonzero_double(&params, "ramp_ms", options->ramp_ms);
	put_vector(&params, "position", options->position);
	put_vector(&params, "velocity", options->velocity);
	put_vector(&params, "forward", options->forward);
	put_vector(&params, "up", options->up);
	put_float(&params, "rolloff", options->rolloff);
	put_float(&params, "doppler", options->doppler);
	put_float(&params, "metres_per_unit", options->metres_per_unit);
	put_bool(&params, "right_handed", options->right_handed);
	return params_send(&params, METHOD_LISTENER_SET);
}
