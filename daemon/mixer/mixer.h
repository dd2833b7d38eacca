// The mixer: commands in, frames out.
//
// The control thread submits commands and collects them when they come back. One driver at a time
// moves its clock; the driver's calls take no lock, allocate nothing and never block.
#ifndef FFSND_MIXER_H
#define FFSND_MIXER_H

#include "mixer/state/config.h"
#include "mixer/state/report.h"

struct mixer;

struct mixer *mixer_create(const struct mixer_config *config);
// No driver may be running. Gives back every command that is still out, as mixer_collect() does.
struct mix_command *mixer_destroy(struct mixer *mixer);

// The control thread's side.

// An operator's `all`, `bus` and music commands reach everyone's sounds, and its `slots` everyone's
// in the shared partition. The mixer learns of a client from its first command, and is done with it
// when its MIX_LEAVE comes back.
struct mix_client *mix_client_create(bool is_operator);
// A client with a partition of its own. `hrtf` may be NULL, and otherwise outlives the client.
struct mix_client *mix_client_create_private(unsigned rate, unsigned slots,
					     const struct hrtf *hrtf);
// Makes the memory for a bus's filter, which the client then keeps. False if there is none.
bool mix_client_prepare_insert(struct mix_client *client, enum bus bus, unsigned rate);
// Has the mixer keep a status table for it, and take its moves unless that is NULL. Only before its
// first command is submitted.
void mix_client_share(struct mix_client *client, struct shared_table *table,
		      struct move_ring *moves);
// As MIX_VOLUME, before the client's first command.
void mix_client_set_volume(struct mix_client *client, enum bus bus, float gain);
void mix_client_destroy(struct mix_client *client);

// For a MIX_QUERY, with room for that many reports. NULL without memory; free() it.
struct mix_snapshot *mix_snapshot_create(unsigned partitions, unsigned voices);

// Submits commands chained by `next`. The mixer takes them all on one frame.
void mixer_submit(struct mixer *mixer, struct mix_command *first, struct mix_command *last);
// What has come back, oldest first, chained by `next`. Take the notices after this call and
// before dealing with the commands.
struct mix_command *mixer_collect(struct mixer *mixer);
bool mixer_take_notice(struct mixer *mixer, struct mix_notice *notice);
// Fills in `voices` only for the slots that there are.
bool mixer_take_meters(struct mixer *mixer, struct mix_meters *meters);
// Notices dropped so far because their ring was full.
uint64_t mixer_lost_notices(const struct mixer *mixer);
// For the control thread to resize.
struct copy_cache *mixer_copy_cache(const struct mixer *mixer);
// The frame that a command for "now" lands on, at the earliest. Any thread.
uint64_t mixer_frame(const struct mixer *mixer);

// The driver's side.

// Only while no driver runs.
void mixer_set_tap(struct mixer *mixer, mix_tap *tap, void *context);

// Receives the main output, block after block from frame 0 on, a plane for each speaker. Planes
// outside the device are silent. The limiter holds MIX_BLOCK frames back, so a block arrives once
// the clock has passed the end of the next one.
typedef void mix_sink(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]);

// Takes what was submitted and applies what is due, without moving the clock.
void mixer_apply(struct mixer *mixer);

// The same, then moves the clock by any number of frames. The bytes do not depend on how the
// frames are divided among calls, and only endings and notices up to the new frame are posted.
// Without a sink, a quiet stretch costs nothing however long it is.
// When a music thread has fallen behind, a run that `waits_for_music` wakes it and stops short. Any
// other counts an underrun and holds that track's position. Gives the frames moved.
uint64_t mixer_run(struct mixer *mixer, uint64_t frames, bool waits_for_music, mix_sink *sink,
		   void *context);

// Lets time pass that the output slept through. Unlike mixer_run() it does NOT take what was
// submitted, so that "now" means after the gap. It moves only a quiet mixer, and never beyond
// mixer_next_due(). Gives the frames moved.
uint64_t mixer_skip(struct mixer *mixer, uint64_t frames);

// Tells the status tables when frame 0 would have been heard, as it is known at `time_ns`.
void mixer_publish_timing(struct mixer *mixer, int64_t origin_ns, int64_t time_ns);

// Gives the sink the last blocks, up to the clock's frame at least. The mixer cannot run again.
void mixer_finish(struct mixer *mixer, mix_sink *sink, void *context);

// MIX_NEVER while anything plays or rings above -120 dBFS; else the frame it went quiet on.
// Paused sounds are quiet.
uint64_t mixer_quiet_since(const struct mixer *mixer);
// The frame of the earliest scheduled command, or MIX_NEVER.
uint64_t mixer_next_due(const struct mixer *mixer);
// How long after a change of speakers the output may still hold some of the old routing.
uint64_t mixer_settling_frames(const struct mixer *mixer);

#endif
