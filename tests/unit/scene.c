#include "scene.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "dsp/hrtf.h"
#include "mixer/playback/sample.h"

#define SCENE_CREATED_BUSES 2
#define STREAM_FRAMES 20000
#define SCENE_BUSES (BUS_COUNT + SCENE_CREATED_BUSES) // few enough for every pair to duck
#define VOICE_IDS 24
#define REVERB_PRESETS 36

static unsigned pick(struct scene *scene, unsigned bound) {
	return random_below(&scene->random, bound);
}

static bool one_in(struct scene *scene, unsigned count) {
	return pick(scene, count) == 0;
}

// Often one of the ends, where faults live.
static float between(struct scene *scene, float low, float high) {
	if (one_in(scene, 8)) {
		return one_in(scene, 2) ? low : high;
	}
	return low + (high - low) * (float)pick(scene, 1000) / 1000;
}

static float *make_noise(uint64_t seed, size_t count) {
	float *samples = malloc(count * sizeof(*samples));
	for (size_t i = 0; i < count; i++) {
		samples[i] = (float)random_below(&seed, 2001) / 2000 - 0.5F;
	}
	return samples;
}

static struct hrtf *make_hrtf(void) {
	enum {
		DIRECTIONS = 4,
		FRAMES = 32
	};
	static const float directions[DIRECTIONS][3] = {
		{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 1, 0}};
	static const float delays[DIRECTIONS][HRTF_EARS] = {{30, 0}, {0, 30}};
	float *responses = make_noise(1, (size_t)DIRECTIONS * HRTF_EARS * FRAMES);
	struct hrtf *hrtf = hrtf_design(&(struct hrtf_measurements){DIRECTIONS, FRAMES, SCENE_RATE,
								    directions, delays, responses},
					SCENE_RATE);
	free(responses);
	return hrtf;
}

static void mark_middle(struct sample *sample) {
	size_t text = sizeof(struct markers) + sizeof(struct marker);
	struct markers *markers = calloc(1, text + 1);
	*markers = (struct markers){text + 1, 1};
	markers->list[0] = (struct marker){sample_shape(sample)->frames / 2, (uint32_t)text};
	sample_set_markers(sample, markers);
	free(markers);
}

struct assets *assets_create(void) {
	static const struct {
		unsigned rate, channels, frames;
		struct loop loop;
	} kinds[SCENE_SAMPLES] = {
		{48000, 1, 1},
		{48000, 1, 64},
		{48000, 1, 3000, {100, 107}},
		{44100, 1, 5000},
		{22050, 2, 2000},
		{48000, 6, 900, {0, 900}},
		{1000, 1, 11000},
		{96000, 8, 700},
		{8000, 7, 300, {299, 300}},
		{48000, 2, 9000, {4000, 8000}},
	};
	struct assets *assets = calloc(1, sizeof(*assets));
	for (unsigned i = 0; i < SCENE_SAMPLES; i++) {
		struct audio_shape shape = {kinds[i].rate, channel_map_default(kinds[i].channels),
					    kinds[i].frames, kinds[i].loop};
		float *samples = make_noise(i, shape.frames * shape.channels.count);
		assets->samples[i] = sample_create(&shape, samples, SCENE_RATE);
		free(samples);
		if (i % 3 == 0) {
			mark_middle(assets->samples[i]);
		}
	}
	for (unsigned i = 0; i < CURVE_STEPS; i++) {
		float part = (float)i / (CURVE_STEPS - 1);
		assets->curves.effect[i] = assets->curves.song[i] = part * part;
		assets->curves.left[i] = 1 - part;
		assets->curves.right[i] = part;
	}
	assets->hrtf = make_hrtf();
	sem_init(&assets->wake, 0, 0);
	return assets;
}

void assets_destroy(struct assets *assets) {
	for (unsigned i = 0; i < SCENE_SAMPLES; i++) {
		sample_destroy(assets->samples[i]);
	}
	hrtf_destroy(assets->hrtf);
	sem_destroy(&assets->wake);
	free(assets);
}

static struct frame_ring *make_ring(struct scene *scene, unsigned rate, size_t frames) {
	struct channel_map map = channel_map_default(one_in(scene, 8) ? 6 : 1 + pick(scene, 2));
	struct frame_ring *ring = frame_ring_create(rate, &map, frames);
	float *samples = make_noise(pick(scene, 1000), frames * map.count);
	frame_ring_store(ring, samples, frames);
	free(samples);
	return ring;
}

static unsigned pick_rate(struct scene *scene) {
	static const unsigned rates[] = {48000, 44100, 11025};
	return rates[pick(scene, COUNT_OF(rates))];
}

// As a music thread would leave it, but with all of the music there from the start.
static struct track_buffer *make_track(struct scene *scene) {
	struct track_buffer *track = calloc(1, sizeof(*track));
	unsigned rate = pick_rate(scene), frames = 1 + pick(scene, rate / 8);
	bool ends = !scene->stalls || one_in(scene, 2);
	track->stem_count = one_in(scene, 4) ? 1 + pick(scene, TRACK_STEMS_MAX) : 1;
	for (unsigned i = 0; i < track->stem_count; i++) {
		track->stems[i] = make_ring(scene, rate, frames);
		frame_ring_publish(track->stems[i], frames, ends);
	}
	track->wake = &scene->assets->wake;
	track->has_beats = true;
	unsigned count = 1, end = frames - pick(scene, frames / 4);
	for (unsigned frame = 0; frame < end; frame += 400 + pick(scene, 800)) {
		enum cue_kind kind = one_in(scene, 2) ? CUE_BEAT : pick(scene, CUE_END);
		track->cues[count++] = (struct cue){kind, frame, frame, .beat = pick(scene, 3)};
	}
	track->cues[count] = (struct cue){CUE_END, end, end};
	track->cues_written = count + ends;
	return track;
}

static void free_track(struct track_buffer *track) {
	for (unsigned i = 0; i < track->stem_count; i++) {
		frame_ring_destroy(track->stems[i]);
	}
	free(track);
}

static void fill_vector(struct scene *scene, float vector[3], float reach) {
	float scale = one_in(scene, 20) ? 1e12F : one_in(scene, 10) ? 0 : reach;
	for (unsigned i = 0; i < 3; i++) {
		vector[i] = between(scene, -1, 1) * scale;
	}
}

static uint64_t pick_fields(struct scene *scene, unsigned count, unsigned rarity) {
	uint64_t named = 0;
	for (unsigned field = 0; field < count; field++) {
		named |= (uint64_t)one_in(scene, rarity) << field;
	}
	return named;
}

static float pick_cutoff(struct scene *scene) {
	return one_in(scene, 3) ? exp2f(between(scene, 0, 17)) : 0;
}

static void fill_voice(struct scene *scene, struct voice_params *params) {
	params->named = pick_fields(scene, VOICE_ROW_COUNT, 3);
	params->placement = pick(scene, 3);
	params->pan_law = pick(scene, 2);
	params->reverb_unit = pick(scene, MIX_REVERB_UNITS);
	params->paused = one_in(scene, 4);
	params->loop = one_in(scene, 2);
	params->relative = one_in(scene, 2);
	params->mute_at_max = one_in(scene, 2);
	params->gain = between(scene, 0, one_in(scene, 10) ? 16 : 1);
	params->pitch = exp2f(between(scene, -4, 4));
	params->lowpass_hz = pick_cutoff(scene);
	params->highpass_hz = pick_cutoff(scene);
	params->pan = between(scene, -1, 1);
	fill_vector(scene, params->position, 4);
	fill_vector(scene, params->velocity, 400);
	fill_vector(scene, params->direction, 1);
	params->min_distance = between(scene, 0, 4);
	params->max_distance = between(scene, 0, 10);
	params->cone_inner = between(scene, 0, 360);
	params->cone_outer = between(scene, 0, 360);
	params->cone_gain = between(scene, 0, 1);
	params->occlusion = between(scene, 0, 100);
	params->obstruction = between(scene, 0, 100);
	params->reverb = between(scene, 0, 2);
	params->level = between(scene, 0, CURVE_STEPS - 1);
	params->balance = between(scene, 0, CURVE_STEPS - 1);
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		params->speakers[speaker] = between(scene, 0, 1);
	}
}

static void fill_music(struct scene *scene, struct voice_params *params) {
	fill_voice(scene, params);
	params->named &= VOICE_GAIN | VOICE_PITCH | VOICE_PAUSED | VOICE_LOOP | VOICE_REVERB |
			 VOICE_REVERB_UNIT | VOICE_LEVEL | VOICE_CUTOFFS;
}

static void fill_slots(struct scene *scene, struct slot_set *slots) {
	slots->words[0] = pick_fields(scene, scene->config.slots, 2);
}

static void fill_voice_play(struct scene *scene, struct mix_voice_play *play) {
	unsigned slots = scene->config.slots;
	play->voice = 1 + pick(scene, VOICE_IDS);
	if (one_in(scene, 10)) {
		play->stream = scene->streams[pick(scene, SCENE_STREAMS)];
	} else if (one_in(scene, 4)) {
		play->sample = scene->paged[pick(scene, SCENE_PAGED)].sample;
	} else {
		play->sample = scene->assets->samples[pick(scene, SCENE_SAMPLES)];
	}
	play->slot = one_in(scene, 5) ? (int)pick(scene, slots) : MIX_ANY;
	play->grouped = play->slot == MIX_ANY && one_in(scene, 3);
	play->first = pick(scene, slots);
	play->last = play->first + pick(scene, slots - play->first);
	play->steal = pick(scene, 3);
	play->is_virtual = one_in(scene, 3);
	play->priority = 127 + pick(scene, 3);
	play->bus = pick(scene, SCENE_BUSES);
	play->curve = one_in(scene, 5) ? CURVE_EFFECT : CURVE_NONE;
	play->offset.ms = one_in(scene, 4) ? between(scene, 0, 300) : 0;
	play->loop_count = pick(scene, 3);
	if (one_in(scene, 3)) {
		play->limits =
			(struct mix_limits){&scene->instances, pick(scene, 4), pick(scene, 300)};
		play->deviation = (struct deviation){between(scene, -1, 1), between(scene, -1, 1)};
	}
	fill_voice(scene, &play->params);
}

static void fill_voice_change(struct scene *scene, struct mix_voice_change *change) {
	change->target = one_in(scene, 4) ? pick(scene, TARGET_ALL + 1) : TARGET_VOICE;
	change->bus = pick(scene, SCENE_BUSES);
	change->voice = 1 + pick(scene, VOICE_IDS);
	fill_slots(scene, &change->slots);
	change->offset.frames = pick(scene, 20000);
	fill_voice(scene, &change->params);
}

static void fill_music_play(struct scene *scene, struct mix_music_play *play) {
	play->track = make_track(scene);
	play->channel = pick(scene, MIX_MUSIC_CHANNELS);
	play->crossfade = one_in(scene, 3);
	play->from_top = one_in(scene, 2);
	play->bus = pick(scene, SCENE_BUSES);
	play->curve = pick(scene, 3);
	fill_music(scene, &play->params);
}

static void fill_listener(struct scene *scene, struct listener_params *params) {
	params->named = pick_fields(scene, 8, 2);
	fill_vector(scene, params->position, 2);
	fill_vector(scene, params->velocity, 400);
	params->forward[pick(scene, 3)] = one_in(scene, 2) ? -1 : 1;
	params->up[pick(scene, 3)] = 1;
	params->rolloff = between(scene, 0, 10);
	params->doppler = between(scene, 0, 10);
	params->metres_per_unit = between(scene, 0.001F, 10);
	params->right_handed = one_in(scene, 2);
}

static void fill_reverb(struct scene *scene, struct reverb_params *params) {
	params->named = pick_fields(scene, 5, 2);
	params->preset = one_in(scene, 5) ? 0 : pick(scene, REVERB_PRESETS);
	params->gain = between(scene, 0, 2);
	params->delay = pick(scene, 128);
	params->feedback = pick(scene, 128);
	params->decay_ms = between(scene, 100, 20000);
	params->clear = one_in(scene, 3);
}

static void fill_setup(struct scene *scene, struct speaker_setup *setup) {
	setup->layout = one_in(scene, 4) ? LAYOUT_HEADPHONES : pick(scene, LAYOUT_COUNT);
	setup->device =
		layout_speakers(one_in(scene, 2) ? setup->layout : pick(scene, LAYOUT_COUNT));
	setup->hrtf = one_in(scene, 5) ? NULL : scene->assets->hrtf;
	setup->upmix = one_in(scene, 2);
	setup->crossover_hz = one_in(scene, 2) ? between(scene, 40, 250) : 0;
	setup->disabled = pick_fields(scene, SPEAKER_COUNT, 8);
	setup->trim_db[pick(scene, SPEAKER_COUNT)] = -6;
	setup->delay_ms[pick(scene, SPEAKER_COUNT)] = 3;
}

// These are for now, so that a stream's frames are published in order.
static void fill_stream(struct scene *scene, struct mix_command *command) {
	unsigned index = pick(scene, SCENE_STREAMS);
	uint64_t *published = &scene->published[index];
	*published += pick(scene, 1500);
	*published = *published < STREAM_FRAMES ? *published : STREAM_FRAMES;
	command->stream = (struct mix_stream){scene->streams[index], *published, one_in(scene, 8),
					      *published == STREAM_FRAMES};
	command->at = 0;
}

// Some starts never get their data, since a newer one takes their place in `loading`.
static void fill_supply(struct scene *scene, struct mix_command *command) {
	struct mix_command **start = &scene->loading[pick(scene, SCENE_LOADING)];
	command->op = *start ? MIX_SUPPLY : MIX_MARK;
	command->client = NULL;
	command->at = 0;
	command->supply.start = *start;
	command->supply.failed = one_in(scene, 3);
	*start = NULL;
}

static void fill_mix_change(struct scene *scene, struct mix_command *command) {
	switch (command->op) {
	case MIX_BUS:
		command->bus.bus = pick(scene, SCENE_BUSES);
		command->bus.params.named = pick_fields(scene, BUS_ROW_COUNT, 2);
		command->bus.params.lowpass_hz = pick_cutoff(scene);
		command->bus.params.highpass_hz = pick_cutoff(scene);
		mix_client_prepare_insert(command->client, command->bus.bus, SCENE_RATE);
		command->bus.params.gain = between(scene, 0, 2);
		command->bus.params.paused = one_in(scene, 6);
		command->bus.params.mono = one_in(scene, 4);
		command->bus.params.blocked = one_in(scene, 8);
		break;
	case MIX_DUCK:
		command->duck.bus = pick(scene, SCENE_BUSES);
		command->duck.under = pick(scene, SCENE_BUSES);
		command->duck.gain = between(scene, 0, 1);
		command->duck.attack_frames = (uint64_t)between(scene, 0, 2000);
		command->duck.release_frames = (uint64_t)between(scene, 0, 2000);
		break;
	case MIX_BUS_CREATE:
		command->op = MIX_MARK; // each client has begun with those
		break;
	case MIX_REVERB:
		command->reverb.unit = pick(scene, MIX_REVERB_UNITS);
		fill_reverb(scene, &command->reverb.params);
		break;
	case MIX_CURVES:
		command->curves = &scene->assets->curves;
		break;
	case MIX_EFFECT_MASTER:
		command->effect_master = between(scene, 0, 1);
		break;
	case MIX_VOLUME:
		command->client = one_in(scene, 2) ? command->client : NULL;
		command->volume.bus = pick(scene, BUS_COUNT);
		command->volume.gain = between(scene, 0.1F, 2);
		break;
	case MIX_RESERVE:
		fill_slots(scene, &command->reserved);
		break;
	case MIX_SETUP:
		fill_setup(scene, &command->setup);
		break;
	case MIX_RECEIPT:
		command->receipt =
			(struct mix_receipt){&scene->receipt, command->tag, command->tag};
		command->at = 0;
		break;
	case MIX_ROUTED_SETUP:
		command->routed.output = 1 + pick(scene, MIX_OUTPUTS - 1);
		fill_setup(scene, &command->routed.setup);
		break;
	case MIX_ROUTE:
		command->route = (struct mix_route){command->client};
		for (enum bus bus = 0; bus < SCENE_BUSES; bus++) {
			command->route.outputs[bus] =
				one_in(scene, 4) ? pick(scene, MIX_OUTPUTS) : 0;
		}
		command->client = NULL;
		command->at = 0;
		break;
	case MIX_METERS:
		command->meters = one_in(scene, 2);
		break;
	default:
		break;
	}
}

static void fill_arguments(struct scene *scene, struct mix_command *command) {
	switch (command->op) {
	case MIX_VOICE_PLAY:
		fill_voice_play(scene, &command->voice_play);
		break;
	case MIX_VOICE_SET:
	case MIX_VOICE_STOP:
	case MIX_VOICE_SEEK:
		fill_voice_change(scene, &command->voice_change);
		break;
	case MIX_MUSIC_PLAY:
		fill_music_play(scene, &command->music_play);
		scene->last_music_tag = command->tag;
		break;
	case MIX_MUSIC_SET:
	case MIX_MUSIC_STOP:
	case MIX_MUSIC_BRANCH:
		command->music_change.channel = (int)pick(scene, 3) - 1;
		command->music_change.stem =
			one_in(scene, 3) ? (int)pick(scene, MIX_STEMS) : MIX_ANY;
		fill_music(scene, &command->music_change.params);
		break;
	case MIX_MUSIC_SEEK:
		command->music_seek =
			(struct mix_music_seek){scene->last_music_tag, .track = make_track(scene)};
		break;
	case MIX_STREAM:
		fill_stream(scene, command);
		break;
	case MIX_PAGES:
		command->pages =
			scene_pages_change(&scene->paged[pick(scene, SCENE_PAGED)], &scene->random);
		command->at = 0;
		break;
	case MIX_LISTENER:
		fill_listener(scene, &command->listener);
		break;
	case MIX_SUPPLY:
		fill_supply(scene, command);
		break;
	case MIX_QUERY:
		command->query.voice = one_in(scene, 2) ? 1 + pick(scene, VOICE_IDS) : 0;
		command->query.snapshot = mix_snapshot_create(SCENE_CLIENTS, 64);
		break;
	default:
		fill_mix_change(scene, command);
	}
}

static enum mix_op pick_op(struct scene *scene) {
	static const enum mix_op common[] = {
		MIX_VOICE_PLAY, MIX_VOICE_PLAY, MIX_VOICE_PLAY, MIX_VOICE_SET,  MIX_VOICE_SET,
		MIX_VOICE_STOP, MIX_MUSIC_PLAY, MIX_SUPPLY,     MIX_VOICE_SEEK, MIX_PAGES};
	return one_in(scene, 2) ? common[pick(scene, COUNT_OF(common))] : pick(scene, MIX_LEAVE);
}

static struct mix_command *make_command(struct scene *scene, uint64_t tag, uint64_t frame) {
	struct mix_command *command = calloc(1, sizeof(*command));
	command->op = pick_op(scene);
	command->tag = tag;
	command->client = scene->clients[pick(scene, SCENE_CLIENTS)];
	command->announce = one_in(scene, 4);
	command->at = one_in(scene, 3) ? frame / 64 * 64 + pick(scene, 700) : 0;
	command->is_loading = mix_command_is_start(command) && one_in(scene, 5);
	command->ramp_frames = one_in(scene, 2) ? pick(scene, one_in(scene, 2) ? 100 : 5000) : 0;
	bool takes_cue = command->op == MIX_VOICE_PLAY || command->op == MIX_VOICE_STOP ||
			 command->op == MIX_MUSIC_PLAY || command->op == MIX_MUSIC_SET ||
			 command->op == MIX_MUSIC_STOP;
	command->on = takes_cue && one_in(scene, 3) ? pick(scene, 4) : ON_NOW;
	fill_arguments(scene, command);
	if (mix_command_is_start(command)) {
		command->entry = &scene->table->entries[tag];
		shared_write(command->entry, &(struct shared_status){.state = SHARED_WAITING});
	}
	if (command->is_loading) {
		scene->loading[pick(scene, SCENE_LOADING)] = command;
	}
	return command;
}

static struct mix_command *make_bus(struct scene *scene, unsigned tag) {
	struct mix_command *command = malloc(sizeof(*command));
	*command = (struct mix_command){MIX_BUS_CREATE, .tag = tag,
					.client = scene->clients[tag % SCENE_CLIENTS],
					.parent = pick(scene, BUS_COUNT + tag / SCENE_CLIENTS)};
	return command;
}

struct scene *scene_create(struct assets *assets, uint64_t seed, bool stalls) {
	struct scene *scene = calloc(1, sizeof(*scene));
	scene->assets = assets;
	scene->random = seed;
	scene->stalls = stalls;
	scene->config.rate = SCENE_RATE;
	scene->config.slots = 1 + pick(scene, 16);
	fill_setup(scene, &scene->config.setup);
	list_init(&scene->instances.starts);
	scene->table = mmap(NULL, sizeof(*scene->table), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	scene->table->origin_ns = SHARED_LONG_AGO;
	for (unsigned i = 0; i < SCENE_CLIENTS; i++) {
		bool is_private = i > 0 && one_in(scene, 2);
		const struct hrtf *hrtf = one_in(scene, 2) ? assets->hrtf : NULL;
		scene->clients[i] =
			is_private
				? mix_client_create_private(SCENE_RATE, scene->config.slots, hrtf)
				: mix_client_create(i == 0);
		mix_client_share(scene->clients[i], scene->table, NULL);
	}
	for (unsigned i = 0; i < SCENE_STREAMS; i++) {
		scene->streams[i] = make_ring(scene, pick_rate(scene), STREAM_FRAMES);
	}
	for (unsigned i = 0; i < SCENE_PAGED; i++) {
		scene_pages_init(&scene->paged[i], &scene->random, i > 0, SCENE_RATE);
	}
	// Some scenes are so dense that the mixer runs out of sources to fade.
	unsigned spacing = seed % 4 == 3 ? 2 : 250;
	uint64_t frame = 0;
	for (unsigned i = 0; i < SCENE_STEPS; i++) {
		if (i < SCENE_CLIENTS * SCENE_CREATED_BUSES) {
			scene->steps[i] = (struct scene_step){0, make_bus(scene, i)};
			continue;
		}
		frame += one_in(scene, 2) ? pick(scene, spacing) : 0;
		scene->steps[i] = (struct scene_step){frame, make_command(scene, i, frame)};
	}
	for (unsigned i = 0; i < SCENE_CLIENTS; i++) {
		struct mix_command *leave = malloc(sizeof(*leave));
		*leave = (struct mix_command){MIX_LEAVE, .client = scene->clients[i],
					      .tag = SCENE_STEPS + i};
		frame += 300;
		scene->steps[leave->tag] = (struct scene_step){frame, leave};
	}
	scene->frames = frame + SCENE_RATE / 100 + SCENE_REVERB_OFF_FRAMES;
	return scene;
}

void scene_free_command(struct mix_command *command) {
	if (command->op == MIX_MUSIC_PLAY) {
		free_track(command->music_play.track);
	} else if (command->op == MIX_MUSIC_SEEK) {
		free_track(command->music_seek.track);
	} else if (command->op == MIX_QUERY) {
		free(command->query.snapshot);
	} else if (command->op == MIX_LEAVE) {
		mix_client_destroy(command->client);
	}
}

void scene_destroy(struct scene *scene) {
	for (size_t i = 0; i < COUNT_OF(scene->steps); i++) {
		if (scene->steps[i].command->op == MIX_PAGES) {
			free(scene->steps[i].command->pages.version.table);
		}
		free(scene->steps[i].command);
	}
	for (unsigned i = 0; i < SCENE_PAGED; i++) {
		scene_pages_finish(&scene->paged[i]);
	}
	for (unsigned i = 0; i < SCENE_STREAMS; i++) {
		frame_ring_destroy(scene->streams[i]);
	}
	munmap(scene->table, sizeof(*scene->table));
	free(scene);
}
