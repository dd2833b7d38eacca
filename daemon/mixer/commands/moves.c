#include "mixer/commands/moves.h"

#include "mixer/commands/voices.h"
#include "mixer/sources/culling.h"
#include "mixer/state/schedule.h"
#include "protocol/moves.h"

void moves_set_listener(struct mixer *mixer, struct mix_client *client,
			const struct listener_params *params, uint64_t ramp_frames) {
	struct change change = mixer_change(mixer, ramp_frames);
	culling_follow_listener(mixer, client, listener_change(&client->listener, params, &change));
	client->changed_at = change.start;
}

// A move that no call could have made is passed over: only its own client can have written it.
static void apply_ring(struct mixer *mixer, struct mix_client *client) {
	// Only what a set of one voice reads. Clearing the rest would cost as much as a few moves.
	struct mix_command set;
	set.op = MIX_VOICE_SET;
	set.client = client;
	set.ramp_frames = 0;
	set.order = UINT64_MAX;
	set.voice_change.target = TARGET_VOICE;

	uint32_t tail = client->moves_tail;
	for (; tail != client->moves_head && schedule_may_move(mixer, client);
	     tail += MOVE_RING_STEP) {
		struct move move = move_copy(move_ring_at(client->moves, tail));
		if (!move_is_valid(&move)) {
			continue;
		}
		if (move.voice == MOVE_LISTENER) {
			struct listener_params params;
			move_read_listener(&move, &params);
			moves_set_listener(mixer, client, &params, 0);
		} else {
			set.voice_change.voice = move.voice;
			move_read_voice(&move, &set.voice_change.params);
			voices_change(mixer, &set);
		}
	}
	client->moves_tail = tail;
	atomic_store_explicit(&client->moves->tail, tail, memory_order_release);
}

void moves_resume(struct mixer *mixer) {
	mixer->has_moves_left = false;
	list_for_each(link, &mixer->clients) {
		struct mix_client *client = CONTAINER_OF(link, struct mix_client, link);
		if (client->moves_tail != client->moves_head) {
			apply_ring(mixer, client);
			mixer->has_moves_left |= client->moves_tail != client->moves_head;
		}
	}
}

void moves_take(struct mixer *mixer) {
	list_for_each(link, &mixer->clients) {
		struct mix_client *client = CONTAINER_OF(link, struct mix_client, link);
		uint32_t head = client->moves ? client->moves->head & ~MOVE_RING_OPEN : 0;
		if (head == client->moves_head) {
			continue;
		}
		client->moves_head = head;
		client->moves_order = mixer->submitted;
		if (head - client->moves_tail > MOVE_RING_SIZE * MOVE_RING_STEP) {
			client->moves_tail = head;
		}
	}
	moves_resume(mixer);
}
