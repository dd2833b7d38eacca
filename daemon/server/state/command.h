// A mixer command, with what the control thread must remember until it comes back.
// Also the limits on how many one client may have out.
#ifndef FFSND_STATE_COMMAND_H
#define FFSND_STATE_COMMAND_H

#include "server/state/client.h"

#define SCHEDULED_MAX 8192 // scheduled or pending, for each client

// Any may be NULL.
struct command_hooks {
	// Always called once, even if the command is never sent.
	void (*returned)(struct command *command);
	void (*noticed)(struct command *command, const struct mix_notice *notice);
	// Its call was accepted and has failed since. Comes before the call's answer and
	// `returned`.
	void (*failed)(struct command *command);
};

struct command {
	struct engine *engine;
	struct client *client; // NULL for the daemon's own
	struct command *next;  // in its call, or among the spares
	const struct command_hooks *hooks;
	void *subject;   // the hooks' own
	unsigned weight; // about how much of the audio thread's time it takes
	unsigned holds;
	bool is_accepted; // its client takes it to have succeeded, and so expects a start's ending
	bool is_sent, has_returned;
	struct list scheduled_link;
	struct list voice_link; // of a voice's start, in its client's `voices`
	struct mix_command mix;
};

static inline struct command *command_of(const struct mix_command *mix) {
	return CONTAINER_OF(mix, struct command, mix);
}

// Only the header of `mix` is cleared. NULL when memory runs out.
// A handler uses call_command() instead, so that a failed call changes nothing.
struct command *command_create(struct engine *engine, struct client *client, enum mix_op op);
// For the daemon's own small commands, whose loss it could not recover from: aborts on no memory.
struct command *command_create_or_die(struct engine *engine, struct client *client, enum mix_op op);
void command_send(struct command *command);
// Sends a MIX_MARK, which comes back as soon as the mixer has taken all that was sent before it.
void command_send_mark(struct engine *engine, const struct command_hooks *hooks, void *subject);
// Returns a command that will never be sent.
void command_discard(struct command *command, enum mix_ending ending);

// The newest start with that id that has not come back, or NULL.
struct command *client_find_voice(struct client *client, uint64_t voice);

// Keeps a command's memory past its return, for whoever has yet to fill in its data.
struct command *command_hold(struct command *command);
void command_release(struct command *command);

// Fails with `limit` if the client may not have `count` more commands, which `wait` or not.
bool commands_check_room(struct client *client, unsigned count, bool wait, struct fault *fault);
// True while the client must wait for the mixer to catch up with it.
bool commands_hold_back(struct client *client);

// Submits what was sent, and deals with what has come back. True if that may have made more work.
bool commands_exchange(struct mixer_output *out);
// Destroys the mixer. From now on every command comes straight back.
void commands_close(struct mixer_output *out);
void commands_free_spares(struct engine *engine);

#endif
