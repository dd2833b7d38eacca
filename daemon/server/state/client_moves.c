#include "server/state/client_moves.h"

#include "base/prefault.h"
#include "protocol/moves.h"

static void set_open(const struct client *client, bool is_open) {
	struct move_ring *ring = client->moves.bytes;
	if (ring && is_open) {
		atomic_fetch_or(&ring->head, MOVE_RING_OPEN);
	} else if (ring) {
		atomic_fetch_and(&ring->head, ~MOVE_RING_OPEN);
	}
}

void client_moves_create(struct client *client) {
	if (shared_memory_create(&client->moves, "ffsnd-moves", sizeof(struct move_ring), true)) {
		prefault(client->moves.bytes, client->moves.size);
		set_open(client, !client->engine->moves_are_closed);
	}
}

void client_moves_review(struct engine *engine) {
	if (engine->moves_are_closed != engine->observer->is_watching(engine)) {
		engine->moves_are_closed = !engine->moves_are_closed;
		list_for_each(link, &engine->clients) {
			set_open(CONTAINER_OF(link, struct client, link),
				 !engine->moves_are_closed);
		}
	}
}

struct listener_params *client_listener(struct client *client) {
	struct move_ring *ring = client->moves.bytes;
	uint32_t named = ring ? atomic_exchange(&ring->listener_named, 0) : 0;
	if (named) {
		struct move move = move_copy(&ring->listener);
		move.voice = MOVE_LISTENER;
		move.named = named;
		if (move_is_valid(&move)) {
			struct listener_params params;
			move_read_listener(&move, &params);
			params_merge(&client->state.listener, &params);
		}
	}
	return &client->state.listener;
}
