#include "server/state/client.h"

#include <stdlib.h>

#include "ff8/game.h"
#include "server/rpc/connection.h"
#include "server/server.h"
#include "server/state/group.h"
#include "server/state/resume_point.h"
#include "server/trace/command_log.h"

#define OPERATOR_ID 1
#define LEAVE_FADE_MS 50

struct client *client_create(struct server *server, const char *name, pid_t pid) {
	uint32_t id = server->last_client_id + 1;
	struct client *client = malloc(sizeof(*client));
	struct mix_client *mix = client ? mix_client_create(id == OPERATOR_ID) : NULL;
	if (!mix) {
		free(client);
		return NULL;
	}
	server->last_client_id = id;
	*client = (struct client){
		.server = server,
		.holds = 1,
		.id = id,
		.pid = pid,
		.mix = mix,
		.state = {.next_voice = FIRST_OWN_VOICE,
			  .ff8 = {FF8_MASTER_MAX, {FF8_LEVEL_MAX, FF8_LEVEL_MAX}},
			  .listener = listener_defaults},
	};
	if (name) {
		snprintf(client->name.text, sizeof(client->name.text), "%s", name);
	} else {
		snprintf(client->name.text, sizeof(client->name.text), "client-%u", id);
	}
	list_init(&client->streams);
	list_init(&client->resume_points);
	list_init(&client->scheduled);
	list_init(&client->precedence.calls);
	for (enum job_kind kind = 0; kind < JOB_KINDS; kind++) {
		job_queue_init(&client->job_queues[kind]);
	}
	list_append(&server->clients, &client->link);
	return client;
}

void client_leave(struct client *client) {
	struct server *server = client->server;
	client->has_left = true;
	list_remove(&client->link);
	list_for_each(link, &server->connections) {
		struct connection *connection = CONTAINER_OF(link, struct connection, link);
		if (connection->client == client) {
			connection_close(connection);
		}
	}
	command_log_leave(client);
	struct command *command = command_create_or_die(server, client, MIX_LEAVE);
	command->mix.urgent = true;
	command->mix.ramp_frames = server_frames(server, LEAVE_FADE_MS);
	command_send(command);

	names_clear(client);
	group_forget_slots(client);
	client_release(client);
}

void client_destroy(struct client *client) {
	resume_point_forget_all(client);
	ff8_game_close(client->ff8_game);
	mix_client_destroy(client->mix);
	free(client);
}

struct client *client_find_id(struct server *server, uint64_t id) {
	list_for_each(link, &server->clients) {
		struct client *client = CONTAINER_OF(link, struct client, link);
		if (client->id == id) {
			return client;
		}
	}
	return NULL;
}

struct client *client_find_name(struct server *server, const char *name) {
	struct client *newest = NULL;
	list_for_each(link, &server->clients) {
		struct client *client = CONTAINER_OF(link, struct client, link);
		newest = strcmp(client->name.text, name) == 0 ? client : newest;
	}
	return newest;
}

struct client *client_find_mix(struct server *server, const struct mix_client *mix) {
	list_for_each(link, &server->clients) {
		struct client *client = CONTAINER_OF(link, struct client, link);
		if (client->mix == mix) {
			return client;
		}
	}
	return NULL;
}

void client_pack_id(struct pack *pack, uint32_t id) {
	if (id) {
		pack_unsigned(pack, "client", id);
	} else {
		pack_nil(pack, "client");
	}
}

bool client_is_operator(const struct client *client) {
	return client->id == OPERATOR_ID;
}
