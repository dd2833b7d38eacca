#include "music/player.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/log.h"
#include "formats/input.h"
#include "mixer/playback/playhead.h"
#include "music/standby.h"
#include "music/stem_renderer.h"

#define FIRST_FILL_MS 80      // a start waits for this much, and the thread adds the rest at once
#define SLOW_OPEN_SECONDS 0.5 // after this the first fill is left to the thread, to free the worker
#define DEFAULT_BEATS_PER_BAR 4

// Each player has a thread, so that a slow disk or a heavy score holds up no other track. While
// it waits for its start with full rings, it is on standby and has none.
struct player {
	struct music *music;
	struct track_buffer track;
	struct stem_renderer renderer;
	bool endless[LOOP_ON + 1]; // in each loop_mode
	struct input inputs[TRACK_STEMS_MAX];
	unsigned input_count;
	size_t reserved;
	struct warning warning;

	struct playhead read_head; // for player_read()
	unsigned read_rate;

	pthread_t thread;
	bool has_thread; // to be joined
	struct standby_entry standby;
	sem_t wake;
	atomic_bool closing;
};

static bool is_closing(void *context) {
	return atomic_load(&((struct player *)context)->closing);
}

static void *keep_filled(void *context) {
	struct player *player = context;
	pthread_setname_np(pthread_self(), "ffsnd-music");
	while (!is_closing(player)) {
		// An exchange, to see all that the mixer had consumed when it last found this set.
		atomic_exchange(&player->track.hungry, false);
		struct fault fault = {0};
		if (!stem_renderer_fill(&player->renderer, TRACK_AHEAD_MS, is_closing, player,
					&fault)) {
			log_error("music: %s", fault.message);
		}
		music_report_filled(player->music);
		bool has_started = frame_ring_consumed(player->track.stems[0]) > 0;
		if (player->renderer.state == RENDERER_ENDED ||
		    (!has_started && standby_add(music_standby(player->music), &player->standby))) {
			break;
		}
		sem_wait(&player->wake);
	}
	return NULL;
}

static bool start_thread(struct player *player, struct fault *fault) {
	player->track.wake = &player->wake;
	int error = pthread_create(&player->thread, NULL, keep_filled, player);
	player->has_thread = error == 0;
	return player->has_thread || fault_from_errno(fault, error, "starting a music thread");
}

static void resume(struct standby_entry *entry) {
	struct player *player = CONTAINER_OF(entry, struct player, standby);
	if (is_closing(player)) {
		return;
	}
	pthread_join(player->thread, NULL); // which had only to return
	struct fault fault;
	if (!start_thread(player, &fault)) {
		log_error("music: %s", fault.message);
		stem_renderer_fail(&player->renderer);
		music_report_filled(player->music);
	}
}

static double seconds_now(void) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool has_passed(void *deadline) {
	return seconds_now() > *(double *)deadline;
}

static bool add_ring(struct player *player, struct stem *stem, struct fault *fault) {
	size_t frames = stem_renderer_ring_frames(stem->rate);
	size_t bytes = stem->bytes + frame_ring_size(stem->channels.count, frames);
	if (!budget_reserve(music_budget(player->music), bytes, fault)) {
		return false;
	}
	player->reserved += bytes;
	stem->ring = frame_ring_create(stem->rate, &stem->channels, frames);
	return stem->ring || fault_no_memory(fault);
}

static bool add_stem(struct player *player, const struct music_request *request,
		     struct fault *fault) {
	unsigned index = player->track.stem_count;
	struct input *input = &player->inputs[index];
	if (!music_open_input(request, index, input, fault)) {
		return false;
	}
	player->input_count++;

	struct stem *stem =
		music_open_stem(player->music, request, input, index == 0, &player->warning, fault);
	if (!stem) {
		return false;
	}
	warning_report(&player->warning, input->name, &stem->form->warning);
	if (stem->class->has_tail) { // a sequence has read all that it needs
		input_close(input);
	}
	stem->is_first = index == 0;
	player->renderer.stems[player->track.stem_count++] = stem;
	if (!add_ring(player, stem, fault)) {
		return false;
	}
	player->track.stems[index] = stem->ring;
	player->track.midi[index] = stem->midi;
	return true;
}

static enum loop_mode choose_mode(const struct player *player, bool loop, bool loop_as_written) {
	if (loop_as_written && player->renderer.stems[0]->form->format) {
		return LOOP_AS_WRITTEN;
	}
	return loop ? LOOP_ON : LOOP_OFF;
}

static struct timeline_plan make_plan(const struct player *player,
				      const struct music_request *request) {
	const struct stem *first = player->renderer.stems[0];
	return (struct timeline_plan){
		.score = first->form,
		.rate = first->rate,
		.length = stem_renderer_length(&player->renderer),
		.mode = choose_mode(player, request->loop, request->loop_as_written),
		.passes = request->loop_count,
		.offset = request->offset_ms / 1000,
		.bpm = request->bpm,
		.beats_per_bar =
			request->beats_per_bar ? request->beats_per_bar : DEFAULT_BEATS_PER_BAR,
	};
}

static bool start(struct player *player, const struct music_request *request, struct fault *fault) {
	do {
		if (!add_stem(player, request, fault)) {
			return false;
		}
	} while (player->track.stem_count < request->path_count);

	struct timeline_plan plan = make_plan(player, request);
	player->track.has_beats = plan.bpm > 0 || plan.score->beat_count > 0;
	player->track.counts_passes = plan.passes > 0;
	player->endless[LOOP_AS_WRITTEN] = timeline_never_ends(plan.score, LOOP_AS_WRITTEN);
	player->endless[LOOP_ON] = timeline_never_ends(plan.score, LOOP_ON);
	stem_renderer_begin(&player->renderer, &plan);
	return true;
}

struct player *player_open_for_reading(struct music *music, const struct music_request *request,
				       struct fault *fault) {
	struct player *player = calloc(1, sizeof(*player));
	if (!player) {
		fault_no_memory(fault);
		return NULL;
	}
	player->music = music;
	player->renderer.track = &player->track;
	player->standby = (struct standby_entry){.track = &player->track, .resume = resume};
	sem_init(&player->wake, 0, 0);
	if (!start(player, request, fault)) {
		player_close(player);
		return NULL;
	}
	return player;
}

struct player *player_open(struct music *music, const struct music_request *request,
			   struct fault *fault) {
	struct player *player = player_open_for_reading(music, request, fault);
	double deadline = seconds_now() + SLOW_OPEN_SECONDS;
	if (player &&
	    !(stem_renderer_fill(&player->renderer, FIRST_FILL_MS, has_passed, &deadline, fault) &&
	      start_thread(player, fault))) {
		player_close(player);
		return NULL;
	}
	return player;
}

void player_start_reading(struct player *player, unsigned rate) {
	player->read_rate = rate ? rate : player->renderer.stems[0]->rate;
	playhead_start_ring(&player->read_head, player->track.stems[0], player->read_rate);
}

struct audio_shape player_shape(const struct player *player) {
	const struct stem *stem = player->renderer.stems[0];
	return (struct audio_shape){player->read_rate, channel_map_direct(stem->channels),
				    (uint64_t)llround(stem->form->length * player->read_rate)};
}

bool player_read(struct player *player, float *samples, size_t *frames, struct fault *fault) {
	struct playhead *head = &player->read_head;
	unsigned channels = player_shape(player).channels.count;
	size_t done = 0;
	while (done < *frames && !playhead_ended(head)) {
		unsigned count = MIN(*frames - done, DSP_BLOCK), first = DSP_BLOCK - count;
		if (!playhead_ready(head, 1, count) &&
		    !stem_renderer_fill(&player->renderer, FIRST_FILL_MS, is_closing, player,
					fault)) {
			return false;
		}
		float planes[CHANNELS_MAX][DSP_BLOCK];
		unsigned end = playhead_read(head, 1, first, planes);
		for (unsigned i = first; i < end; i++, done++) {
			for (unsigned channel = 0; channel < channels; channel++) {
				*samples++ = planes[channel][i];
			}
		}
	}
	*frames = done;
	return true;
}

struct track_buffer *player_track(struct player *player) {
	return &player->track;
}

const char *player_warning(const struct player *player) {
	return warning_text(&player->warning);
}

bool player_has_sequence(const struct player *player) {
	for (unsigned i = 0; i < player->track.stem_count; i++) {
		if (player->renderer.stems[i]->form->format) {
			return true;
		}
	}
	return false;
}

bool player_is_endless(const struct player *player, bool loop_as_written) {
	return !player->track.counts_passes &&
	       player->endless[choose_mode(player, true, loop_as_written)];
}

bool player_has_branch(const struct player *player, unsigned branch) {
	return timeline_find_branch(player->renderer.stems[0]->form, branch) != NULL;
}

void player_close(struct player *player) {
	struct standby *standby = music_standby(player->music);
	atomic_store(&player->closing, true);
	standby_remove(standby, &player->standby); // from here on no thread is started
	if (player->has_thread) {
		sem_post(&player->wake);
		pthread_join(player->thread, NULL);
		standby_remove(standby, &player->standby); // in case that was its last act
	}
	for (unsigned i = 0; i < player->track.stem_count; i++) {
		struct stem *stem = player->renderer.stems[i];
		frame_ring_destroy(stem->ring);
		stem->class->destroy(stem);
	}
	for (unsigned i = 0; i < player->input_count; i++) {
		input_close(&player->inputs[i]);
	}
	sem_destroy(&player->wake);
	budget_release(music_budget(player->music), player->reserved);
	free(player);
}
