#include "server/state/command.h"

#include <stdlib.h>
#include <string.h>

#include "server/state/status_table.h"

#define SPARE_MAX 2048
// What one client may ask of the audio thread before it has to wait for a period to pass.
#define WEIGHT_MAX 12288
#define WEIGHT_OF_START 4
// A manual clock hands endings back only when it moves, so there the bound has to be an error.
#define COMMANDS_MAX (1 << 17)

struct command *command_create(struct engine *engine, struct client *client, enum mix_op op) {
	struct command *command = engine->spare_commands;
	if (command) {
		engine->spare_commands = command->next;
		engine->spare_count--;
	} else if (!(command = malloc(sizeof(*command)))) {
		return NULL;
	}
	// Member by member, because clearing all of it would cost more than the rest of a set.
	command->engine = engine;
	command->client = client ? client_hold(client) : NULL;
	command->next = NULL;
	command->hooks = NULL;
	command->weight = op == MIX_VOICE_PLAY ? WEIGHT_OF_START : 1;
	command->holds = 1;
	command->is_accepted = command->is_sent = command->has_returned = false;
	list_init(&command->scheduled_link);

	memset(&command->mix, 0, offsetof(struct mix_command, order)); // the mixer sets the rest
	command->mix.op = op;
	command->mix.client = client ? client->mix : NULL;
	return command;
}

struct command *command_create_or_die(struct engine *engine, struct client *client,
				      enum mix_op op) {
	struct command *command = command_create(engine, client, op);
	if (!command) {
		log_error("out of memory");
		abort();
	}
	return command;
}

struct command *client_find_voice(struct client *client, uint64_t voice) {
	const struct list *starts = client_voice_bucket(client, voice);
	for (struct list *link = starts->previous; link != starts; link = link->previous) {
		struct command *start = CONTAINER_OF(link, struct command, voice_link);
		if (start->mix.voice_play.voice == voice) {
			return start;
		}
	}
	return NULL;
}

struct command *command_hold(struct command *command) {
	command->holds++;
	return command;
}

void command_release(struct command *command) {
	if (--command->holds > 0) {
		return;
	}
	struct engine *engine = command->engine;
	if (command->client) {
		client_release(command->client);
	}
	if (engine->spare_count == SPARE_MAX) {
		free(command);
		return;
	}
	command->next = engine->spare_commands;
	engine->spare_commands = command;
	engine->spare_count++;
}

void commands_free_spares(struct engine *engine) {
	for (struct command *next = NULL; engine->spare_commands; engine->spare_commands = next) {
		next = engine->spare_commands->next;
		free(engine->spare_commands);
	}
}

static void unschedule(struct command *command) {
	if (!list_empty(&command->scheduled_link)) {
		list_remove(&command->scheduled_link);
		command->client->scheduled_count--;
	}
}

static bool may_be_virtual(const struct mix_command *mix) {
	return mix->op == MIX_VOICE_PLAY && mix->voice_play.is_virtual;
}

static void take_back(struct command *command) {
	if (command->client && command->is_sent) {
		unschedule(command);
		command->client->out->voice_count -= command->mix.op == MIX_VOICE_PLAY;
		command->client->virtual_count -= may_be_virtual(&command->mix);
		command->client->command_count--;
		command->client->command_weight -= command->weight;
	}
	if (command->client && mix_command_is_start(&command->mix)) {
		status_table_remove(command->client->status_table, &command->mix);
	}
	command->has_returned = true;
	if (command->hooks && command->hooks->returned) {
		command->hooks->returned(command);
	}
	command_release(command);
}

static struct mixer_output *output_of(const struct command *command) {
	return command->client ? command->client->out : &command->engine->out;
}

void command_discard(struct command *command, enum mix_ending ending) {
	const struct mixer *mixer = output_of(command)->mixer;
	command->mix.frame = mixer ? mixer_frame(mixer) : 0;
	command->mix.ending = ending;
	take_back(command);
}

// These make the mixer look at every sound that the client has, playing or waiting.
static bool is_wide(const struct mix_command *mix) {
	switch (mix->op) {
	case MIX_VOICE_SET:
	case MIX_VOICE_STOP:
		return mix->voice_change.target != TARGET_VOICE;
	case MIX_BUS:
		return mix->bus.params.named & (BUS_PAUSED | BUS_CUTOFFS);
	case MIX_MUSIC_SET:
	case MIX_MUSIC_STOP:
	case MIX_RESET:
		return true;
	default:
		return false;
	}
}

void command_send(struct command *command) {
	struct client *client = command->client;
	struct mixer_output *out = output_of(command);
	struct mix_command *mix = &command->mix;
	if (mix->op == MIX_SETUP || (mix->op == MIX_VOLUME && !client) || mix->op == MIX_JOIN ||
	    mix->op == MIX_LEAVE) {
		command->engine->observer->own_command(command);
	}
	command->is_sent = true;
	mix->next = NULL;
	*(out->unsent ? &out->last_unsent->next : &out->unsent) = mix;
	out->last_unsent = mix;
	out->has_unsent_news |=
		mix->op != MIX_VOICE_SET && mix->op != MIX_LISTENER && mix->op != MIX_RECEIPT;
	if (!client) {
		return;
	}
	bool is_scheduled = mix->on || (mix->at && out->mixer && mix->at > mixer_frame(out->mixer));
	if (is_scheduled) {
		list_append(&client->scheduled, &command->scheduled_link);
		client->scheduled_count++;
	}
	// What stays out for long must weigh nothing, or it would hold its client back for as long.
	if (is_scheduled || mix->op == MIX_DRAIN) {
		command->weight = 0;
	} else if (is_wide(mix)) {
		command->weight += (client->partition->slots + client->scheduled_count +
				    client->virtual_count) /
				   4;
	}
	out->voice_count += mix->op == MIX_VOICE_PLAY;
	client->virtual_count += may_be_virtual(mix);
	client->command_count++;
	client->command_weight += command->weight;
}

void command_send_mark(struct engine *engine, const struct command_hooks *hooks, void *subject) {
	struct command *command = command_create_or_die(engine, NULL, MIX_MARK);
	command->hooks = hooks;
	command->subject = subject;
	command->mix.urgent = true;
	command_send(command);
}

// A start stays out until it ends, so it is found to have begun only when the count matters. One
// that waited for a cue counts until it ends.
static void recount_scheduled(struct client *client) {
	uint64_t now = mixer_frame(client->out->mixer);
	if (now == client->recounted_at) {
		return;
	}
	client->recounted_at = now;
	list_for_each(link, &client->scheduled) {
		struct command *command = CONTAINER_OF(link, struct command, scheduled_link);
		if (command->mix.op == MIX_VOICE_PLAY && !command->mix.on &&
		    command->mix.at < now) {
			unschedule(command);
		}
	}
}

bool commands_check_room(struct client *client, unsigned count, bool wait, struct fault *fault) {
	count += client->pending_commands;
	if (wait && client->scheduled_count + count > SCHEDULED_MAX) {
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

static void reminder_returned(struct command *mark) {
	struct client *client = mark->subject;
	client->is_reminded = false;
	client_release(client);
}

bool commands_hold_back(struct client *client) {
	if (client->command_weight < WEIGHT_MAX ||
	    (client->engine->manual_clock && !client->out->unsent)) {
		return false;
	}
	// Sets come back without waking anyone, so something must follow them that does.
	if (!client->is_reminded) {
		static const struct command_hooks hooks = {reminder_returned};
		client->is_reminded = true;
		command_send_mark(client->engine, &hooks, client_hold(client));
	}
	return true;
}

static void take_all_back(struct mix_command *mix) {
	for (struct mix_command *next = NULL; mix; mix = next) {
		next = mix->next;
		take_back(command_of(mix));
	}
}

bool commands_exchange(struct mixer_output *out) {
	struct mix_command *unsent = out->unsent;
	out->unsent = NULL;
	out->has_unsent_news = false;
	if (!out->mixer) {
		for (struct mix_command *mix = unsent; mix; mix = mix->next) {
			mix->ending = MIX_FAILED;
		}
		take_all_back(unsent);
		return unsent;
	}
	if (unsent) {
		mixer_submit(out->mixer, unsent, out->last_unsent);
		output_kick(out->output);
	}
	struct mix_command *returned = mixer_collect(out->mixer);
	for (struct mix_notice notice; mixer_take_notice(out->mixer, &notice);) {
		struct command *command = command_of(notice.command);
		if (command->hooks && command->hooks->noticed) {
			command->hooks->noticed(command, &notice);
		}
	}
	take_all_back(returned);
	return returned;
}

void commands_close(struct mixer_output *out) {
	struct mixer *mixer = out->mixer;
	out->mixer = NULL;
	take_all_back(mixer_destroy(mixer));
}
