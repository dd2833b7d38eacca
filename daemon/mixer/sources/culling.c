#include "mixer/sources/culling.h"

#include <math.h>
#include <sys/param.h>

#include "mixer/sources/awake_list.h"
#include "mixer/state/schedule.h"

#define culled_of(pointer) CONTAINER_OF(pointer, struct source, mix_link)

static bool has_settled(const struct mixer *mixer, const struct motion *motion) {
	return later(motion->smooth_until, motion->ramp_until) <= mixer->horizon;
}

static bool buses_have_settled(const struct mixer *mixer, const struct mix_client *client) {
	return has_settled(mixer, &client->buses.motion) &&
	       has_settled(mixer, &mixer->volume_motion);
}

// Streams and queues must go on consuming what they are given, and markers are told by the block.
static bool is_steady(const struct mixer *mixer, const struct source *source) {
	return !source->music && !source->is_stream && !source->inputs[0].head.is_queue &&
	       !source->has_markers && !source->binaural && !source->seeks &&
	       !source->ramp_blocks && source->silent_at == MIX_NEVER &&
	       has_settled(mixer, &source->controls.levels) &&
	       has_settled(mixer, &source->controls.space);
}

static bool is_point(const struct source *source) {
	return source->controls.now.placement == PLACED_BY_POSITION;
}

// Silent wherever it and its listener are.
static bool is_muted(const struct source *source) {
	const struct voice_params *params = &source->controls.now;
	return source->slot == MIX_VIRTUAL ||
	       (params->gain == 0 && !(is_point(source) && params->min_gain > 0));
}

static bool is_on_muted_bus(const struct mixer *mixer, const struct source *source) {
	const struct buses *buses = &source->client->buses;
	const struct ramp *volume = &mixer->volumes[buses->standard[source->bus]];
	return buses_have_settled(mixer, source->client) &&
	       (buses_gain(buses, source->bus, mixer->horizon) == 0 ||
		(buses->standard[source->bus] != BUS_MASTER && volume->to == 0));
}

static double range_margin(int range) {
	return ldexp(1, range + CULLED_RANGE_LOWEST);
}

// Where it waits for whatever could end its silence. NULL if that may be anything.
static struct list *list_for(const struct mixer *mixer, const struct source *source) {
	struct mix_client *client = source->client;
	if (is_muted(source)) {
		return &client->culled.muted;
	}
	double margin = is_point(source) ? listener_margin(&client->listener, &source->controls.now,
							   mixer->horizon)
					 : 0;
	if (margin >= range_margin(0)) {
		int range = MIN(ilogb(margin) - CULLED_RANGE_LOWEST, CULLED_RANGES - 1);
		return &client->culled.ranges[range].voices;
	}
	return is_on_muted_bus(mixer, source) ? &client->culled.on_muted_buses : NULL;
}

void culling_try(struct mixer *mixer, struct source *source) {
	if (!is_steady(mixer, source)) {
		return;
	}
	controls_evaluate(&source->controls, mixer->horizon, mixer->clock);
	struct list *list = list_for(mixer, source);
	// The Doppler shift of a listener that moves would not stay as it is.
	float pitch = source->client->listener.has_velocity
			      ? source->controls.now.pitch * (1 + source->deviation.pitch)
			      : source->pitch.now;
	uint64_t frames_left;
	if (!list || !playhead_time_left(&source->inputs[0].head, pitch, &frames_left)) {
		return;
	}
	source->pitch.now = source->pitch.goal = pitch;
	source->gains_moved = true;
	source->culled_until = mixer->horizon;
	source_set_state(mixer, source, SOURCE_CULLED);
	list_append(list, &source->mix_link);
	if (frames_left != UINT64_MAX) {
		schedule_ending(mixer, source->command, mixer->horizon + frames_left);
	}
}

void culling_catch_up(const struct mixer *mixer, struct source *source) {
	if (source->state != SOURCE_CULLED || source->culled_until == mixer->horizon) {
		return;
	}
	struct playhead *head = &source->inputs[0].head;
	source->block_pitch = source->pitch.now;
	playhead_advance(head, source->block_pitch, mixer->clock - source->culled_until);
	source->marked_at = mixer->clock;
	source->mark = playhead_position(head);
	playhead_advance(head, source->block_pitch, mixer->horizon - mixer->clock);
	source->culled_until = mixer->horizon;
}

void culling_restore(struct mixer *mixer, struct source *source) {
	culling_catch_up(mixer, source);
	if (playhead_ended(&source->inputs[0].head)) {
		source_set_state(mixer, source, SOURCE_OVER);
		return;
	}
	schedule_cancel_ending(mixer, source->command);
	source_set_state(mixer, source, SOURCE_AWAKE);
	source->next_update = 0;
}

static void file_again(struct mixer *mixer, struct source *source) {
	struct list *list = list_for(mixer, source);
	if (list) {
		list_remove(&source->mix_link);
		list_append(list, &source->mix_link);
	} else {
		culling_restore(mixer, source);
	}
}

void culling_follow_point(struct mixer *mixer, struct source *source) {
	const float *velocity = source->controls.now.velocity;
	if (velocity[0] != 0 || velocity[1] != 0 || velocity[2] != 0) {
		culling_restore(mixer, source); // its Doppler shift depends on where it is
	} else {
		file_again(mixer, source);
	}
}

void culling_follow_listener(struct mixer *mixer, struct mix_client *client,
			     struct listener_move move) {
	struct list due;
	list_init(&due);
	for (int i = 0; i < CULLED_RANGES; i++) {
		struct culled_range *range = &client->culled.ranges[i];
		range->moved = list_empty(&range->voices) ? 0 : range->moved + move.distance;
		if (range->moved > 0 && range->moved >= range_margin(i)) {
			range->moved = 0;
			list_move_all(&due, &range->voices);
		} else if (move.lowers_rolloff) {
			list_move_all(&due, &range->voices);
		}
	}
	list_for_each(link, &due) {
		file_again(mixer, culled_of(link));
		client->work++;
	}
}

void culling_follow_buses(struct mixer *mixer) {
	list_for_each(link, &mixer->clients) {
		struct mix_client *client = CONTAINER_OF(link, struct mix_client, link);
		if (client->changed_at == mixer->horizon && !buses_have_settled(mixer, client)) {
			list_for_each(voice, &client->culled.on_muted_buses) {
				culling_restore(mixer, culled_of(voice));
			}
		}
	}
}
