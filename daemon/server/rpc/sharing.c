#include "server/rpc/sharing.h"

#include <stdio.h>
#include <unistd.h>

#include "server/rpc/uploads.h"
#include "server/state/client_moves.h"
#include "server/state/status_table.h"

// Outlives its connection until the mixer has written it for the last time.
struct receipt {
	struct client *client;
	unsigned index, holds;
	uint64_t voices, music, moves; // as last sent
};

static struct receipt *receipt_create(struct client *client) {
	struct status_table *table = client->status_table;
	bool *spare = memchr(table->receipt_is_taken, false, SHARED_RECEIPTS);
	struct receipt *receipt = spare ? malloc(sizeof(*receipt)) : NULL;
	if (receipt) {
		*spare = true;
		*receipt = (struct receipt){client_hold(client),
					    (unsigned)(spare - table->receipt_is_taken), 1};
		table->shared->receipts[receipt->index].voices = 0;
		table->shared->receipts[receipt->index].music = 0;
		table->shared->receipts[receipt->index].moves = 0;
	}
	return receipt;
}

static void receipt_release(struct receipt *receipt) {
	if (--receipt->holds == 0) {
		receipt->client->status_table->receipt_is_taken[receipt->index] = false;
		client_release(receipt->client);
		free(receipt);
	}
}

// The path is for a library that cannot receive descriptors, as under Wine.
static void offer(struct call *call, const char *key, const struct shared_memory *memory) {
	struct connection *connection = request_of(call)->connection;
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), memory->descriptor);
	pack_text(call_result(call), key, path);
	connection->descriptors[connection->descriptor_count++] = memory->descriptor;
}

void sharing_begin(struct call *call) {
	struct connection *connection = request_of(call)->connection;
	struct client *client = call->client;
	// A client that the mixer already knows has sounds that a new table would lack.
	if (connection->is_founder && (client->status_table = status_table_create())) {
		client_moves_create(client);
		mix_client_share(client->mix, client->status_table->shared, client->moves.bytes);
	}
	connection->receipt = client->status_table ? receipt_create(client) : NULL;
	if (!(connection->uploads = uploads_create())) {
		return;
	}
	struct pack *result = call_result(call);
	pack_map(result, "shared");
	pack_boolean(result, "manual_clock", call->engine->manual_clock);
	if (connection->receipt) {
		offer(call, "status", &client->status_table->memory);
		pack_unsigned(result, "receipt", connection->receipt->index);
	}
	if (uploads_ring(connection->uploads)->bytes) {
		offer(call, "ring", uploads_ring(connection->uploads));
	}
	if (connection->is_founder && connection->receipt && client->moves.bytes) {
		offer(call, "moves", &client->moves);
	}
	pack_end(result);
}

static bool opens_music(const struct call *call) {
	for (const struct command *command = call->commands; command; command = command->next) {
		if (command->mix.op == MIX_MUSIC_PLAY || command->mix.op == MIX_MUSIC_SEEK) {
			return true;
		}
	}
	return false;
}

static uint64_t count_before_pending_music(const struct connection *connection) {
	if (connection->client->waiting_readers) {
		list_for_each(link, &connection->client->pending) {
			const struct call *call = CONTAINER_OF(link, struct call, pending_link);
			if (request_of(call)->connection == connection && opens_music(call)) {
				return request_of(call)->number - 1;
			}
		}
	}
	return connection->messages;
}

static void on_returned(struct command *command) {
	receipt_release(command->subject);
}

// It is nobody's command, so that it costs the client none of its budget and changes no sound.
static void confirm(struct connection *connection) {
	static const struct command_hooks hooks = {on_returned};
	struct receipt *receipt = connection->receipt;
	if (!receipt || receipt->moves == connection->messages) {
		return;
	}
	uint64_t music = count_before_pending_music(connection);
	// A move must pass neither a call that is pending nor one that later messages wait for.
	bool waits = connection->blocker || !list_empty(&connection->client->pending);
	uint64_t moves = waits ? 0 : connection->messages;
	if (receipt->voices == connection->messages && receipt->music == music && !moves) {
		return;
	}
	receipt->voices = connection->messages;
	receipt->music = music;
	receipt->moves = moves;
	receipt->holds++;
	struct command *command = command_create_or_die(connection->rpc->engine, NULL, MIX_RECEIPT);
	command->hooks = &hooks;
	command->subject = receipt;
	command->mix.receipt = (struct mix_receipt){
		&receipt->client->status_table->shared->receipts[receipt->index], receipt->voices,
		music, moves, receipt->client->mix};
	command_send(command);
}

bool sharing_continue(struct connection *connection) {
	confirm(connection);
	struct uploads *uploads = connection->uploads;
	return uploads &&
	       (uploads_continue(uploads) ||
		(connection->has_ended && !connection->has_input && uploads_abandon(uploads)));
}

void sharing_end(struct connection *connection) {
	uploads_destroy(connection->uploads);
	connection->uploads = NULL;
	connection->descriptor_count = 0;
	if (connection->receipt) {
		receipt_release(connection->receipt);
		connection->receipt = NULL;
	}
}
