#include "server/state/self_test.h"

#include <math.h>
#include <time.h>

#include "server/state/job.h"

#define TONE_RATE 44100
#define TONE_FRAMES 2205 // whole cycles of TONE_HZ
#define TONE_HZ 1000
#define WARM_UP_FRAMES 256
#define TIMED_FRAMES 2048
// With less, a busy moment elsewhere on the machine is likely to be heard.
#define HEADROOM_MIN 2

struct self_test {
	struct job job;
	struct mixer_config config;
	double headroom; // times faster than real time
	struct mix_command plays[];
};

static struct sample *create_tone(unsigned output_rate) {
	float tone[TONE_FRAMES];
	for (unsigned frame = 0; frame < TONE_FRAMES; frame++) {
		tone[frame] = (float)sin(2 * M_PI * TONE_HZ * frame / TONE_RATE);
	}
	struct audio_shape shape = {TONE_RATE, channel_map_default(1), TONE_FRAMES};
	return sample_create(&shape, tone, output_rate);
}

// Each voice is a point at a pitch of its own, as in a busy scene.
static void play_all(struct self_test *test, struct mixer *mixer, struct mix_client *client,
		     const struct sample *tone) {
	unsigned count = test->config.slots;
	for (unsigned slot = 0; slot < count; slot++) {
		float share = (float)slot / (float)count, angle = 2 * (float)M_PI * share;
		struct voice_params params = {
			.named = VOICE_GAIN | VOICE_PITCH | VOICE_LOOP | VOICE_POSITION |
				 VOICE_PLACEMENT,
			.gain = 1 / (float)count,
			.pitch = 0.75F + share / 2,
			.loop = true,
			.placement = PLACED_BY_POSITION,
			.position = {2 * sinf(angle), 0, 2 * cosf(angle)},
		};
		test->plays[slot] = (struct mix_command){
			.op = MIX_VOICE_PLAY,
			.client = client,
			.next = slot + 1 < count ? &test->plays[slot + 1] : NULL,
			.voice_play = {slot + 1, tone, .slot = (int)slot, .bus = BUS_SFX,
				       .params = params},
		};
	}
	mixer_submit(mixer, test->plays, &test->plays[count - 1]);
}

// The thread's own time, so that a machine that is still booting does not spoil the figure.
static double cpu_seconds(void) {
	struct timespec time;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool measure(struct job *job, struct fault *fault) {
	struct self_test *test = CONTAINER_OF(job, struct self_test, job);
	struct sample *tone = create_tone(test->config.rate);
	struct mix_client *client = mix_client_create(false);
	struct mixer *mixer = tone && client ? mixer_create(&test->config) : NULL;
	bool is_ready = mixer;
	if (is_ready) {
		play_all(test, mixer, client, tone);
		mixer_run(mixer, WARM_UP_FRAMES, false, NULL, NULL);
		double start = cpu_seconds();
		mixer_run(mixer, TIMED_FRAMES, false, NULL, NULL);
		test->headroom = TIMED_FRAMES / (cpu_seconds() - start) / test->config.rate;
		mixer_destroy(mixer);
	}
	mix_client_destroy(client);
	sample_destroy(tone);
	return is_ready || fault_no_memory(fault);
}

static void report(struct job *job, const struct fault *fault) {
	struct self_test *test = CONTAINER_OF(job, struct self_test, job);
	bool is_tight = test->headroom < HEADROOM_MIN;
	if (fault) {
		log_warning("self-test: %s", fault->message);
	} else {
		log_write(is_tight ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO,
			  "self-test: %u voices on %s take %.2f%% of a period; headroom %.1fx%s",
			  test->config.slots, layout_name(test->config.setup.layout),
			  100 / test->headroom, test->headroom,
			  is_tight ? "; set fewer voices in ffsnd.conf" : "");
	}
	free(test);
}

static void wake_nobody(void *context) {
	(void)context;
}

void self_test_start(struct engine *engine) {
	struct self_test *test =
		calloc(1, sizeof(*test) + engine->shared.slots * sizeof(*test->plays));
	if (!test) {
		log_warning("self-test: out of memory");
		return;
	}
	test->job = (struct job){measure, report};
	test->config = (struct mixer_config){engine->rate, engine->shared.slots, engine->out.setup,
					     wake_nobody};
	job_start(&test->job, engine, NULL, JOB_UPKEEP);
}
