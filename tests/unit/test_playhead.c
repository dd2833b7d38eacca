// The resampler: its quality, loops, pitch changes and ring buffers, on each instruction set.
#include <stdlib.h>
#include <sys/param.h>

#include "mixer/playback/playhead.h"
#include "unit.h"

#define OUTPUT_RATE 48000
#define BLOCKS 64
#define FRAMES (BLOCKS * DSP_BLOCK)
#define LOUD 0.9

static struct copy_cache *cache;

static void set_up(void) {
	cache = copy_cache_create();
	struct fault fault;
	ck_assert(isa_choose(getenv("FFSND_ISA"), &fault));
}

static void tear_down(void) {
	copy_cache_destroy(cache);
}

static float *make_tone(size_t frames, double cycles_per_frame) {
	float *tone = malloc(frames * sizeof(*tone));
	for (size_t i = 0; i < frames; i++) {
		tone[i] = (float)(LOUD * cos(2 * M_PI * cycles_per_frame * (double)i));
	}
	return tone;
}

static unsigned random_below(unsigned limit) {
	static uint64_t state = 1;
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (unsigned)(state >> 33) % limit;
}

static float *make_noise(size_t frames) {
	float *noise = malloc(frames * sizeof(*noise));
	for (size_t i = 0; i < frames; i++) {
		noise[i] = (float)random_below(1 << 20) / (1 << 20) - 0.5F;
	}
	return noise;
}

static struct sample *make_sample(unsigned rate, const float *mono, size_t frames,
				  struct loop loop) {
	struct audio_shape shape = {rate, channel_map_default(1), frames, loop};
	return sample_create(&shape, mono, OUTPUT_RATE);
}

static struct frame_ring *make_ring(unsigned rate, const float *mono, size_t frames, bool ended) {
	struct channel_map channels = channel_map_default(1);
	struct frame_ring *ring = frame_ring_create(rate, &channels, frames);
	frame_ring_store(ring, mono, frames);
	frame_ring_publish(ring, frames, ended);
	return ring;
}

// Gives the count of frames that were played.
static unsigned play(struct playhead *head, float pitch, float out[FRAMES]) {
	unsigned played = 0;
	for (size_t block = 0; block < BLOCKS; block++) {
		played += playhead_read(head, pitch, 0, (float(*)[DSP_BLOCK])out + block);
	}
	return played;
}

// Plays a tone from its frame `lead`, as a sample or through a ring buffer.
static void play_tone(bool through_ring, unsigned rate, double cycles_per_frame, float pitch,
		      float out[FRAMES], double *lead) {
	double step = (double)rate * pitch / OUTPUT_RATE;
	size_t frames = (size_t)(step * (FRAMES + 512)) + 512;
	float *tone = make_tone(frames, cycles_per_frame);
	struct sample *sample =
		through_ring ? NULL : make_sample(rate, tone, frames, (struct loop){0});
	struct frame_ring *ring = through_ring ? make_ring(rate, tone, frames, true) : NULL;
	struct playhead head;
	if (through_ring) {
		playhead_start_ring(&head, ring, OUTPUT_RATE);
	} else {
		playhead_start_sample(&head, sample, cache, 0, false, 0);
	}
	while (playhead_position(&head) < 64 * fmax(1, 2 * step)) {
		playhead_skip(&head, pitch, 0);
	}
	*lead = playhead_position(&head);
	ck_assert_uint_eq(play(&head, pitch, out), FRAMES);
	sample_destroy(sample);
	frame_ring_destroy(ring);
	free(tone);
}

static const unsigned rates[] = {1000, 11025, 44100, 48000, 96000, 384000};
static const float pitches[] = {0.0625F, 0.3F, 1, 1.0885F, 1.42F, 2, 3.1F, 7.7F, 16};

// Measured against a tone of the same phase, so that any delay counts as noise.
START_TEST(test_a_tone_is_clean_and_on_time) {
	bool through_ring = _i % 2;
	unsigned rate = rates[_i / 2];
	for (size_t p = 0; p < COUNT_OF(pitches); p++) {
		double step = (double)rate * pitches[p] / OUTPUT_RATE;
		double cycles = 0.3125 / fmax(1, step), lead; // 15 kHz, when pitched up
		float out[FRAMES];
		play_tone(through_ring, rate, cycles, pitches[p], out, &lead);

		double ideal[FRAMES], match = 0, power = 0, noise = 0;
		for (int i = 0; i < FRAMES; i++) {
			ideal[i] = LOUD * cos(2 * M_PI * cycles * (lead + i * step));
			match += ideal[i] * out[i];
			power += ideal[i] * ideal[i];
		}
		for (int i = 0; i < FRAMES; i++) {
			noise += pow(out[i] - ideal[i] * match / power, 2);
		}
		double gain_db = 20 * log10(match / power), sinad_db = 10 * log10(power / noise);
		ck_assert_msg(fabs(gain_db) <= 0.5 && sinad_db + gain_db >= 90,
			      "%u Hz at pitch %g: gain %.2f dB, SINAD %.1f dB", rate, pitches[p],
			      gain_db, sinad_db + gain_db);
	}
}
END_TEST

START_TEST(test_nothing_aliases_when_pitched_up) {
	for (int semitones = 2; semitones <= 48; semitones++) {
		float pitch = exp2f((float)semitones / 12), out[FRAMES];
		double step = 44100.0 * pitch / OUTPUT_RATE, lead, power = 0;
		play_tone(_i, 44100, 0.502 / step, pitch, out, &lead);
		for (int i = 0; i < FRAMES; i++) {
			power += out[i] * out[i] / (LOUD * LOUD / 2 * FRAMES);
		}
		ck_assert_msg(10 * log10(power) < -90, "pitch %g: %.1f dB", pitch,
			      10 * log10(power));
	}
}
END_TEST

static size_t write_out(float *out, const float *file, size_t frames, struct loop loop,
			unsigned passes) {
	size_t count = 0;
	for (size_t i = 0; i < frames; i++) {
		out[count++] = file[i];
		if (i + 1 == loop.end && --passes > 0) {
			i = loop.start - 1;
		}
	}
	return count;
}

// Noise has no period, so a frame out of place at any seam shows.
START_TEST(test_a_loop_sounds_as_if_it_were_written_out) {
	static const unsigned lengths[] = {1, 2, 3, 17, 64, 99, 150, 333, 1000, 5001};
	unsigned length = lengths[_i];
	for (size_t trial = 0; trial < 2 * COUNT_OF(pitches); trial++) {
		unsigned rate = trial % 2 ? 44100 : OUTPUT_RATE;
		float pitch = pitches[trial / 2];
		unsigned intro = trial % 3 ? random_below(900) : 0, tail = random_below(2) * 300;
		struct loop loop = {intro, intro + length};
		size_t frames = loop.end + tail;
		unsigned passes = 2 + (unsigned)(pitch * FRAMES / 2) / length;
		float *file = make_noise(frames);
		float *written = malloc((frames + (size_t)passes * length) * sizeof(float));
		size_t total = write_out(written, file, frames, loop, passes);
		struct sample *looped = make_sample(rate, file, frames, loop);
		struct sample *straight = make_sample(rate, written, total, (struct loop){0});

		struct playhead head;
		float heard[FRAMES], expected[FRAMES];
		playhead_start_sample(&head, straight, cache, 0, false, 0);
		unsigned played = play(&head, pitch, expected);
		playhead_start_sample(&head, looped, cache, 0, true, passes);
		ck_assert_uint_eq(play(&head, pitch, heard), played);

		// A last pass that is shorter than the filter only rings differently.
		double step = (double)rate * pitch / OUTPUT_RATE, ringing = 64 * fmax(1, step);
		double exit = (double)(total - tail);
		for (int i = 0; i < FRAMES; i++) {
			if (length > 2 * ringing || fabs(i * step - exit) > 2 * ringing) {
				ck_assert_msg(fabsf(heard[i] - expected[i]) < 1e-4F,
					      "trial %zu, frame %d: %g, not %g", trial, i, heard[i],
					      expected[i]);
			}
		}
		sample_destroy(looped);
		sample_destroy(straight);
		free(written);
		free(file);
	}
}
END_TEST

START_TEST(test_the_files_own_samples_come_out_at_pitch_1) {
	enum {
		LENGTH = 700,
		PASSES = 3,
		FIRST = 37
	};
	struct loop loop = {100, 333};
	float *file = make_noise(LENGTH), written[FRAMES] = {0};
	size_t end = FIRST + write_out(written + FIRST, file, LENGTH, loop, PASSES);
	struct sample *sample = make_sample(OUTPUT_RATE, file, LENGTH, loop);
	struct playhead head;
	playhead_start_sample(&head, sample, cache, 0, true, PASSES);
	for (size_t block = 0; block < end; block += DSP_BLOCK) {
		ck_assert(!playhead_ended(&head));
		float plane[1][DSP_BLOCK];
		ck_assert_uint_eq(playhead_read(&head, 1, block ? 0 : FIRST, plane),
				  MIN(end - block, DSP_BLOCK));
		ck_assert_mem_eq(plane, written + block, sizeof(plane));
	}
	ck_assert(playhead_ended(&head));
	sample_destroy(sample);
	free(file);
}
END_TEST

START_TEST(test_a_loop_that_is_switched_off_plays_on_to_the_end) {
	float *file = make_noise(441), out[FRAMES];
	struct sample *sample = make_sample(44100, file, 441, (struct loop){0, 147});
	struct playhead head;
	playhead_start_sample(&head, sample, cache, 0, true, 0);
	ck_assert_uint_eq(play(&head, 1, out), FRAMES);
	playhead_set_looping(&head, false);
	// The loop lasts 160 frames of the output, and the file 480.
	ck_assert_uint_eq(play(&head, 1, out), 480 - FRAMES % 160);
	sample_destroy(sample);
	free(file);
}
END_TEST

// playhead_mix() takes a fast path wherever it can, and playhead_read() never does.
START_TEST(test_mixing_gives_the_same_bytes_as_reading) {
	const size_t frames = 9000;
	float *file = make_noise(frames), pitch = 1;
	struct loop loop = {random_below(2000), frames - random_below(2000)};
	struct sample *sample = make_sample(rates[_i], file, frames, loop);
	struct playhead mixer, reader;
	for (unsigned block = 0; block < 4000; block++) {
		unsigned first = 0;
		if (block == 0 || playhead_ended(&mixer)) {
			playhead_start_sample(&mixer, sample, cache, 0, true, random_below(4));
			reader = mixer;
			first = random_below(DSP_BLOCK);
		}
		if (random_below(16) == 0) {
			bool jumps = random_below(2);
			pitch = jumps ? pitches[random_below(COUNT_OF(pitches))] : pitch * 1.01F;
		}
		if (random_below(64) == 0) {
			bool looping = random_below(2);
			playhead_set_looping(&mixer, looping);
			playhead_set_looping(&reader, looping);
		}
		float read[1][DSP_BLOCK], expected[DSP_BLOCK] = {0}, mixed[DSP_BLOCK] = {0};
		unsigned end = playhead_read(&reader, pitch, first, read);
		mix_add(read[0], &(struct mix_gain){expected, 0.3F, 0.7F}, 1);
		struct mix_gain target = {mixed, 0.3F, 0.7F};
		ck_assert_uint_eq(playhead_mix(&mixer, pitch, first, &target, 1), end);
		ck_assert_mem_eq(mixed, expected, sizeof(mixed));
		ck_assert(playhead_position(&mixer) == playhead_position(&reader));
	}
	sample_destroy(sample);
	free(file);
}
END_TEST

// Many voices fight over a cache that keeps changing size. Their twins have one that holds all.
START_TEST(test_the_bytes_do_not_depend_on_the_cache) {
	enum {
		VOICES = 24,
		SOUNDS = 3,
		LENGTH = 30000
	};
	struct copy_cache *roomy = copy_cache_create();
	while (copy_cache_grow(roomy, 1000)) {
	}
	copy_cache_follow(roomy);
	struct sample *samples[2][SOUNDS] = {0};
	struct playhead heads[2][VOICES];
	float pitch[VOICES];
	for (unsigned block = 0; block < 1500; block++) {
		if (block % 300 < SOUNDS) { // a new sound may get the address of the old one
			unsigned sound = block % 300;
			float *file = make_noise(LENGTH);
			for (unsigned side = 0; side < 2; side++) {
				sample_destroy(samples[side][sound]);
				samples[side][sound] =
					make_sample(44100, file, LENGTH, (struct loop){500, 25000});
				for (unsigned v = sound; v < VOICES; v += SOUNDS) {
					playhead_start_sample(&heads[side][v], samples[side][sound],
							      side ? roomy : cache, 20 * v, true,
							      0);
					pitch[v] = 0.7F + 0.04F * (float)v;
				}
			}
			free(file);
		}
		if (random_below(50) == 0) {
			copy_cache_grow(cache, 200);
		} else if (random_below(200) == 0) {
			copy_cache_shrink(cache, 1);
		}
		copy_cache_follow(cache);
		copy_cache_trim(cache);
		for (unsigned v = 0; block >= SOUNDS && v < VOICES; v++) {
			pitch[v] = random_below(400) ? pitch[v]
						     : pitches[random_below(COUNT_OF(pitches))];
			float out[2][DSP_BLOCK] = {0};
			for (unsigned side = 0; side < 2; side++) {
				playhead_mix(&heads[side][v], pitch[v], 0,
					     &(struct mix_gain){out[side], 1, 1}, 1);
			}
			ck_assert(out[0][0] != 0 || out[0][1] != 0);
			ck_assert_mem_eq(out[0], out[1], sizeof(out[0]));
		}
	}
	ck_assert_uint_gt(cache->epoch, 10);
	for (unsigned i = 0; i < 2 * SOUNDS; i++) {
		sample_destroy(samples[i % 2][i / 2]);
	}
	copy_cache_destroy(roomy);
}
END_TEST

START_TEST(test_samples_are_kept_in_16_bits_only_if_that_is_exact) {
	static const float lasts[] = {-1,       32767.0F / 32768, 1,  -32769.0F / 32768,
				      0x1p-16F, 1e-10F,           512};
	float file[DSP_BLOCK], plane[1][DSP_BLOCK];
	for (int i = 0; i < DSP_BLOCK; i++) {
		file[i] = (float)(1001 * i - 32000) / 32768;
	}
	file[DSP_BLOCK - 1] = lasts[_i];
	struct sample *sample = make_sample(OUTPUT_RATE, file, DSP_BLOCK, (struct loop){0});
	size_t bytes = (size_t)DSP_BLOCK * (_i < 2 ? 2 : 4);
	ck_assert_uint_eq(sample_size(sample),
			  sample_size_for(sample_shape(sample), OUTPUT_RATE, bytes));
	struct playhead head;
	playhead_start_sample(&head, sample, cache, 0, false, 0);
	playhead_read(&head, 1, 0, plane);
	ck_assert_mem_eq(plane, file, sizeof(file));
	sample_destroy(sample);
}
END_TEST

// It starts on the file's own samples, and crosses every band.
START_TEST(test_a_sweep_follows_the_ideal_tone) {
	enum {
		LENGTH = 40000
	};
	const double cycles = 0.0101;
	float *tone = make_tone(LENGTH, cycles);
	struct sample *sample = make_sample(OUTPUT_RATE, tone, LENGTH, (struct loop){0});
	struct frame_ring *ring = make_ring(OUTPUT_RATE, tone, LENGTH, true);
	struct playhead head;
	if (_i) {
		playhead_start_ring(&head, ring, OUTPUT_RATE);
	} else {
		playhead_start_sample(&head, sample, cache, 0, false, 0);
	}
	double position = 0;
	for (int block = 0; block < 90; block++) {
		float pitch = block < 4 ? 1 : fminf(16, powf(1.0005F, powf((float)block - 3, 2)));
		float plane[1][DSP_BLOCK];
		playhead_read(&head, pitch, 0, plane);
		for (int i = 0; i < DSP_BLOCK; i++) {
			ck_assert_float_eq_tol(plane[0][i],
					       LOUD * cos(2 * M_PI * cycles * position), 1e-3);
			position += pitch;
		}
	}
	sample_destroy(sample);
	frame_ring_destroy(ring);
	free(tone);
}
END_TEST

START_TEST(test_a_ring_that_underruns_loses_nothing) {
	enum {
		LENGTH = 20000,
		AHEAD = 500
	};
	unsigned rate = rates[_i];
	float pitch = 1.7F * OUTPUT_RATE / (float)MAX(rate, 11025), *noise = make_noise(LENGTH);
	struct channel_map mono = channel_map_default(1);
	struct frame_ring *full = make_ring(rate, noise, LENGTH, true);
	struct frame_ring *dripped = frame_ring_create(rate, &mono, AHEAD);
	struct playhead steady, starved;
	playhead_start_ring(&steady, full, OUTPUT_RATE);
	playhead_start_ring(&starved, dripped, OUTPUT_RATE);
	while (!playhead_ended(&starved)) {
		size_t stored = frame_ring_stored(dripped), count = random_below(200);
		count = MIN(MIN(count, frame_ring_space(dripped)), LENGTH - stored);
		frame_ring_store(dripped, noise + stored, count);
		frame_ring_publish(dripped, stored + count, stored + count == LENGTH);

		float heard[1][DSP_BLOCK], expected[1][DSP_BLOCK];
		bool ready = playhead_ready(&starved, pitch, DSP_BLOCK);
		unsigned played = playhead_read(&starved, pitch, 0, heard);
		ck_assert(ready == (played == DSP_BLOCK || playhead_ended(&starved)));
		playhead_read(&steady, pitch, DSP_BLOCK - played, expected);
		ck_assert_mem_eq(heard[0], expected[0] + DSP_BLOCK - played,
				 played * sizeof(float));
	}
	ck_assert(playhead_ended(&steady));
	ck_assert_uint_eq(frame_ring_consumed(dripped), LENGTH);
	frame_ring_destroy(full);
	frame_ring_destroy(dripped);
	free(noise);
}
END_TEST

START_TEST(test_a_flush_leaves_nothing_to_hear) {
	float *noise = make_noise(1000), silence[200] = {0}, out[FRAMES];
	struct frame_ring *ring = make_ring(22050, noise, 1000, false);
	struct playhead head;
	playhead_start_ring(&head, ring, OUTPUT_RATE);
	playhead_skip(&head, 1, 0);
	frame_ring_flush(ring, 1000);
	ck_assert_uint_eq(frame_ring_space(ring), 1000);
	frame_ring_store(ring, silence, COUNT_OF(silence));
	frame_ring_publish(ring, 1200, false);
	ck_assert_uint_gt(play(&head, 1, out), 0);
	for (int i = 0; i < FRAMES; i++) {
		ck_assert_float_eq(out[i], 0);
	}
	ck_assert_uint_eq(frame_ring_consumed(ring), 1200);
	frame_ring_destroy(ring);
	free(noise);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, test_a_tone_is_clean_and_on_time, 0, 2 * COUNT_OF(rates));
	tcase_add_loop_test(tests, test_nothing_aliases_when_pitched_up, 0, 2);
	tcase_add_loop_test(tests, test_a_loop_sounds_as_if_it_were_written_out, 0, 10);
	tcase_add_test(tests, test_the_files_own_samples_come_out_at_pitch_1);
	tcase_add_test(tests, test_a_loop_that_is_switched_off_plays_on_to_the_end);
	tcase_add_loop_test(tests, test_mixing_gives_the_same_bytes_as_reading, 0, COUNT_OF(rates));
	tcase_add_test(tests, test_the_bytes_do_not_depend_on_the_cache);
	tcase_add_loop_test(tests, test_samples_are_kept_in_16_bits_only_if_that_is_exact, 0, 7);
	tcase_add_loop_test(tests, test_a_sweep_follows_the_ideal_tone, 0, 2);
	tcase_add_loop_test(tests, test_a_ring_that_underruns_loses_nothing, 0, COUNT_OF(rates));
	tcase_add_test(tests, test_a_flush_leaves_nothing_to_hear);
}
