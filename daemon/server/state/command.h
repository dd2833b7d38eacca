// A mixer command, with what the server must remember until it comes back.
#ifndef FFSND_STATE_COMMAND_H
#define FFSND_STATE_COMMAND_H

#include "common/fault.h"
#include "mixer/state/report.h"

#define SCHEDULED_MAX 8192 // for each client

struct client;
struct command;
struct server;

struct command_hooks {
	// Always called once. `order->accepted` is false if its call failed before it was sent.
	void (*returned)(struct command *command);
	void (*noticed)(struct command *command, const struct mix_notice *notice);
};

struct command {
	struct server *server;
	struct client *client; // NULL for the daemon's own
	const struct command_hooks *hooks;
	void *subject;   // the hooks' own
	unsigned weight; // about how much of the audio thread's time it takes
	unsigned holds;
	bool accepted, has_returned;
	struct list scheduled_link;
	uint64_t due, gate; // as they were sent; the mixer is free to change the command's
	bool is_refused;    // its call was answered with an error after all, so it has no ending
	struct mix_command mix;
};

struct command_chain {
	struct mix_command *first, *last;
};

struct commands {
	struct command_chain outbox;
	bool has_gates; // in the outbox, possibly
	struct mix_command *spare;
	unsigned spare_count;
	uint64_t lost_notices;
};

static inline struct command *command_of(struct mix_command *mix) {
	return CONTAINER_OF(mix, struct command, mix);
}

static inline void command_chain_append(struct command_chain *chain, struct mix_command *mix) {
	mix->next = NULL;
	*(chain->first ? &chain->last->next : &chain->first) = mix;
	chain->last = mix;
}

void commands_init(struct commands *commands);
void commands_release(struct commands *commands);

// Only the command's header is cleared. NULL when memory runs out.
// A handler uses call_order() instead, so that a failed call changes nothing.
struct command *command_create(struct server *server, struct client *client, enum mix_op op);
// For the daemon's own small commands, whose loss it could not recover from: aborts on no memory.
struct command *command_create_or_die(struct server *server, struct client *client, enum mix_op op);
void command_send(struct command *command);
// Returns an order that will never be sent.
void command_discard(struct command *command);

// Keeps an order's memory past its return, for whoever has yet to fill in its data.
struct command *command_hold(struct command *command);
void command_release(struct command *command);

// Lets the orders at a gate go on, or drops them.
void commands_open_gate(struct client *client, uint64_t gate, bool failed);
void commands_refuse_gate(struct client *client, uint64_t gate);
// Fails with `limit` if the client may not have `count` more commands waiting.
bool commands_check_room(struct client *client, unsigned count, bool scheduled,
			 struct fault *fault);
// True while the client must wait for the mixer to catch up with it.
bool commands_hold_back(struct client *client);
// True when nothing is waiting to be lent to the mixer.
bool commands_are_lent(const struct server *server);

// Lends the outbox and deals with what has come back. True if that may have made more work.
bool commands_exchange(struct server *server);
// Destroys the mixer. From now on every order comes straight back.
void commands_close(struct server *server);

#endif
