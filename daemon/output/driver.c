#include "output/driver.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "base/prefault.h"

#define HANDOVER_POLL_NS 50000
#define LOAD_SMOOTHING_SECONDS 0.5F

// Whole seconds are converted apart, or the product would overflow within days.
int64_t driver_frames_to_ns(const struct driver *driver, uint64_t frames) {
	return (int64_t)(frames / driver->rate * NS_PER_SECOND +
			 frames % driver->rate * NS_PER_SECOND / driver->rate);
}

static uint64_t frames_behind(const struct driver *driver, int64_t now_ns) {
	int64_t reached_ns =
		driver->origin_ns + driver_frames_to_ns(driver, mixer_frame(driver->mixer));
	int64_t gap_ns = now_ns > reached_ns ? now_ns - reached_ns : 0;
	return (uint64_t)(gap_ns / NS_PER_SECOND * driver->rate +
			  gap_ns % NS_PER_SECOND * driver->rate / NS_PER_SECOND);
}

static void pin_clock(struct driver *driver, int64_t now_ns) {
	driver->origin_ns = now_ns - driver_frames_to_ns(driver, mixer_frame(driver->mixer));
}

static void publish_activity(struct driver *driver) {
	driver->quiet_since = mixer_quiet_since(driver->mixer);
	driver->next_due = mixer_next_due(driver->mixer);
}

static void tap(void *context, unsigned output, uint64_t frame,
		const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	struct driver *driver = context;
	struct route_ring *ring = driver->rings[output];
	struct recorder *recorder = driver->recorder;
	if (ring) {
		route_ring_write(ring, planes);
	} else if (recorder && output == MAIN_OUTPUT) {
		recorder_put(recorder, frame, planes);
	}
}

static void time_rings(struct driver *driver, int64_t cycle_ns, unsigned spare_frames,
		       unsigned period) {
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		if (driver->rings[output]) {
			route_ring_end_cycle(driver->rings[output], cycle_ns, spare_frames, period);
		}
	}
}

void driver_init(struct driver *driver, struct mixer *mixer, unsigned rate) {
	*driver = (struct driver){.mixer = mixer, .rate = rate};
	mixer_set_tap(mixer, tap, driver);
	pin_clock(driver, now_ns());
	publish_activity(driver);
}

void driver_catch_up(struct driver *driver) {
	int64_t time_ns = now_ns();
	uint64_t behind = frames_behind(driver, time_ns);
	if (mixer_skip(driver->mixer, behind) < behind) {
		pin_clock(driver, time_ns);
	}
}

void driver_apply(struct driver *driver) {
	driver_catch_up(driver);
	mixer_apply(driver->mixer);
	publish_activity(driver);
}

static bool take_from(struct driver *driver, enum driver_holder from, enum driver_holder to) {
	return atomic_compare_exchange_strong(&driver->holder, &from, to);
}

void driver_appoint(struct driver *driver, enum driver_holder holder) {
	if (holder == driver->appointed) {
		return;
	}
	while (!take_from(driver, driver->appointed, HOLDER_CONTROL)) {
		nanosleep(&(struct timespec){.tv_nsec = HANDOVER_POLL_NS}, NULL);
	}
	driver->resumed = true;
	driver->ahead_count = 0;
	driver->ahead_ns = 0;
	driver->appointed = holder;
	driver->holder = holder;
}

struct recorder *driver_set_recorder(struct driver *driver, struct recorder *recorder) {
	struct recorder *old = atomic_exchange(&driver->recorder, recorder);
	for (uint64_t cycles = driver->cycles;
	     driver->holder == HOLDER_BUSY && driver->cycles == cycles;) {
		nanosleep(&(struct timespec){.tv_nsec = HANDOVER_POLL_NS}, NULL);
	}
	return old;
}

bool driver_allow_mixing_ahead(struct driver *driver) {
	if (!driver->ahead) {
		driver->ahead = prefault_calloc(DRIVER_AHEAD_BLOCKS, sizeof(struct driver_block));
	}
	return driver->ahead;
}

// Gives the time. A new holder may be a new thread, whose stack has never been this deep.
static int64_t begin_cycle(const struct driver *driver) {
	if (driver->resumed) {
		prefault_stack();
	}
	return now_ns();
}

static void end_cycle(struct driver *driver, enum driver_holder holder, int64_t began_ns,
		      uint64_t frames) {
	if (frames >= MIX_BLOCK) {
		float seconds = (float)frames / (float)driver->rate;
		float load = (float)(now_ns() - began_ns) / NS_PER_SECOND / seconds;
		float weight = seconds / (seconds + LOAD_SMOOTHING_SECONDS);
		driver->load = driver->load + (load - driver->load) * weight;
		if (load > driver->peak_load) {
			driver->peak_load = load;
		}
	}
	mixer_publish_timing(
		driver->mixer,
		driver->origin_ns + driver_frames_to_ns(driver, driver->latency_frames), began_ns);
	publish_activity(driver);
	driver->sounding = driver->quiet_since == MIX_NEVER;
	driver->resumed = false;
	driver->cycles++;
	driver->holder = holder;
}

static bool is_tapped(const struct driver *driver) {
	bool tapped = driver->recorder;
	for (unsigned output = 0; output < MIX_OUTPUTS; output++) {
		tapped |= driver->rings[output] != NULL;
	}
	return tapped;
}

// With a sink the mixer skips no silence, and so its tap hears every block.
static void discard(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	(void)context, (void)planes;
}

bool driver_tick(struct driver *driver, unsigned frames_max, mix_sink *sink, void *context) {
	if (!take_from(driver, HOLDER_TICKER, HOLDER_BUSY)) {
		return false;
	}
	int64_t began_ns = begin_cycle(driver);
	uint64_t frames = MIN(frames_behind(driver, began_ns), frames_max);
	mixer_run(driver->mixer, frames, false, !sink && is_tapped(driver) ? discard : sink,
		  context);
	time_rings(driver, began_ns, 0, 0);
	driver->latency_frames = 0;
	end_cycle(driver, HOLDER_TICKER, began_ns, frames);
	return true;
}

struct fill {
	struct driver *driver;
	const struct driver_request *request;
	unsigned frames;
};

// Copies as many of a block's last `frames` as there is room for, and gives how many are left.
static unsigned copy_frames(struct fill *fill, const float planes[SPEAKER_COUNT][MIX_BLOCK],
			    unsigned frames) {
	unsigned count = MIN(frames, fill->request->frames - fill->frames);
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		float *out = fill->request->planes[speaker];
		if (out) {
			memcpy(out + fill->frames, &planes[speaker][MIX_BLOCK - frames],
			       count * sizeof(float));
		}
	}
	fill->frames += count;
	return frames - count;
}

static void copy_spare(struct fill *fill) {
	struct driver *driver = fill->driver;
	driver->spare_frames =
		copy_frames(fill, (const float(*)[MIX_BLOCK])driver->spare, driver->spare_frames);
}

static void take_block(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	struct fill *fill = context;
	fill->driver->spare_frames = copy_frames(fill, planes, MIX_BLOCK);
	if (fill->driver->spare_frames) {
		memcpy(fill->driver->spare, planes, sizeof(fill->driver->spare));
	}
}

static void keep_block(void *context, const float planes[SPEAKER_COUNT][MIX_BLOCK]) {
	struct driver *driver = context;
	unsigned index = (driver->ahead_first + driver->ahead_count++) % DRIVER_AHEAD_BLOCKS;
	memcpy(&driver->ahead[index], planes, sizeof(struct driver_block));
}

// Gives the frames in the blocks taken.
static uint64_t take_kept_blocks(struct fill *fill) {
	struct driver *driver = fill->driver;
	uint64_t frames = 0;
	for (; driver->ahead_count && fill->frames < fill->request->frames; frames += MIX_BLOCK) {
		const struct driver_block *block = &driver->ahead[driver->ahead_first];
		take_block(fill, block->planes);
		driver->ahead_first = (driver->ahead_first + 1) % DRIVER_AHEAD_BLOCKS;
		driver->ahead_count--;
	}
	return frames;
}

// The mixer gives a block each time its clock reaches a multiple of MIX_BLOCK.
static void mix_blocks(struct driver *driver, unsigned frames, mix_sink *sink, void *context) {
	uint64_t blocks = (frames + MIX_BLOCK - 1) / MIX_BLOCK;
	mixer_run(driver->mixer, blocks * MIX_BLOCK - mixer_frame(driver->mixer) % MIX_BLOCK, false,
		  sink, context);
}

static unsigned unplayed_frames(const struct driver *driver) {
	return driver->spare_frames + driver->ahead_count * MIX_BLOCK;
}

// The limiter holds one block back, and gives none from before frame 0.
static int64_t next_played_frame(const struct driver *driver) {
	int64_t mixed = (int64_t)(mixer_frame(driver->mixer) / MIX_BLOCK * MIX_BLOCK);
	return MAX(mixed - MIX_BLOCK - unplayed_frames(driver), 0);
}

struct driver_span driver_span_of_cycle(struct driver *driver, int64_t cycle_ns, unsigned frames) {
	if (!take_from(driver, HOLDER_STREAM, HOLDER_BUSY)) {
		return (struct driver_span){(int64_t)mixer_frame(driver->mixer) - frames, INT64_MAX,
					    frames};
	}
	bool has_played = cycle_ns == driver->cycle_ns;
	int64_t first = has_played ? driver->cycle_first : next_played_frame(driver);
	// A sound that is under way may first need skip_layout_ramp().
	if (!has_played && !(driver->resumed && driver->sounding)) {
		int64_t began_ns = begin_cycle(driver);
		unsigned wanted = MIN(frames, (DRIVER_AHEAD_BLOCKS - 1) * MIX_BLOCK);
		while (unplayed_frames(driver) < wanted) {
			mix_blocks(driver, wanted - unplayed_frames(driver), keep_block, driver);
		}
		driver->ahead_ns += now_ns() - began_ns;
	}
	driver->holder = HOLDER_STREAM;
	return (struct driver_span){first, first + frames, frames};
}

// After a change of layout, gains ramp from the old routing to the new. This discards the frames of
// that ramp, so that the new device never plays the old routing.
static void skip_layout_ramp(struct driver *driver, const struct driver_request *request) {
	speaker_set speakers = 0;
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		speakers |= request->planes[speaker] ? SPEAKER_BIT(speaker) : 0;
	}
	if (driver->sounding && speakers != driver->speakers) {
		mixer_run(driver->mixer, mixer_settling_frames(driver->mixer), false, NULL, NULL);
		driver->spare_frames = 0;
	}
	driver->speakers = speakers;
}

bool driver_fill(struct driver *driver, const struct driver_request *request) {
	if (!take_from(driver, HOLDER_STREAM, HOLDER_BUSY)) {
		return false;
	}
	int64_t began_ns = begin_cycle(driver) - driver->ahead_ns;
	driver->ahead_ns = 0;
	uint64_t first_frame = mixer_frame(driver->mixer);

	if (driver->resumed) {
		skip_layout_ramp(driver, request);
	}
	if (request->cycle_ns != driver->cycle_ns) {
		driver->cycle_ns = request->cycle_ns;
		driver->cycle_first = next_played_frame(driver);
	}
	struct fill fill = {driver, request};
	copy_spare(&fill);
	first_frame -= take_kept_blocks(&fill);
	while (fill.frames < request->frames) {
		mix_blocks(driver, request->frames - fill.frames, take_block, &fill);
	}
	// A sound that was under way on another device, or on none, must not begin with a click.
	if (driver->resumed && driver->sounding) {
		request_fade(request, 0, 1);
	}
	if (request->fade_out) {
		request_fade(request, 1, 0);
	}

	pin_clock(driver, request->cycle_ns);
	time_rings(driver, request->cycle_ns, unplayed_frames(driver), request->period);
	driver->latency_frames =
		request->delay_frames + request->frames + unplayed_frames(driver) + MIX_BLOCK;
	end_cycle(driver, HOLDER_STREAM, began_ns, mixer_frame(driver->mixer) - first_frame);
	return true;
}
