#include "mixer/mixer.h"

#include <stdlib.h>

#include "base/prefault.h"
#include "mixer/commands/apply.h"
#include "mixer/commands/inserts.h"
#include "mixer/commands/query.h"
#include "mixer/commands/routes.h"
#include "mixer/commands/virtual_voices.h"
#include "mixer/denormals.h"
#include "mixer/playback/midi_stream.h"
#include "mixer/residency.h"
#include "mixer/sources/culling.h"
#include "mixer/sources/music_source.h"
#include "mixer/sources/publish.h"
#include "mixer/sources/render.h"
#include "mixer/sources/source.h"
#include "mixer/state/schedule.h"

#define SMOOTHING_MS 3

struct mix_client *mix_client_create(bool is_operator) {
	struct mix_client *client = prefault_calloc(1, sizeof(*client));
	if (!client) {
		return NULL;
	}
	client->is_operator = is_operator;
	listener_init(&client->listener);
	buses_init(&client->buses);
	client->effect_master = ramp_steady(1);
	for (enum bus bus = 0; bus < BUS_COUNT; bus++) {
		client->volumes[bus] = ramp_steady(1);
	}
	for (unsigned i = 0; i < CURVE_STEPS; i++) {
		client->curves.effect[i] = client->curves.song[i] = (float)i / (CURVE_STEPS - 1);
		client->curves.left[i] = client->curves.right[i] = 1;
	}
	list_init(&client->link);
	list_init(&client->culled.muted);
	list_init(&client->culled.on_muted_buses);
	for (unsigned i = 0; i < CULLED_RANGES; i++) {
		list_init(&client->culled.ranges[i].voices);
	}
	list_init(&client->starts);
	list_init(&client->slot_starts);
	list_init(&client->music_starts);
	list_init(&client->changes);
	list_init(&client->drains);
	list_init(&client->backlog);
	for (unsigned i = 0; i < CLIENT_VOICE_BUCKETS; i++) {
		list_init(&client->voices[i]);
	}
	return client;
}

bool mix_client_prepare_insert(struct mix_client *client, enum bus bus, unsigned rate) {
	struct insert **insert = &client->buses.inserts[bus];
	if (!*insert) {
		*insert = insert_create(client, bus, rate);
	}
	return *insert;
}

struct mix_client *mix_client_create_private(unsigned rate, unsigned slots,
					     const struct hrtf *hrtf) {
	struct mix_client *client = mix_client_create(false);
	if (!client || !(client->partition = partition_create(rate, slots, hrtf))) {
		free(client);
		return NULL;
	}
	client->partition->owner = client;
	return client;
}

void mix_client_set_volume(struct mix_client *client, enum bus bus, float gain) {
	client->volumes[bus] = ramp_steady(gain);
}

void mix_client_share(struct mix_client *client, struct shared_table *table,
		      struct move_ring *moves) {
	client->table = table;
	client->moves = moves;
}

void mix_client_destroy(struct mix_client *client) {
	if (client) {
		for (enum bus bus = 0; bus < BUSES_MAX; bus++) {
			insert_destroy(client->buses.inserts[bus]);
		}
		partition_destroy(client->partition);
		free(client);
	}
}

struct mix_snapshot *mix_snapshot_create(unsigned partitions, unsigned voices) {
	size_t size = sizeof(struct mix_snapshot) + voices * sizeof(struct voice_report);
	struct mix_snapshot *snapshot =
		prefault_calloc(1, size + partitions * sizeof(struct partition_report));
	if (snapshot) {
		snapshot->partition_room = partitions;
		snapshot->voice_room = voices;
		snapshot->partitions = (void *)&snapshot->voices[voices];
	}
	return snapshot;
}

static void free_mixer(struct mixer *mixer) {
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		master_destroy(mixer->mix.outputs[output].master);
	}
	outbox_release(&mixer->outbox);
	partition_destroy(mixer->shared);
	mix_client_destroy(mixer->nobody);
	copy_cache_destroy(mixer->copies);
	free(mixer->early_store);
	free(mixer);
}

static bool allocate_parts(struct mixer *mixer) {
	const struct mixer_config *config = &mixer->config;
	for (unsigned i = 0; i < MIX_OUTPUTS; i++) {
		static const struct speaker_setup stereo = {LAYOUT_STEREO, FRONT_PLANES};
		const struct speaker_setup *setup = i == MAIN_OUTPUT ? &config->setup : &stereo;
		struct mix_output *output = &mixer->mix.outputs[i];
		if (!(output->master = master_create(config->rate, setup))) {
			return false;
		}
		apply_speakers(output, setup);
	}
	mixer->nobody = mix_client_create(false);
	mixer->shared = partition_create(config->rate, config->slots, NULL);
	mixer->early_store = prefault_calloc(EARLY_CONTROLS, sizeof(*mixer->early_store));
	mixer->copies = copy_cache_create();
	return mixer->nobody && mixer->shared && mixer->early_store && mixer->copies &&
	       outbox_init(&mixer->outbox, config->slots);
}

struct mixer *mixer_create(const struct mixer_config *config) {
	struct mixer *mixer = aligned_alloc(alignof(struct mixer), sizeof(*mixer));
	if (!mixer) {
		return NULL;
	}
	memset(mixer, 0, sizeof(*mixer));
	mixer->config = *config;
	if (!allocate_parts(mixer)) {
		free_mixer(mixer);
		return NULL;
	}
	mixer->smoothing =
		(unsigned)later(grid_floor(config->rate * SMOOTHING_MS / 1000), MIX_BLOCK);
	mix_block_init(&mixer->mix);
	list_init(&mixer->partitions);
	mixer_add_partition(mixer, mixer->shared);
	panner_init(&mixer->headphone_panner, LAYOUT_HEADPHONES, 0);
	panner_init(&mixer->send_panner, LAYOUT_STEREO, 0);
	for (unsigned bus = 0; bus < BUS_COUNT; bus++) {
		mixer->volumes[bus] = ramp_steady(1);
	}
	while (mixer->early_spare_count < EARLY_CONTROLS) {
		mixer->early_spares[mixer->early_spare_count] =
			&mixer->early_store[mixer->early_spare_count];
		mixer->early_spare_count++;
	}
	list_init(&mixer->sources);
	list_init(&mixer->awake);
	list_init(&mixer->music_sources);
	list_init(&mixer->midi_streams);
	list_init(&mixer->clients);
	residency_init(mixer);
	list_init(&mixer->backlogged);
	list_init(&mixer->changed_sources);
	list_init(&mixer->receipts);
	return mixer;
}

// A private client that has left waits for the tails in its partition, unless they are `cut`.
static void finish_leaves(struct mixer *mixer, bool cut) {
	list_for_each(link, &mixer->partitions) {
		struct mix_partition *partition = partition_in_list(link);
		for (unsigned output = 0; cut && output < MIX_OUTPUTS; output++) {
			struct partition_output *own = &partition->outputs[output];
			own->reverbs.ringing = own->target.hrtf_tail_blocks = 0;
		}
		if (partition->owner && partition->owner->leave) {
			schedule_finish_leave(mixer, partition->owner);
		}
	}
}

struct mix_command *mixer_destroy(struct mixer *mixer) {
	apply_submitted(mixer);
	list_for_each(link, &mixer->clients) {
		schedule_drop(mixer, CONTAINER_OF(link, struct mix_client, link), UINT64_MAX);
	}
	list_for_each(link, &mixer->sources) {
		struct source *source = source_of(link);
		if (!source->stopping && source->state != SOURCE_OVER) {
			source->ending = MIX_STOPPED;
		}
		source_retire(mixer, source);
	}
	inserts_retire(mixer, true);
	query_check_drains(mixer);
	finish_leaves(mixer, true);
	list_for_each(link, &mixer->clients) {
		list_remove(link);
	}
	outbox_post(&mixer->outbox);
	struct mix_command *commands = mixer_collect(mixer);
	free_mixer(mixer);
	return commands;
}

void mixer_submit(struct mixer *mixer, struct mix_command *first, struct mix_command *last) {
	residency_prepare(mixer, first, last);
	mailbox_post(&mixer->inbox, first, last);
}

struct mix_command *mixer_collect(struct mixer *mixer) {
	return mailbox_take(&mixer->outbox.commands);
}

bool mixer_take_notice(struct mixer *mixer, struct mix_notice *notice) {
	return spsc_queue_take(&mixer->outbox.notices, notice);
}

bool mixer_take_meters(struct mixer *mixer, struct mix_meters *meters) {
	return spsc_queue_take(&mixer->outbox.meters, meters);
}

uint64_t mixer_lost_notices(const struct mixer *mixer) {
	return mixer->outbox.lost;
}

struct copy_cache *mixer_copy_cache(const struct mixer *mixer) {
	return mixer->copies;
}

uint64_t mixer_frame(const struct mixer *mixer) {
	return mixer->published_clock;
}

uint64_t mixer_quiet_since(const struct mixer *mixer) {
	return mixer_is_quiet(mixer) ? mixer->sounded_until : MIX_NEVER;
}

uint64_t mixer_next_due(const struct mixer *mixer) {
	return schedule_next_frame(mixer);
}

// Voices and the calibration ramp at once, each for less than twice the smoothing. To that come
// the rest of the block under way, and the block that the limiter holds.
uint64_t mixer_settling_frames(const struct mixer *mixer) {
	return 2 * (uint64_t)(mixer->smoothing + MIX_BLOCK);
}

void mixer_publish_timing(struct mixer *mixer, int64_t origin_ns, int64_t time_ns) {
	publish_timing(mixer, origin_ns, time_ns);
}

static void report_back(struct mixer *mixer) {
	publish_changes(mixer);
	atomic_store_explicit(&mixer->published_clock, mixer->clock, memory_order_release);
	if (outbox_post(&mixer->outbox) && mixer->config.wake) {
		mixer->config.wake(mixer->config.context);
	}
}

void mixer_apply(struct mixer *mixer) {
	uint64_t mode = denormals_flush();
	apply_submitted(mixer);
	float_mode_set(mode);
	report_back(mixer);
}

static void jump_to(struct mixer *mixer, uint64_t frame) {
	mix_block_commit(&mixer->mix);
	if (grid_floor(frame) > mixer->clock) {
		mixer->horizon = grid_floor(frame);
		inserts_retire(mixer, false); // as the end of the last block would have
	}
	mixer->clock = frame;
	mixer->horizon = grid_ceiling(frame);
	mix_block_set_return_gain(&mixer->mix,
				  ramp_at(&mixer->volumes[BUS_MASTER], mixer->horizon));
}

uint64_t mixer_skip(struct mixer *mixer, uint64_t frames) {
	if (!mixer_is_quiet(mixer)) {
		return 0;
	}
	frames = earlier(frames, mixer_next_due(mixer) - mixer->clock);
	jump_to(mixer, mixer->clock + frames);
	atomic_store_explicit(&mixer->published_clock, mixer->clock, memory_order_release);
	return frames;
}

static bool music_is_ready(struct mixer *mixer) {
	bool ready = true;
	list_for_each(link, &mixer->music_sources) {
		const struct source *source = music_source_of(link)->source;
		if (source->state == SOURCE_AWAKE &&
		    (source->is_new || mixer->clock == mixer->horizon)) {
			ready &= music_source_is_ready(source);
		}
	}
	return ready;
}

static void open_block(struct mixer *mixer) {
	if (mixer->routes_are_changing) {
		routes_advance(mixer);
	}
	virtual_voices_promote(mixer);
	culling_follow_buses(mixer);
	mix_block_open(&mixer->mix);
	mix_block_set_return_gain(&mixer->mix,
				  ramp_at(&mixer->volumes[BUS_MASTER], mixer->clock + MIX_BLOCK));
}

void mixer_set_tap(struct mixer *mixer, mix_tap *tap, void *context) {
	mixer->tap = tap;
	mixer->tap_context = context;
}

static void measure_output(struct mixer *mixer, unsigned output,
			   const struct master_output *block) {
	struct output_meter *meter = &mixer->output_meters[output];
	unsigned rate = mixer->config.rate;
	output_meter_add_limiter(meter, master_limiter_gain(mixer->mix.outputs[output].master),
				 mixer->horizon, rate);
	if (mixer->meters.on && output != MAIN_OUTPUT) {
		for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
			held_peak_add(&meter->peak, block->planes[speaker], 1, mixer->horizon,
				      rate);
		}
	}
}

static void close_block(struct mixer *mixer, mix_sink *sink, void *context) {
	static const struct master_output silence;
	const struct master_output *outputs[MIX_OUTPUTS];
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		outputs[output] = &silence;
	}
	if (!mixer_is_quiet(mixer)) {
		mix_block_close(&mixer->mix, mixer->horizon - MIX_BLOCK, outputs);
		inserts_retire(mixer, false);
		finish_leaves(mixer, false);
		mixer->sounded_until = mixer->horizon;
		for (unsigned output = 0; output < mixer->mix.output_count; output++) {
			measure_output(mixer, output, outputs[output]);
		}
		if (mixer->meters.on) {
			meters_add_block(&mixer->meters, outputs[MAIN_OUTPUT], mixer->horizon,
					 mixer->config.rate, &mixer->outbox);
			if (mixer_is_quiet(mixer)) {
				meters_flush(&mixer->meters, mixer->horizon, &mixer->outbox);
			}
		}
	} else {
		inserts_retire(mixer, false);
	}
	mix_block_commit(&mixer->mix);
	// What the limiter gives first lies before frame 0.
	if (mixer->horizon <= MIX_BLOCK) {
		return;
	}
	if (sink) {
		sink(context, outputs[MAIN_OUTPUT]->planes);
	}
	for (unsigned output = 0; mixer->tap && output < mixer->mix.output_count; output++) {
		mixer->tap(mixer->tap_context, output, mixer->horizon - UINT64_C(2) * MIX_BLOCK,
			   outputs[output]->planes);
	}
}

// Moves the clock to the next thing that happens. False if it has to wait for music.
static bool step(struct mixer *mixer, uint64_t goal, bool waits_for_music, mix_sink *sink,
		 void *context) {
	if (!sink && mixer_is_quiet(mixer)) {
		jump_to(mixer, earlier(goal, mixer_next_due(mixer)));
		return true;
	}
	if (waits_for_music && !music_is_ready(mixer)) {
		return false;
	}
	if (mixer->clock == mixer->horizon) {
		open_block(mixer);
	}
	uint64_t end = grid_floor(mixer->clock) + MIX_BLOCK;
	// A cue can start music inside the block, which a waiting run may then have to wait for.
	bool partial = goal < end || mixer_next_due(mixer) < end || mixer->follower_count ||
		       music_channels_are_cued(mixer);
	render_sources(mixer, partial);
	uint64_t until = earlier(earlier(goal, end), mixer_next_due(mixer));
	midi_streams_play(&mixer->midi_streams, mixer->clock, until);
	mixer->clock = until;
	if (mixer->clock == end) {
		close_block(mixer, sink, context);
	}
	return true;
}

uint64_t mixer_run(struct mixer *mixer, uint64_t frames, bool waits_for_music, mix_sink *sink,
		   void *context) {
	uint64_t mode = denormals_flush();
	uint64_t start = mixer->clock, goal = start + frames;
	apply_submitted(mixer);
	while (mixer->clock < goal && step(mixer, goal, waits_for_music, sink, context)) {
		apply_due(mixer);
	}
	float_mode_set(mode);
	report_back(mixer);
	return mixer->clock - start;
}

void mixer_finish(struct mixer *mixer, mix_sink *sink, void *context) {
	uint64_t mode = denormals_flush();
	if (mixer->clock < mixer->horizon) {
		close_block(mixer, sink, context);
	}
	mixer->horizon += MIX_BLOCK;
	close_block(mixer, sink, context);
	float_mode_set(mode);
}
