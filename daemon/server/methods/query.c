#include "server/methods/query.h"

#include <sys/param.h>

// A flood of queries then holds only so many snapshots at a time.
#define QUERY_WEIGHT 64
// More than there can be slots, and few enough for a connection to take the answer.
#define VOICES_LISTED_MAX 16384

struct query {
	struct call *call;
	query_reply *answer;
	unsigned detail;
};

static void on_returned(struct command *command) {
	struct query *query = command->subject;
	struct mix_snapshot *snapshot = command->mix.query.snapshot;
	struct fault fault;
	bool answered = command->engine->out.mixer && command->engine->out.output;
	if (answered) {
		query->answer(query->call, snapshot, query->detail);
	} else {
		fault_set(&fault, FAULT_BUSY, "the daemon is ending");
	}
	call_resume(query->call, answered ? NULL : &fault);
	free(snapshot);
	free(query);
}

bool query_send(struct call *call, uint64_t voice, query_reply *answer, unsigned detail) {
	static const struct command_hooks hooks = {on_returned};
	bool is_wide = voice == QUERY_EVERY_VOICE;
	unsigned voices = is_wide ? MIN(call->client->out->voice_count, VOICES_LISTED_MAX) : 1;
	struct query *query = malloc(sizeof(*query));
	struct mix_snapshot *snapshot = mix_snapshot_create(
		1 + (is_wide ? clients_count_private(call->engine) : 0), voices);
	struct command *command =
		query && snapshot ? command_create(call->engine, call->client, MIX_QUERY) : NULL;
	if (!command) {
		free(query);
		free(snapshot);
		return fault_no_memory(&call->fault);
	}
	*query = (struct query){call, answer, detail};
	command->hooks = &hooks;
	command->subject = query;
	command->weight = QUERY_WEIGHT * snapshot->partition_room + 16 * voices;
	command->mix.urgent = true;
	command->mix.query.snapshot = snapshot;
	command->mix.query.voice = voice;
	call_wait(call, WAIT_FOR_RESULT);
	command_send(command);
	return true;
}
