// Keeps each command until its frame, and gives it back when the mixer is done with it.
//
// The commands of one client may cost only so much work in one block, or thousands that fall due
// together would hold up the audio thread. The rest wait in the client's backlog, in order, for the
// next blocks. Work is counted in visits to a slot or a waiting start, never in time, so the same
// commands always give the same bytes.
#ifndef FFSND_STATE_SCHEDULE_H
#define FFSND_STATE_SCHEDULE_H

#include "mixer/state/state.h"

#define waiting_of(pointer) CONTAINER_OF(pointer, struct mix_command, client_link)
#define start_of_kind(pointer) CONTAINER_OF(pointer, struct mix_command, kind_link)
#define follower_of(pointer) CONTAINER_OF(pointer, struct mix_command, follower_link)

// Whether the client's next move is within its budget, and has no earlier command waiting.
bool schedule_may_move(const struct mixer *mixer, struct mix_client *client);
// Takes a command in. Gives true if it is to be applied at once.
bool schedule_admit(struct mixer *mixer, struct mix_command *command);
// The next command or ending that is to be applied on this frame, or NULL.
struct mix_command *schedule_next(struct mixer *mixer);
// The frame on which schedule_next() will next give one, or MIX_NEVER.
uint64_t schedule_next_frame(const struct mixer *mixer);
// Makes a command wait for a cue of a start of music.
void schedule_follow(struct mixer *mixer, struct mix_command *command, struct mix_command *lead);
// Its followers fall due again, and so look for other music to follow.
void schedule_release_followers(struct mixer *mixer, struct mix_command *lead);
// For a command that has waited for a cue.
void schedule_cued(struct mixer *mixer, struct mix_command *command, uint64_t frame);
// The command's source is to be retired on that frame, ahead of the commands for that frame.
void schedule_ending(struct mixer *mixer, struct mix_command *command, uint64_t frame);
void schedule_cancel_ending(struct mixer *mixer, struct mix_command *command);

// Records that the command takes effect now.
void schedule_applied(struct mixer *mixer, struct mix_command *command);
// Gives the command back, whatever its stage.
void schedule_hand_back(struct mixer *mixer, struct mix_command *command, enum mix_ending ending);
// Gives back the client's MIX_LEAVE if the mixer holds nothing else of the client's, not even a
// tail in its own partition.
void schedule_finish_leave(struct mixer *mixer, struct mix_client *client);
// Gives back the client's waiting commands whose `order` is below `before`.
void schedule_drop(struct mixer *mixer, struct mix_client *client, uint64_t before);

// Applies a set to a start that is still waiting for its frame or its cue.
void schedule_set_early(struct mixer *mixer, struct mix_command *start,
			const struct voice_params *changes, uint64_t ramp_frames);
// The controls that a start begins with.
void schedule_copy_controls(const struct mix_command *start, struct controls *controls);

#endif
