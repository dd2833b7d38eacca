#include "server/state/pending.h"

#include "server/state/job.h"
#include "server/state/relation.h"
#include "server/state/status_table.h"

#define call_of(pointer, member) CONTAINER_OF(pointer, struct call, member)

static struct list *index_for(struct client *client, uint64_t voice) {
	return &client->pending_by_voice[voice ? voice % VOICE_BUCKETS : VOICE_BUCKETS];
}

// Goes through a client's earlier pending calls in order, leaving out most that a later call is
// sure to pass. The call last given, and those before it, may cease to be pending meanwhile.
struct scan {
	const struct call *later;
	bool is_backward, is_indexed;
	const struct list *next[2], *end[2];
};

static struct scan scan_begin(const struct call *later, struct client *client, bool is_backward) {
	static struct list none = {&none, &none};
	uint64_t voice = relation_names_slots(later) ? 0 : relation_sole_voice(later);
	struct scan scan = {later, is_backward, voice != 0};
	scan.end[0] = voice ? index_for(client, voice) : &client->pending;
	scan.end[1] = voice ? index_for(client, 0) : &none;
	for (unsigned i = 0; i < 2; i++) {
		scan.next[i] = is_backward ? scan.end[i]->previous : scan.end[i]->next;
	}
	if (is_backward && later->is_pending) {
		scan.next[0] = (voice ? later->index_link : later->pending_link).previous;
	}
	return scan;
}

static struct call *scan_peek(const struct scan *scan, unsigned i) {
	const struct list *link = scan->next[i];
	return link == scan->end[i] ? NULL
	       : scan->is_indexed   ? call_of(link, index_link)
				    : call_of(link, pending_link);
}

static struct call *scan_next(struct scan *scan) {
	for (;;) {
		struct call *calls[] = {scan_peek(scan, 0), scan_peek(scan, 1)};
		unsigned i = !calls[0] || (calls[1] && (calls[1]->serial > calls[0]->serial) ==
							       scan->is_backward);
		if (!calls[i]) {
			return NULL;
		}
		scan->next[i] = scan->is_backward ? scan->next[i]->previous : scan->next[i]->next;
		if (!scan->later->is_pending || calls[i]->serial < scan->later->serial) {
			return calls[i];
		}
		if (!scan->is_backward) {
			return NULL;
		}
	}
}

// The newest of the earlier calls that this one follows, or NULL.
static struct call *find_leader(const struct call *call) {
	if (list_empty(&call->client->pending)) {
		return NULL;
	}
	struct scan scan = scan_begin(call, call->client, true);
	struct call *leader = scan_next(&scan);
	while (leader && relation_of_calls(leader, call) != FOLLOWS) {
		leader = scan_next(&scan);
	}
	return leader;
}

static void set_awaited(struct call *call, bool is_awaited) {
	call->engine->awaited_count += is_awaited - call->is_awaited;
	call->is_awaited = is_awaited;
}

static void become_pending(struct call *call) {
	call->is_pending = true;
	call->serial = engine_serial(call->engine);
	list_append(&call->client->pending, &call->pending_link);
	list_append(index_for(call->client, relation_sole_voice(call)), &call->index_link);
	list_init(&call->followers);
	call->client->pending_commands += call->command_count;
	call->engine->pending_count++;
	set_awaited(call, !call->is_held);
}

static void make_ready(struct call *call, struct list *ready) {
	list_remove(&call->follower_link);
	list_append(ready, &call->follower_link);
}

// Its commands have been sent or discarded, so its followers are free to go.
static void cease_pending(struct call *call, struct list *ready) {
	if (call->is_pending) {
		call->is_pending = false;
		list_remove(&call->pending_link);
		list_remove(&call->index_link);
		call->client->pending_commands -= call->command_count;
		call->engine->pending_count--;
		list_for_each(link, &call->followers) {
			make_ready(call_of(link, follower_link), ready);
		}
	}
}

static void send_call(struct call *call, struct list *ready);

// A seek is left behind: without its data it can do nothing, and it finds its track by a tag.
static void send_ahead(const struct call *later, struct client *client, struct list *ready) {
	struct scan scan = scan_begin(later, client, false);
	for (struct call *call = NULL; (call = scan_next(&scan));) {
		if (call->commands->mix.op != MIX_MUSIC_SEEK &&
		    relation_of_calls(call, later) != PASSES) {
			send_call(call, ready);
			if (call->waits == 0) {
				make_ready(call, ready);
			}
		}
	}
}

// Leaves in the call only the starts that still need their data.
static void send_call(struct call *call, struct list *ready) {
	struct engine *engine = call->engine;
	bool is_wide = false;
	for (const struct command *command = call->commands; engine->pending_count && command;
	     command = command->next) {
		is_wide |= relation_reaches_others(command);
	}
	if (is_wide) {
		list_for_each(link, &engine->clients) {
			send_ahead(call, CONTAINER_OF(link, struct client, link), ready);
		}
	} else if (engine->pending_count) {
		send_ahead(call, call->client, ready);
	}
	if (call->note) {
		engine->observer->sent(call);
	}
	call->is_sent = true;
	for (struct command **next = &call->commands, *command = NULL; (command = *next);) {
		command->mix.is_loading = call->waits > 0 && mix_command_is_start(&command->mix);
		if (command->mix.is_loading) {
			next = &command_hold(command)->next;
		} else {
			*next = command->next;
		}
		command_send(command);
	}
	cease_pending(call, ready);
}

static void release_start(struct command *supply) {
	command_release(supply->subject);
}

// Nobody's command, because the start's client may have left the mixer by now.
static void supply(struct command *start, bool failed) {
	static const struct command_hooks hooks = {release_start};
	struct command *command = command_create_or_die(start->engine, NULL, MIX_SUPPLY);
	command->hooks = &hooks;
	command->subject = start;
	command->mix.urgent = true;
	command->mix.supply.start = &start->mix;
	command->mix.supply.failed = failed;
	command_send(command);
}

// Supplies the starts that were sent ahead, or discards commands that never will be sent.
static void settle_commands(struct call *call, enum mix_ending ending) {
	for (struct command *command = NULL; (command = call->commands);) {
		call->commands = command->next;
		if (call->has_failed && command->is_accepted && !command->has_returned &&
		    command->hooks && command->hooks->failed) {
			command->hooks->failed(command);
		}
		command->is_accepted &= !(call->has_failed && call->answers_late);
		if (call->is_sent) {
			supply(command, call->has_failed);
		} else {
			command_discard(command, ending);
		}
	}
}

// For a call that has no wait left.
static void proceed(struct call *call, struct list *ready) {
	if (call->commands && !call->is_sent && !call->has_failed) {
		struct call *leader = call->is_pending ? find_leader(call) : NULL;
		if (leader) {
			list_append(&leader->followers, &call->follower_link);
			return;
		}
		send_call(call, ready);
	}
	cease_pending(call, ready);
	settle_commands(call, MIX_FAILED);
	if (call->note) {
		call->engine->observer->finished(call);
	}
	call->on_complete(call);
}

static void proceed_all(struct list *ready) {
	while (!list_empty(ready)) {
		struct call *call = call_of(ready->next, follower_link);
		list_remove(&call->follower_link);
		proceed(call, ready);
	}
}

bool call_follows(const struct call *call) {
	return call->commands && find_leader(call);
}

static bool must_wait(const struct call *call) {
	return (call->commands && call->waits > 1) || call_follows(call);
}

static bool has_room(struct call *call, bool waits) {
	bool is_scheduled = call->at && call->at > mixer_frame(call->client->out->mixer);
	for (const struct command *command = call->commands; command; command = command->next) {
		is_scheduled |= command->mix.on != ON_NOW;
	}
	return commands_check_room(call->client, call->command_count, waits || is_scheduled,
				   &call->fault);
}

bool call_has_room(struct call *call) {
	return has_room(call, must_wait(call));
}

bool call_accept(struct call *call, bool succeeded) {
	list_init(&call->follower_link);
	bool waits = succeeded && must_wait(call);
	if (succeeded && call->commands && !has_room(call, waits)) {
		succeeded = fault_prefix(&call->fault, "%s", call->method->name);
	}
	if (!succeeded) {
		call->has_failed = true;
		settle_commands(call, MIX_FAILED);
		return false;
	}
	for (struct command *command = call->commands; command; command = command->next) {
		command->is_accepted = true;
		if (mix_command_is_start(&command->mix)) {
			status_table_add(call->client->status_table, &command->mix);
		}
	}
	if (waits) {
		become_pending(call);
	}
	call->engine->observer->accepted(call);
	return true;
}

void call_resume(struct call *call, const struct fault *fault) {
	if (fault && !call->has_failed) {
		call->has_failed = true;
		call->fault = *fault;
		fault_prefix(&call->fault, "%s", call->method->name);
	}
	if (--call->waits > 0) {
		return;
	}
	if (call->is_awaited) {
		set_awaited(call, false);
	}
	if (call->note) {
		call->engine->observer->loaded(call);
	}
	struct list ready;
	list_init(&ready);
	proceed(call, &ready);
	proceed_all(&ready);
}

void call_start_job(struct call *call, struct job *job, enum job_kind kind, enum wait wait) {
	call_wait(call, wait);
	if (call->is_held) {
		job->kind = kind;
		call->held_job = job;
	} else {
		job_start(job, call->engine, call->client, kind);
	}
}

void call_hold(struct call *call) {
	call->is_held = true;
	call->held_job = NULL;
	call_wait(call, WAIT_FOR_DATA);
}

void call_release(struct call *call, const struct fault *fault) {
	call->is_held = false;
	if (call->held_job) {
		job_start(call->held_job, call->engine, call->client, call->held_job->kind);
	}
	call_resume(call, fault);
}

bool pending_has_start(const struct client *client, enum mix_op op, uint64_t voice_or_channel) {
	list_for_each(link, &client->pending) {
		for (const struct command *each = call_of(link, pending_link)->commands; each;
		     each = each->next) {
			const struct mix_command *mix = &each->mix;
			if (mix->op == op &&
			    voice_or_channel == (op == MIX_VOICE_PLAY ? mix->voice_play.voice
								      : mix->music_play.channel)) {
				return true;
			}
		}
	}
	return false;
}

void pending_abandon(struct client *client) {
	struct list ready;
	list_init(&ready);
	list_for_each(link, &client->pending) {
		struct call *call = call_of(link, pending_link);
		set_awaited(call, false);
		cease_pending(call, &ready);
		settle_commands(call, MIX_STOPPED);
	}
	proceed_all(&ready);
}
