// A command's way through the mixer: taken in, kept until its gate and its frame, and given back.
#ifndef FFSND_SCHEDULE_H
#define FFSND_SCHEDULE_H

#include "mixer/state/state.h"

#define waiting_of(pointer) CONTAINER_OF(pointer, struct mix_command, client_link)
#define start_of_kind(pointer) CONTAINER_OF(pointer, struct mix_command, kind_link)

// Gives true if it is to be applied at once.
bool schedule_admit(struct mixer *mixer, struct mix_command *command);
// Takes the next command or ending that is due off the agenda, or gives NULL.
struct mix_command *schedule_next(struct mixer *mixer);
// For a start that has waited for a cue.
void schedule_cued(struct mixer *mixer, struct mix_command *start, uint64_t frame);
// The command's source is to be retired on that frame, ahead of the commands for it.
void schedule_ending(struct mixer *mixer, struct mix_command *command, uint64_t frame);
void schedule_release(struct mixer *mixer, const struct mix_command *release);

// It waits no longer and takes effect now.
void schedule_applied(struct mixer *mixer, struct mix_command *command);
// From wherever it is.
void schedule_hand_back(struct mixer *mixer, struct mix_command *command, enum mix_ending ending);
// Gives back the client's MIX_LEAVE if nothing else of it is left.
void schedule_see_off(struct mixer *mixer, struct mix_client *client);

// Gives back the client's commands that wait, up to a place in the order.
void schedule_drop(struct mixer *mixer, struct mix_client *client, uint64_t before);
// True of a start that would have begun by now, but for its data.
bool schedule_is_overdue(const struct mixer *mixer, const struct mix_command *start);
// True, and counted, if only its wait for data made the command come after this sound began.
bool schedule_gives_way(struct mixer *mixer, const struct mix_command *command,
			const struct source *source);
// Gives back earlier starts of voices that are overdue, and whose place this one takes.
void schedule_overtake(struct mixer *mixer, const struct mix_command *start);

// A set reaches a start that waits.
void schedule_set_early(struct mixer *mixer, struct mix_command *start,
			const struct voice_params *changes, uint64_t ramp_frames);
// What a start begins with.
void schedule_copy_controls(const struct mix_command *start, struct controls *controls);

// A start meets its bus as it was when the start fell due, however long its data then takes.
bool schedule_is_blocked(const struct mixer *mixer, const struct mix_command *start);
// After a command has blocked or unblocked a bus, settles the starts that were due before it.
void schedule_judge_overdue(struct mixer *mixer, const struct mix_command *bus_set,
			    unsigned blocked_before);

#endif
