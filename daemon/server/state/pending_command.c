#include "server/state/pending_command.h"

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
#define ORDERS_MAX (1 << 17)

void orders_init(struct orders *orders) {
	*orders = (struct orders){0};
}

void orders_release(struct orders *orders) {
	while (orders->spare) {
		struct order *order = order_of(orders->spare);
		orders->spare = order->command.next;
		free(order);
	}
}

struct order *order_create(struct server *server, struct client *client, enum mix_op op) {
	struct orders *orders = &server->orders;
	struct order *order = NULL;
	if (orders->spare) {
		order = order_of(orders->spare);
		orders->spare = order->command.next;
		orders->spare_count--;
	} else if (!(order = malloc(sizeof(*order)))) {
		return NULL;
	}
	// Member by member, because clearing the whole of it would cost more than the rest of a
	// set.
	order->server = server;
	order->client = client ? client_hold(client) : NULL;
	order->hooks = NULL;
	order->weight = 1;
	order->holds = 1;
	order->accepted = order->has_returned = order->is_refused = false;
	list_init(&order->scheduled_link);
	struct mix_command *command = &order->command;
	memset(command, 0, offsetof(struct mix_command, order)); // the mixer sets the rest
	command->op = op;
	command->client = client ? client->mix : NULL;
	return order;
}

struct order *order_create_or_die(struct server *server, struct client *client, enum mix_op op) {
	struct order *order = order_create(server, client, op);
	if (!order) {
		log_error("out of memory");
		abort();
	}
	return order;
}

struct order *order_hold(struct order *order) {
	order->holds++;
	return order;
}

void order_release(struct order *order) {
	if (--order->holds > 0) {
		return;
	}
	struct orders *orders = &order->server->orders;
	if (order->client) {
		client_release(order->client);
	}
	if (orders->spare_count == SPARE_MAX) {
		free(order);
		return;
	}
	order->command.next = orders->spare;
	orders->spare = &order->command;
	orders->spare_count++;
}

static void unschedule(struct order *order) {
	if (!list_empty(&order->scheduled_link)) {
		list_remove(&order->scheduled_link);
		order->client->scheduled_count--;
	}
}

static void take_back(struct order *order) {
	if (order->client && order->accepted) {
		unschedule(order);
		order->client->order_count--;
		order->client->order_weight -= order->weight;
	}
	order->has_returned = true;
	if (order->hooks) {
		order->hooks->returned(order);
	}
	order_release(order);
}

void order_discard(struct order *order) {
	order->command.ending = MIX_FAILED;
	take_back(order);
}

// These make the mixer look at every sound that the client has, playing or waiting.
static bool is_wide(const struct mix_command *command) {
	switch (command->op) {
	case MIX_VOICE_SET:
	case MIX_VOICE_STOP:
		return command->voice_change.target != TARGET_VOICE;
	case MIX_MUSIC_SET:
	case MIX_MUSIC_STOP:
	case MIX_RELEASE:
	case MIX_RESET:
		return true;
	default:
		return false;
	}
}

void order_send(struct order *order) {
	struct server *server = order->server;
	struct client *client = order->client;
	struct mix_command *command = &order->command;
	if (command->op == MIX_SETUP || command->op == MIX_VOLUME) {
		command_log_setting(server, command);
	}
	order->accepted = true;
	order_chain_append(&server->orders.outbox, command);
	server->orders.has_gates |= command->gate != 0;
	if (!client) {
		return;
	}
	// What stays out for long must weigh nothing, or it would hold its client back for as long.
	bool lingers = command->op == MIX_DRAIN;
	if (command->gate ||
	    (command->at && server->mixer && command->at > mixer_frame(server->mixer))) {
		list_append(&client->scheduled, &order->scheduled_link);
		client->scheduled_count++;
		order->due = command->at;
		order->gate = command->gate;
		lingers = true;
	}
	if (lingers) {
		order->weight = 0;
	} else if (command->op == MIX_VOICE_PLAY) {
		order->weight = 4; // every slot's worth is still a third of WEIGHT_MAX
	} else {
		order->weight +=
			is_wide(command) ? (server->slots + client->scheduled_count) / 4 : 0;
		order->weight += command_log_is_wanted(server) ? COMMAND_LOG_WEIGHT : 0;
	}
	client->order_count++;
	client->order_weight += order->weight;
}

static void drop_gated(struct orders *orders, uint64_t gate) {
	struct mix_command *command = orders->outbox.first;
	struct order_chain dropped = {0};
	orders->outbox = (struct order_chain){0};
	for (struct mix_command *next = NULL; command; command = next) {
		next = command->next;
		order_chain_append(command->gate == gate ? &dropped : &orders->outbox, command);
	}
	for (struct mix_command *next = NULL; dropped.first; dropped.first = next) {
		next = dropped.first->next;
		struct mixer *mixer = order_of(dropped.first)->server->mixer;
		dropped.first->frame = mixer ? mixer_frame(mixer) : 0;
		order_discard(order_of(dropped.first));
	}
}

// With a manual clock, a gate holds up the outbox itself. Time stands still meanwhile, so nothing
// is delayed, and what is heard cannot depend on which worker finished first.
static bool gates_hold_outbox(const struct server *server) {
	return server->manual_clock && server->mixer;
}

void orders_open_gate(struct client *client, uint64_t gate, bool failed) {
	struct server *server = client->server;
	failed = failed || client->has_left;
	if (gates_hold_outbox(server) && failed) {
		drop_gated(&server->orders, gate);
	} else if (gates_hold_outbox(server)) {
		for (struct mix_command *held = server->orders.outbox.first; held;
		     held = held->next) {
			held->gate = held->gate == gate ? 0 : held->gate;
		}
	} else if (!client->has_left) {
		struct order *order = order_create_or_die(server, client, MIX_RELEASE);
		order->command.release.gate = gate;
		order->command.release.failed = failed;
		order_send(order);
	}
}

void orders_refuse_gate(struct client *client, uint64_t gate) {
	list_for_each(link, &client->scheduled) {
		struct order *order = CONTAINER_OF(link, struct order, scheduled_link);
		order->is_refused |= order->gate == gate;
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
		struct order *order = CONTAINER_OF(link, struct order, scheduled_link);
		if (order->holds == 1 && order->command.op == MIX_VOICE_PLAY && order->due < now) {
			unschedule(order);
		}
	}
}

bool orders_check_room(struct client *client, unsigned count, bool scheduled, struct fault *fault) {
	if (scheduled && client->scheduled_count + count > SCHEDULED_MAX) {
		recount_scheduled(client);
		if (client->scheduled_count + count > SCHEDULED_MAX) {
			return fault_set(
				fault, FAULT_LIMIT,
				"a client may have %d scheduled or pending commands at most",
				SCHEDULED_MAX);
		}
	}
	return client->order_count + count <= ORDERS_MAX ||
	       fault_set(fault, FAULT_LIMIT, "%d commands are waiting for the clock to move",
			 ORDERS_MAX);
}

static void reminder_returned(struct order *order) {
	order->client->is_reminded = false;
}

bool orders_hold_back(struct client *client) {
	struct server *server = client->server;
	if (client->order_weight < WEIGHT_MAX ||
	    (server->manual_clock && orders_are_lent(server))) {
		return false;
	}
	// Sets come back without waking anyone, so something must follow them that does.
	if (!client->is_reminded) {
		static const struct order_hooks hooks = {reminder_returned};
		struct order *order = order_create_or_die(server, client, MIX_MARK);
		order->hooks = &hooks;
		order->command.urgent = true;
		client->is_reminded = true;
		order_send(order);
	}
	return true;
}

bool orders_are_lent(const struct server *server) {
	return !server->orders.outbox.first;
}

static bool lend(struct server *server) {
	struct order_chain *outbox = &server->orders.outbox;
	struct order_chain lent = *outbox;
	struct mix_command *held = NULL;
	if (gates_hold_outbox(server) && server->orders.has_gates) {
		lent.last = NULL;
		for (held = outbox->first; held && !held->gate; held = held->next) {
			lent.last = held;
		}
	}
	if (!lent.first || !lent.last) {
		return false;
	}
	outbox->first = held;
	server->orders.has_gates = held;
	lent.last->next = NULL;
	mixer_submit(server->mixer, lent.first, lent.last);
	output_kick(server->output);
	return true;
}

static void take_all_back(struct mix_command *command) {
	for (struct mix_command *next = NULL; command; command = next) {
		next = command->next;
		take_back(order_of(command));
	}
}

static void take_reports(struct server *server) {
	struct mix_notice notice;
	while (mixer_take_notice(server->mixer, &notice)) {
		struct order *order = order_of(notice.command);
		if (order->hooks && order->hooks->noticed) {
			order->hooks->noticed(order, &notice);
		}
	}
	uint64_t lost = mixer_lost_notices(server->mixer);
	if (lost != server->orders.lost_notices) {
		event_count_lost(server, lost - server->orders.lost_notices);
		server->orders.lost_notices = lost;
	}
	struct mix_meters meters;
	while (mixer_take_meters(server->mixer, &meters)) {
		event_send_meters(server, &meters);
	}
}

static void drop_outbox(struct orders *orders) {
	while (orders->outbox.first) {
		struct mix_command *command = orders->outbox.first;
		orders->outbox.first = command->next;
		order_discard(order_of(command));
	}
}

bool orders_exchange(struct server *server) {
	if (!server->mixer) {
		drop_outbox(&server->orders);
		return false;
	}
	bool has_lent = lend(server);
	struct mix_command *returned = mixer_collect(server->mixer);
	take_reports(server);
	take_all_back(returned);
	return returned || (has_lent && server->manual_clock);
}

void orders_close(struct server *server) {
	struct mixer *mixer = server->mixer;
	server->mixer = NULL;
	struct mix_command *returned = mixer_destroy(mixer);
	for (struct mix_command *command = returned; command; command = command->next) {
		command->ending = command->op == MIX_QUERY ? MIX_FAILED : command->ending;
	}
	take_all_back(returned);
}
