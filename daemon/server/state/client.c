#include "server/state/client.h"

#include <stdlib.h>

#include "server/state/status_table.h"

#define OPERATOR_ID 1
#define FF8_MASTER_INITIAL 100

struct client *client_create(struct engine *engine, const char *name, pid_t pid,
			     const struct private_options *own) {
	uint32_t id = engine->last_client_id + 1;
	struct client *client = malloc(sizeof(*client));
	struct mix_client *mix =
		own ? mix_client_create_private(engine->rate, own->slots, own->hrtf)
		    : mix_client_create(id == OPERATOR_ID);
	if (!client || !mix) {
		mix_client_destroy(mix);
		free(client);
		return NULL;
	}
	engine->last_client_id = id;
	*client = (struct client){
		.engine = engine,
		.holds = 1,
		.id = id,
		.pid = pid,
		.out = &engine->out,
		.mix = mix,
		.partition = own ? &client->own_partition : &engine->shared,
		.own_partition.slots = own ? own->slots : 0,
		.has_headphones = own && own->hrtf,
		.state = {.next_voice = FIRST_OWN_VOICE,
			  .ff8 = {FF8_MASTER_INITIAL, {CURVE_STEPS - 1, CURVE_STEPS - 1}},
			  .listener = listener_defaults},
	};
	if (name) {
		snprintf(client->name.text, sizeof(client->name.text), "%s", name);
	} else {
		snprintf(client->name.text, sizeof(client->name.text), "client-%u", id);
	}
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		mix_client_set_volume(mix, bus,
				      settings_volume(engine->settings, client->name.text, bus));
	}
	client->bus_count = BUS_COUNT;
	for (enum bus bus = 0; bus < BUSES_MAX; bus++) {
		client->state.buses[bus] = bus_defaults;
	}
	for (unsigned i = 0; i < VOICE_BUCKETS; i++) {
		list_init(&client->voices[i]);
	}
	list_init(&client->streams);
	list_init(&client->resume_points.points);
	list_init(&client->scheduled);
	list_init(&client->pending);
	for (size_t i = 0; i < COUNT_OF(client->pending_by_voice); i++) {
		list_init(&client->pending_by_voice[i]);
	}
	for (enum job_kind kind = 0; kind < JOB_KINDS; kind++) {
		list_init(&client->job_queues[kind].jobs);
		list_init(&client->job_queues[kind].link);
	}
	list_append(&engine->clients, &client->link);
	return client;
}

void client_destroy(struct client *client) {
	resume_points_clear(&client->resume_points);
	if (client->ff8_game) {
		client->close_ff8_game(client->ff8_game);
	}
	partition_release(&client->own_partition);
	mix_client_destroy(client->mix);
	status_table_destroy(client->status_table);
	shared_memory_release(&client->moves);
	free(client);
}

bool clients_check_slots(const struct engine *engine, unsigned slots, struct fault *fault) {
	unsigned left = PRIVATE_SLOTS_MAX;
	list_for_each(link, &engine->clients) {
		left -= CONTAINER_OF(link, struct client, link)->own_partition.slots;
	}
	return slots <= left ||
	       fault_set(fault, FAULT_LIMIT,
			 "voices: private clients may have %d slots in all; %u are left, not %u",
			 PRIVATE_SLOTS_MAX, left, slots);
}

unsigned clients_count_private(const struct engine *engine) {
	unsigned count = 0;
	list_for_each(link, &engine->clients) {
		count += client_is_private(CONTAINER_OF(link, struct client, link));
	}
	return count;
}

struct client *client_find_id(struct engine *engine, uint64_t id) {
	list_for_each(link, &engine->clients) {
		struct client *client = CONTAINER_OF(link, struct client, link);
		if (client->id == id) {
			return client;
		}
	}
	return NULL;
}

struct client *client_find_name(struct engine *engine, const char *name) {
	struct client *newest = NULL;
	list_for_each(link, &engine->clients) {
		struct client *client = CONTAINER_OF(link, struct client, link);
		newest = strcmp(client->name.text, name) == 0 ? client : newest;
	}
	return newest;
}

struct client *client_find_mix(struct engine *engine, const struct mix_client *mix) {
	list_for_each(link, &engine->clients) {
		struct client *client = CONTAINER_OF(link, struct client, link);
		if (client->mix == mix) {
			return client;
		}
	}
	return NULL;
}

bool client_take_files(struct client *client, unsigned count, struct fault *fault) {
	if (client->open_files + count > client->engine->client_files_max) {
		return fault_set(fault, FAULT_LIMIT,
				 "a client's music and banks may keep %u files open at most",
				 client->engine->client_files_max);
	}
	client->open_files += count;
	return true;
}

bool client_is_operator(const struct client *client) {
	return client->id == OPERATOR_ID;
}
