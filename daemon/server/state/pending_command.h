// A mixer command, with what the server must remember until it comes back.
#ifndef FFSND_PENDING_COMMAND_H
#define FFSND_PENDING_COMMAND_H

#include "common/fault.h"
#include "mixer/state/report.h"

#define SCHEDULED_MAX 8192 // for each client

struct client;
struct order;
struct server;

struct order_hooks {
	// Always called once. `order->accepted` is false if its call failed before it was sent.
	void (*returned)(struct order *order);
	void (*noticed)(struct order *order, const struct mix_notice *notice);
};

struct order {
	struct server *server;
	struct client *client; // NULL for the daemon's own
	const struct order_hooks *hooks;
	void *subject;   // the hooks' own
	unsigned weight; // about how much of the audio thread's time it takes
	unsigned holds;
	bool accepted, has_returned;
	struct list scheduled_link;
	uint64_t due, gate; // as they were sent; the mixer is free to change the command's
	bool is_refused;    // its call was answered with an error after all, so it has no ending
	struct mix_command command;
};

struct order_chain {
	struct mix_command *first, *last;
};

struct orders {
	struct order_chain outbox;
	bool has_gates; // in the outbox, possibly
	struct mix_command *spare;
	unsigned spare_count;
	uint64_t lost_notices;
};

static inline struct order *order_of(struct mix_command *command) {
	return CONTAINER_OF(command, struct order, command);
}

static inline void order_chain_append(struct order_chain *chain, struct mix_command *command) {
	command->next = NULL;
	*(chain->first ? &chain->last->next : &chain->first) = command;
	chain->last = command;
}

void orders_init(struct orders *orders);
void orders_release(struct orders *orders);

// Only the command's header is cleared. NULL when memory runs out.
// A handler uses call_order() instead, so that a failed call changes nothing.
struct order *order_create(struct server *server, struct client *client, enum mix_op op);
// For the daemon's own small commands, whose loss it could not recover from: aborts on no memory.
struct order *order_create_or_die(struct server *server, struct client *client, enum mix_op op);
void order_send(struct order *order);
// Returns an order that will never be sent.
void order_discard(struct order *order);

// Keeps an order's memory past its return, for whoever has yet to fill in its data.
struct order *order_hold(struct order *order);
void order_release(struct order *order);

// Lets the orders at a gate go on, or drops them.
void orders_open_gate(struct client *client, uint64_t gate, bool failed);
void orders_refuse_gate(struct client *client, uint64_t gate);
// Fails with `limit` if the client may not have `count` more commands waiting.
bool orders_check_room(struct client *client, unsigned count, bool scheduled, struct fault *fault);
// True while the client must wait for the mixer to catch up with it.
bool orders_hold_back(struct client *client);
// True when nothing is waiting to be lent to the mixer.
bool orders_are_lent(const struct server *server);

// Lends the outbox and deals with what has come back. True if that may have made more work.
bool orders_exchange(struct server *server);
// Destroys the mixer. From now on every order comes straight back.
void orders_close(struct server *server);

#endif
