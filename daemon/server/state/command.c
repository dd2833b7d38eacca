#include "server/state/command.h"

#include <stdlib.h>

#include "base/log.h"
#include "server/trace/command_log.h"

#define SPARE_MAX 2048
// What one client may ask of the audio thread before it has to wait for a period to pass.
#define WEIGHT_MAX 12288
// A command that is traced or monitored costs the control thread this many more, and a period's
// worth come back at once. A set for every slot still fits in one period.
#define COMMAND_LOG_WEIGHT 7
// A manual clock hands endings back only when it moves, so there the bound has to be an error.
#define COMMANDS_MAX (1 << 17)

void commands_init(struct commands *commands) {
	*commands = (struct commands){0};
}

void commands_release(struct commands *commands) {
	while (commands->spare) {
		struct command *command = command_of(commands->spare);
		commands->spare = command->mix.next;
		free(command);
	}
}

struct command *command_create(struct server *server, struct client *client, enum mix_op op) {
	struct commands *commands = &server->commands;
	struct command *command = NULL;
	if (commands->spare) {
		command = command_of(commands->spare);
		commands->spare = command->mix.next;
		commands->spare_count--;
	} else if (!(command = malloc(sizeof(*command)))) {
		return NULL;
	}
	// Member by member, because clearing the whole of it would cost more than the rest of a
	// set.
	command->server = server;
	command->client = client ? client_hold(client) : NULL;
	command->hooks = NULL;
	command->weight = 1;
	command->holds = 1;
	command->accepted = command->has_returned = command->is_refused = false;
	list_init(&command->scheduled_link);
	struct mix_command *mix = &command->mix;
	memset(mix, 0, offsetof(struct mix_command, order)); // the mixer sets the rest
	mix->op = op;
	mix->client = client ? client->mix : NULL;
	return command;
}

struct command *command_create_or_die(struct server *server, struct client *client,
				      enum mix_op op) {
	struct command *command = command_create(server, client, op);
	if (!command) {
		log_error("out of memory");
		abort();
	}
	return command;
}

struct command *command_hold(struct command *command) {
	command->holds++;
	return command;
}

void command_release(struct command *command) {
	if (--command->holds > 0) {
		return;
	}
	struct commands *commands = &command->server->commands;
	if (command->client) {
		client_release(command->client);
	}
	if (commands->spare_count == SPARE_MAX) {
		free(command);
		return;
	}
	command->mix.next = commands->spare;
	commands->spare = &command->mix;
	commands->spare_count++;
}

static void unschedule(struct command *command) {
	if (!list_empty(&command->scheduled_link)) {
		list_remove(&command->scheduled_link);
		command->client->scheduled_count--;
	}
}

static void take_back(struct command *command) {
	if (command->client && command->accepted) {
		unschedule(command);
		command->client->command_count--;
		command->client->command_weight -= command->weight;
	}
	command->has_returned = true;
	if (command->hooks) {
		command->hooks->returned(command);
	}
	command_release(command);
}

void command_discard(struct command *command) {
	command->mix.ending = MIX_FAILED;
	take_back(command);
}

// These make the mixer look at every sound that the client has, playing or waiting.
static bool is_wide(const struct mix_command *mix) {
	switch (mix->op) {
	case MIX_VOICE_SET:
	case MIX_VOICE_STOP:
		return mix->voice_change.target != TARGET_VOICE;
	case MIX_MUSIC_SET:
	case MIX_MUSIC_STOP:
	case MIX_RELEASE:
	case MIX_RESET:
		return true;
	default:
		return false;
	}
}

void command_send(struct command *command) {
	struct server *server = command->server;
	struct client *client = command->client;
	struct mix_command *mix = &command->mix;
	if (mix->op == MIX_SETUP || mix->op == MIX_VOLUME) {
		command_log_setting(server, mix);
	}
	command->accepted = true;
	command_chain_append(&server->commands.outbox, mix);
	server->commands.has_gates |= mix->gate != 0;
	if (!client) {
		return;
	}
	// What stays out for long must weigh nothing, or it would hold its client back for as long.
	bool lingers = mix->op == MIX_DRAIN;
	if (mix->gate || (mix->at && server->mixer && mix->at > mixer_frame(server->mixer))) {
		list_append(&client->scheduled, &command->scheduled_link);
		client->scheduled_count++;
		command->due = mix->at;
		command->gate = mix->gate;
		lingers = true;
	}
	if (lingers) {
		command->weight = 0;
	} else if (mix->op == MIX_VOICE_PLAY) {
		command->weight = 4; // every slot's worth is still a third of WEIGHT_MAX
	} else {
		command->weight += is_wide(mix) ? (server->slots + client->scheduled_count) / 4 : 0;
		command->weight += command_log_is_wanted(server) ? COMMAND_LOG_WEIGHT : 0;
	}
	client->command_count++;
	client->command_weight += command->weight;
}

static void drop_gated(struct commands *commands, uint64_t gate) {
	struct mix_command *mix = commands->outbox.first;
	struct command_chain dropped = {0};
	commands->outbox = (struct command_chain){0};
	for (struct mix_command *next = NULL; mix; mix = next) {
		next = mix->next;
		command_chain_append(mix->gate == gate ? &dropped : &commands->outbox, mix);
	}
	for (struct mix_command *next = NULL; dropped.first; dropped.first = next) {
		next = dropped.first->next;
		struct mixer *mixer = command_of(dropped.first)->server->mixer;
		dropped.first->frame = mixer ? mixer_frame(mixer) : 0;
		command_discard(command_of(dropped.first));
	}
}

// With a manual clock, a gate holds up the outbox itself. Time stands still meanwhile, so nothing
// is delayed, and what is heard cannot depend on which worker finished first.
static bool gates_hold_outbox(const struct server *server) {
	return server->manual_clock && server->mixer;
}

void commands_open_gate(struct client *client, uint64_t gate, bool failed) {
	struct server *server = client->server;
	failed = failed || client->has_left;
	if (gates_hold_outbox(server) && failed) {
		drop_gated(&server->commands, gate);
	} else if (gates_hold_outbox(server)) {
		for (struct mix_command *held = server->commands.outbox.first; held;
		     held = held->next) {
			held->gate = held->gate == gate ? 0 : held->gate;
		}
	} else if (!client->has_left) {
		struct command *command = command_create_or_die(server, client, MIX_RELEASE);
		command->mix.release.gate = gate;
		command->mix.release.failed = failed;
		command_send(command);
	}
}

void commands_refuse_gate(struct client *client, uint64_t gate) {
	list_for_each(link, &client->scheduled) {
		struct command *command = CONTAINER_OF(link, struct command, scheduled_link);
		command->is_refused |= command->gate == gate;
	}
}

// A start stays out until it ends, so it is found to have begun only when the count matters.
static void recount_scheduled(struct client *client) {
	uint64_t now = mixer_frame(client->server->mixer);
	if (now == client->recounted_at) {
		return;
	}
	client->recounted_at = now;
	list_for_each(link, &client->scheduled) {
		struct command *command = CONTAINER_OF(link, struct command, scheduled_link);
		if (command->holds == 1 && command->mix.op == MIX_VOICE_PLAY &&
		    command->due < now) {
			unschedule(command);
		}
	}
}

bool commands_check_room(struct client *client, unsigned count, bool scheduled,
			 struct fault *fault) {
	if (scheduled && client->scheduled_count + count > SCHEDULED_MAX) {
		recount_scheduled(client);
		if (client->scheduled_count + count > SCHEDULED_MAX) {
			return fault_set(
				fault, FAULT_LIMIT,
				"a client may have %d scheduled or pending commands at most",
				SCHEDULED_MAX);
		}
	}
	return client->command_count + count <= COMMANDS_MAX ||
	       fault_set(fault, FAULT_LIMIT, "%d commands are waiting for the clock to move",
			 COMMANDS_MAX);
}

static void reminder_returned(struct command *command) {
	command->client->is_reminded = false;
}

bool commands_hold_back(struct client *client) {
	struct server *server = client->server;
	if (client->command_weight < WEIGHT_MAX ||
	    (server->manual_clock && commands_are_lent(server))) {
		return false;
	}
	// Sets come back without waking anyone, so something must follow them that does.
	if (!client->is_reminded) {
		static const struct command_hooks hooks = {reminder_returned};
		struct command *command = command_create_or_die(server, client, MIX_MARK);
		command->hooks = &hooks;
		command->mix.urgent = true;
		client->is_reminded = true;
		command_send(command);
	}
	return true;
}

bool commands_are_lent(const struct server *server) {
	return !server->commands.outbox.first;
}

static bool lend(struct server *server) {
	struct command_chain *outbox = &server->commands.outbox;
	struct command_chain lent = *outbox;
	struct mix_command *held = NULL;
	if (gates_hold_outbox(server) && server->commands.has_gates) {
		lent.last = NULL;
		for (held = outbox->first; held && !held->gate; held = held->next) {
			lent.last = held;
		}
	}
	if (!lent.first || !lent.last) {
		return false;
	}
	outbox->first = held;
	server->commands.has_gates = held;
	lent.last->next = NULL;
	mixer_submit(server->mixer, lent.first, lent.last);
	output_kick(server->output);
	return true;
}

static void take_all_back(struct mix_command *mix) {
	for (struct mix_command *next = NULL; mix; mix = next) {
		next = mix->next;
		take_back(command_of(mix));
	}
}

static void take_reports(struct server *server) {
	struct mix_notice notice;
	while (mixer_take_notice(server->mixer, &notice)) {
		struct command *command = command_of(notice.command);
		if (command->hooks && command->hooks->noticed) {
			command->hooks->noticed(command, &notice);
		}
	}
	uint64_t lost = mixer_lost_notices(server->mixer);
	if (lost != server->commands.lost_notices) {
		event_count_lost(server, lost - server->commands.lost_notices);
		server->commands.lost_notices = lost;
	}
	struct mix_meters meters;
	while (mixer_take_meters(server->mixer, &meters)) {
		event_send_meters(server, &meters);
	}
}

static void drop_outbox(struct commands *commands) {
	while (commands->outbox.first) {
		struct mix_command *mix = commands->outbox.first;
		commands->outbox.first = mix->next;
		command_discard(command_of(mix));
	}
}

bool commands_exchange(struct server *server) {
	if (!server->mixer) {
		drop_outbox(&server->commands);
		return false;
	}
	bool has_lent = lend(server);
	struct mix_command *returned = mixer_collect(server->mixer);
	take_reports(server);
	take_all_back(returned);
	return returned || (has_lent && server->manual_clock);
}

void commands_close(struct server *server) {
	struct mixer *mixer = server->mixer;
	server->mixer = NULL;
	struct mix_command *returned = mixer_destroy(mixer);
	for (struct mix_command *mix = returned; mix; mix = mix->next) {
		mix->ending = mix->op == MIX_QUERY ? MIX_FAILED : mix->ending;
	}
	take_all_back(returned);
}
