// Chooses which thread runs the mixer.
//
// While the output sleeps, the control thread holds the mixer, and skips its clock forward on
// demand. While it is awake, PipeWire's stream holds it. Nothing is mixed while the stream starts
// or moves to another sink, so that no sound is lost. If there is no sink, or the move takes too
// long, the ticker mixes and discards the frames, so that sounds still end on time. The streams
// of routed devices never run the mixer, but it waits for them to start as well.
#include "output/output.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "common/sink_name.h"
#include "output/pipewire.h"
#include "output/routed.h"
#include "output/ticker.h"
#include "output/wav_sink.h"

#define LONG_SILENCE_FRAMES 8192
#define IDLE_AFTER_MS 2000
#define WAKE_AHEAD_MS 1000 // a suspended device needs time to start
#define CHECK_EVERY_MS 100 // while awake

struct output {
	struct output_config config;
	struct driver driver;
	struct wav_sink *file;
	struct ticker *ticker;     // none with the manual clock
	struct pipewire *pipewire; // or NULL
	uv_timer_t timer;          // repeats while awake; while asleep, set for the next command

	bool awake, realtime, file_failed, recorder_failed;
	uint64_t woke_frame;
	struct stream_watch watch;
	struct routed routed[MIX_OUTPUTS]; // but for the main one
	uint64_t watched_cycles;
	struct output_status announced;
	char unplugged[OUTPUT_NAME_MAX]; // as in struct output_status
	struct routed_status announced_routed[MIX_OUTPUTS];
};

static uint64_t ms_to_frames(const struct output *output, uint64_t ms) {
	return ms * output->config.rate / 1000;
}

static mix_sink *sink_of(const struct output *output) {
	return output->file ? wav_sink_write : NULL;
}

// Milliseconds, rounded down and held to a day; the timer is simply set again after that.
static uint64_t ms_until_due(const struct output *output) {
	const uint64_t day_ms = UINT64_C(24) * 60 * 60 * 1000;
	uint64_t due = output->driver.next_due, frame = mixer_frame(output->driver.mixer);
	uint64_t frames = due > frame ? due - frame : 0;
	return frames > ms_to_frames(output, day_ms) ? day_ms : frames * 1000 / output->config.rate;
}

// A file and a recording take silence too.
static bool may_sleep(const struct output *output) {
	uint64_t quiet_since = output->driver.quiet_since;
	uint64_t busy_until = quiet_since > output->woke_frame ? quiet_since : output->woke_frame;
	return !output->file && !output->driver.recorder && quiet_since != MIX_NEVER &&
	       mixer_frame(output->driver.mixer) >=
		       busy_until + ms_to_frames(output, IDLE_AFTER_MS) &&
	       ms_until_due(output) > IDLE_AFTER_MS;
}

// Holding the mixer back makes no gap in a sound.
static bool mixer_can_wait(const struct output *output) {
	return output->driver.appointed == HOLDER_CONTROL ||
	       output->driver.quiet_since != MIX_NEVER;
}

static void review_routed(struct output *output) {
	for (unsigned index = MAIN_OUTPUT + 1; output->pipewire && index < MIX_OUTPUTS; index++) {
		struct pipewire_status stream = pipewire_status(output->pipewire, index);
		routed_review(&output->routed[index], &stream, output->awake,
			      mixer_can_wait(output));
	}
}

static bool awaits_routed(const struct output *output) {
	bool awaits = false;
	for (unsigned index = MAIN_OUTPUT + 1; index < MIX_OUTPUTS; index++) {
		awaits |= routed_is_awaited(&output->routed[index]);
	}
	return awaits && mixer_can_wait(output);
}

static enum driver_holder choose_holder(struct output *output) {
	if (!output->pipewire) {
		return HOLDER_TICKER;
	}
	struct pipewire_status stream = pipewire_status(output->pipewire, MAIN_OUTPUT);
	enum stream_health health = stream_watch_update(&output->watch, &stream);
	bool awaits_midi = pipewire_awaits_midi(output->pipewire) && mixer_can_wait(output);
	if (health == STREAM_STARTING || awaits_routed(output) || awaits_midi) {
		return HOLDER_CONTROL;
	}
	return health == STREAM_RUNNING ? HOLDER_STREAM : HOLDER_TICKER;
}

// Also applies what was submitted since the last cycle.
static void reclaim_mixer(struct output *output) {
	driver_appoint(&output->driver, HOLDER_CONTROL);
	driver_apply(&output->driver);
}

static void appoint_holder(struct output *output) {
	enum driver_holder holder = choose_holder(output);
	if (holder == output->driver.appointed && holder != HOLDER_CONTROL) {
		return;
	}
	reclaim_mixer(output);
	if (holder == HOLDER_TICKER) {
		ticker_start(output->ticker);
	} else {
		driver_appoint(&output->driver, holder);
	}
}

static void on_timer(uv_timer_t *timer);

static void wake(struct output *output) {
	output->awake = true;
	output->woke_frame = mixer_frame(output->driver.mixer);
	for (unsigned index = 0; index < MIX_OUTPUTS; index++) {
		output->routed[index].watch.progress_ns = output->watch.progress_ns = now_ns();
	}
	if (output->pipewire) {
		pipewire_set_active(output->pipewire, true);
	} else {
		ticker_start(output->ticker);
	}
	// The timer announces the new state, so that `changed` does not run inside the caller.
	uv_timer_start(&output->timer, on_timer, 0, CHECK_EVERY_MS);
}

// Applies what was submitted while asleep, and wakes if it makes a sound now or soon.
static void apply_while_asleep(struct output *output) {
	driver_apply(&output->driver);
	uint64_t due_ms = ms_until_due(output);
	if (output->driver.quiet_since == MIX_NEVER || due_ms <= WAKE_AHEAD_MS) {
		wake(output);
	} else if (output->driver.next_due == MIX_NEVER) {
		uv_timer_stop(&output->timer);
	} else {
		uv_timer_start(&output->timer, on_timer, due_ms - WAKE_AHEAD_MS, 0);
	}
}

static void try_to_sleep(struct output *output) {
	reclaim_mixer(output);
	if (!may_sleep(output)) {
		return;
	}
	output->awake = false;
	output->driver.load = 0;
	if (output->pipewire) {
		pipewire_set_active(output->pipewire, false);
	}
	apply_while_asleep(output);
}

static bool same_device(const struct output_device *a, const struct output_device *b) {
	return strcmp(a->name, b->name) == 0 && a->wiring.count == b->wiring.count &&
	       a->wiring.source == b->wiring.source &&
	       wiring_pack(&a->wiring) == wiring_pack(&b->wiring) && a->headphones == b->headphones;
}

// PipeWire keeps no trace of a sink that has gone, and the sound may have moved to one that nobody
// hears. Headphones are meant to be unplugged.
static void track_unplugged(struct output *output) {
	const struct output_device *last = &output->announced.device;
	if (!*output->unplugged && !last->headphones && strcmp(last->name, SINK_NAME_DUMMY) != 0) {
		memcpy(output->unplugged, last->name, sizeof(output->unplugged));
	}
	struct output_device devices[OUTPUT_DEVICES_MAX];
	for (size_t i = output_list(output, devices); i-- > 0;) {
		if (strcmp(devices[i].name, output->unplugged) == 0 ||
		    sink_names_share_card(devices[i].name, output->unplugged)) {
			*output->unplugged = '\0';
		}
	}
}

static bool note_routed_changes(struct output *output) {
	bool has_changed = false;
	for (unsigned index = MAIN_OUTPUT + 1; index < MIX_OUTPUTS; index++) {
		struct routed_status now = output_routed(output, index);
		struct routed_status *last = &output->announced_routed[index];
		has_changed |= now.is_usable != last->is_usable ||
			       now.is_diverted != last->is_diverted ||
			       !same_device(&now.device, &last->device);
		*last = now;
	}
	return has_changed;
}

static void announce(struct output *output) {
	if (output->pipewire) {
		track_unplugged(output);
	}
	struct output_status now = output_status(output), *last = &output->announced;
	if (note_routed_changes(output) || now.is_diverted != last->is_diverted ||
	    now.state != last->state || now.waiting_for != last->waiting_for ||
	    now.quantum != last->quantum || now.realtime != last->realtime ||
	    !same_device(&now.device, &last->device)) {
		*last = now;
		output->config.changed(output->config.context);
	}
}

// Announces first, so that the mixer is set up for a new sink before the stream may pull from it.
static void update_state(void *context) {
	struct output *output = context;
	review_routed(output);
	announce(output);
	if (output->awake) {
		appoint_holder(output);
		announce(output);
	}
}

static void check_file(struct output *output) {
	struct fault fault;
	if (!output->file_failed && !wav_sink_check(output->file, &fault)) {
		output->file_failed = true;
		log_error("%s; the rest of the mix is lost", fault.message);
	}
}

static void check_recorder(struct output *output) {
	struct fault fault;
	if (!output->recorder_failed && !recorder_check(output->driver.recorder, &fault)) {
		output->recorder_failed = true;
		log_error("%s; the rest of the recording is lost", fault.message);
	}
}

static void on_timer(uv_timer_t *timer) {
	struct output *output = timer->data;
	if (output->driver.recorder) {
		check_recorder(output);
	}
	if (output->file) {
		check_file(output);
	}
	if (output->pipewire) {
		output->realtime = pipewire_is_realtime(output->pipewire);
	}
	if (!output->awake) {
		apply_while_asleep(output);
	} else if (may_sleep(output)) {
		try_to_sleep(output);
	}
	update_state(output);
}

static bool open_parts(struct output *output, uv_loop_t *loop, struct fault *fault) {
	const struct output_config *config = &output->config;
	if (config->kind == OUTPUT_FILE) {
		output->file = wav_sink_open(config, fault);
		if (!output->file) {
			return false;
		}
	}
	if (config->manual_clock) {
		return true;
	}
	output->ticker = ticker_create(&output->driver, config->quantum, sink_of(output),
				       output->file, fault);
	if (!output->ticker || config->kind != OUTPUT_PIPEWIRE) {
		return output->ticker;
	}
	output->pipewire =
		pipewire_create(loop, &output->driver, config, update_state, output, fault);
	output->realtime = output->pipewire && pipewire_is_realtime(output->pipewire);
	return output->pipewire;
}

struct output *output_create(uv_loop_t *loop, struct mixer *mixer,
			     const struct output_config *config, struct fault *fault) {
	struct output *output = calloc(1, sizeof(*output));
	if (!output) {
		fault_no_memory(fault);
		return NULL;
	}
	output->config = *config;
	output->watched_cycles = UINT64_MAX;
	driver_init(&output->driver, mixer, config->rate);
	uv_timer_init(loop, &output->timer);
	output->timer.data = output;
	if (!open_parts(output, loop, fault)) {
		output_destroy(output, &(struct fault){0});
		return NULL;
	}
	if (!config->manual_clock) {
		wake(output);
	}
	output->announced = output_status(output);
	return output;
}

static void on_closed(uv_handle_t *timer) {
	free(timer->data);
}

bool output_destroy(struct output *output, struct fault *fault) {
	pipewire_destroy(output->pipewire);
	ticker_destroy(output->ticker);
	bool complete = true;
	if (output->file) {
		uint64_t frames = mixer_frame(output->driver.mixer);
		mixer_finish(output->driver.mixer, wav_sink_write, output->file);
		complete = wav_sink_close(output->file, frames, fault);
	}
	mixer_set_tap(output->driver.mixer, NULL, NULL);
	for (unsigned index = 0; index < MIX_OUTPUTS; index++) {
		free(output->driver.rings[index]);
	}
	free(output->driver.ahead);
	uv_close((uv_handle_t *)&output->timer, on_closed);
	return complete;
}

void output_kick(struct output *output) {
	if (output->config.manual_clock) {
		mixer_apply(output->driver.mixer);
	} else if (!output->awake) {
		apply_while_asleep(output);
	} else if (output->driver.appointed == HOLDER_CONTROL) {
		driver_apply(&output->driver);
	}
}

// Skips whole blocks of a long silence, and gives the frames skipped. The first block is never
// skipped, because the mixer's output lags its clock by one block.
static uint64_t skip_silence(struct output *output, uint64_t frames) {
	struct mixer *mixer = output->driver.mixer;
	if (frames < LONG_SILENCE_FRAMES || mixer_frame(mixer) < MIX_BLOCK) {
		return 0;
	}
	mixer_apply(mixer);
	uint64_t until_due = mixer_next_due(mixer) - mixer_frame(mixer);
	frames = frames < until_due ? frames : until_due;
	uint64_t passed = mixer_skip(mixer, frames - frames % MIX_BLOCK);
	wav_sink_pass(output->file, passed);
	return passed;
}

int64_t output_advance(struct output *output, uint64_t frames, struct fault *fault) {
	if (output->file && !wav_sink_check(output->file, fault)) {
		return -1;
	}
	uint64_t moved = output->file ? skip_silence(output, frames) : 0;
	moved += mixer_run(output->driver.mixer, frames - moved, true, sink_of(output),
			   output->file);
	return !output->file || wav_sink_check(output->file, fault) ? (int64_t)moved : -1;
}

static void add_pipewire_status(const struct output *output, struct output_status *status) {
	struct pipewire_status stream = pipewire_status(output->pipewire, MAIN_OUTPUT);
	if (stream.state == PIPEWIRE_NO_SERVER) {
		status->waiting_for = "PipeWire";
	} else if (stream.state == PIPEWIRE_NO_SINK) {
		status->waiting_for = "a sink";
	} else if (output->driver.appointed == HOLDER_TICKER) {
		status->waiting_for = "PipeWire to run the stream";
	}
	status->device = stream.device;
	status->unplugged = *output->unplugged ? output->unplugged : NULL;
	status->quantum = stream.quantum;
	status->xruns = stream.xruns;
	status->is_diverted = stream.is_diverted;
}

struct output_status output_status(struct output *output) {
	struct output_status status = {
		.state =
			output->awake || output->config.manual_clock ? OUTPUT_RUNNING : OUTPUT_IDLE,
		.quantum = output->config.quantum,
		.realtime = output->realtime,
		.load = output->driver.load,
		.peak_load = output->driver.peak_load,
	};
	if (output->pipewire) {
		add_pipewire_status(output, &status);
	} else {
		output_device_wire(&status.device, wiring_of_speakers(output->config.speakers));
		snprintf(status.device.name, sizeof(status.device.name), "%s",
			 output->file ? output->config.path : "none");
	}
	if (status.waiting_for) {
		status.state = OUTPUT_WAITING;
	}
	return status;
}

struct output_clock output_clock(struct output *output) {
	struct driver *driver = &output->driver;
	if (output->config.manual_clock) {
		return (struct output_clock){mixer_frame(driver->mixer), now_ns()};
	}
	if (output->driver.appointed == HOLDER_CONTROL) {
		driver_catch_up(driver);
	}
	uint64_t frame = mixer_frame(driver->mixer), latency = driver->latency_frames;
	return (struct output_clock){
		frame, driver->origin_ns + driver_frames_to_ns(driver, frame + latency), latency};
}

// A stream that PipeWire stops calling does not count as a hang, as long as its thread answers.
bool output_is_alive(struct output *output) {
	uint64_t cycles = output->driver.cycles;
	bool ticking = output->driver.appointed == HOLDER_TICKER;
	bool stuck = ticking && cycles == output->watched_cycles;
	output->watched_cycles = ticking ? cycles : UINT64_MAX;
	return !stuck && (!output->pipewire || pipewire_ping(output->pipewire));
}

size_t output_list(struct output *output, struct output_device devices[OUTPUT_DEVICES_MAX]) {
	return output->pipewire ? pipewire_list(output->pipewire, devices, OUTPUT_DEVICES_MAX) : 0;
}

void output_choose_device(struct output *output, const char *name) {
	if (output->pipewire) {
		*output->unplugged = '\0';
		pipewire_choose_device(output->pipewire, MAIN_OUTPUT, name);
	}
}

void output_wire(struct output *output, unsigned index, const struct wiring *wiring) {
	output->driver.wirings[index] = wiring_pack(wiring);
	if (output->file && index == MAIN_OUTPUT) {
		wav_sink_wire(output->file, wiring_pack(wiring));
	}
}

bool output_route_to(struct output *output, unsigned index, const char *name) {
	if (!output->pipewire) {
		return true;
	}
	if (name && !output->driver.rings[index]) {
		output->driver.rings[index] =
			route_ring_create(output->config.rate, output->config.quantum);
		if (!output->driver.rings[index]) {
			return false;
		}
	}
	pipewire_choose_device(output->pipewire, index, name);
	output->routed[index] = (struct routed){0};
	review_routed(output);
	if (output->awake) {
		appoint_holder(output);
	}
	return true;
}

struct routed_status output_routed(const struct output *output, unsigned index) {
	if (!output->driver.rings[index]) {
		return (struct routed_status){0};
	}
	struct pipewire_status stream = pipewire_status(output->pipewire, index);
	return (struct routed_status){stream.device, output->routed[index].is_usable,
				      stream.is_diverted,
				      route_ring_status(output->driver.rings[index])};
}

void output_start_recording(struct output *output, struct recorder *recorder) {
	recorder_begin(recorder, output_clock(output).frame);
	driver_set_recorder(&output->driver, recorder);
	output->recorder_failed = false;
	if (!output->awake && !output->config.manual_clock) {
		wake(output);
	}
}

// The limiter still holds the last frames of a sound, but silence is known up to the clock.
struct recorder *output_stop_recording(struct output *output) {
	struct mixer *mixer = output->driver.mixer;
	struct recorder *recorder = driver_set_recorder(&output->driver, NULL);
	if (recorder && output->config.manual_clock && mixer_quiet_since(mixer) != MIX_NEVER) {
		recorder_end(recorder, mixer_frame(mixer));
	}
	return recorder;
}

const struct recorder *output_recorder(const struct output *output) {
	return output->driver.recorder;
}

size_t output_list_midi(const struct output *output,
			struct midi_port ports[OUTPUT_MIDI_PORTS_MAX]) {
	return output->pipewire ? pipewire_list_midi(output->pipewire, ports, OUTPUT_MIDI_PORTS_MAX)
				: 0;
}

bool output_lacks_midi(const struct output *output, const char *name) {
	return output->pipewire && pipewire_lacks_midi(output->pipewire, name);
}

bool output_open_midi(struct output *output, const char *name, struct midi_out **out) {
	*out = output->pipewire ? pipewire_open_midi(output->pipewire, name) : NULL;
	return *out || !output->pipewire;
}
