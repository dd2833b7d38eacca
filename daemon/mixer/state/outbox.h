// All that goes back to the control thread: commands, notices and meters.
#ifndef FFSND_OUTBOX_H
#define FFSND_OUTBOX_H

#include "mixer/state/mailbox.h"
#include "mixer/state/report.h"

#define OUTBOX_HELD 256

struct outbox {
	struct mix_command *first, *last; // not posted yet
	bool urgent;
	// Notices about frames that are mixed, but that the clock has not reached. In order.
	unsigned held_count;
	struct mix_notice held[OUTBOX_HELD];

	struct mailbox commands;
	struct spsc_queue notices, meters;
	_Atomic uint64_t lost;
};

bool outbox_init(struct outbox *outbox, unsigned slots);
void outbox_release(struct outbox *outbox);

static inline void outbox_return(struct outbox *outbox, struct mix_command *command) {
	*(outbox->first ? &outbox->last->next : &outbox->first) = command;
	outbox->last = command;
	outbox->urgent |=
		command->urgent || command->op == MIX_VOICE_PLAY || command->op == MIX_MUSIC_PLAY;
}

void outbox_notify(struct outbox *outbox, const struct mix_notice *notice);
void outbox_hold(struct outbox *outbox, const struct mix_notice *notice);
// Lets go of the held notices up to a frame.
void outbox_reach(struct outbox *outbox, uint64_t frame);
// Drops the held notices about a command.
void outbox_forget(struct outbox *outbox, const struct mix_command *command);
void outbox_put_meters(struct outbox *outbox, const struct mix_meters *meters);
// Posts the commands. Gives true if the control thread should be woken.
bool outbox_post(struct outbox *outbox);

#endif
