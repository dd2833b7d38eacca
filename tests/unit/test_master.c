// The master section and the downmix, fed blocks directly.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "dsp/isa.h"
#include "mixer/master/master.h"
#include "mixer/spatial/fold.h"
#include "unit.h"

#define RATE 48000
#define SECOND (RATE / MIX_BLOCK) // in blocks
#define PRESET_COUNT 36
#define SPU_ROOM 1
#define SPU_ECHO 7
#define EAX_FIRST 10
#define EAX_ROOM 12
#define ALL_SETS SPEAKER_BIT(SPEAKER_COUNT)
#define LFE_BIT SPEAKER_BIT(SPEAKER_LFE)

// A master, with the reverb units of one partition.
struct section {
	struct reverb_units reverbs;
	struct master *master;
};

struct block {
	struct master_input input;
	float sends[MIX_REVERB_UNITS][2][MIX_BLOCK];
};

static const struct block nothing = {.input.return_gain = 1};

static struct section *create(unsigned rate, const struct speaker_setup *setup) {
	struct section *section = aligned_alloc(alignof(struct section), sizeof(*section));
	*section = (struct section){.master = master_create(rate, setup)};
	ck_assert(reverb_units_init(&section->reverbs, rate));
	master_add_reverbs(section->master, &section->reverbs);
	return section;
}

static void destroy(struct section *section) {
	master_destroy(section->master);
	reverb_units_release(&section->reverbs);
	free(section);
}

static const struct master_output *run(struct section *section, const struct block *block) {
	memcpy(section->reverbs.sends, block->sends, sizeof(block->sends));
	struct master_input input = block->input;
	return master_block(section->master, &input);
}

static float random_sample(unsigned *seed) {
	return (float)rand_r(seed) / (float)RAND_MAX * 2 - 1;
}

static struct block noise(unsigned *seed, float amplitude, speaker_set speakers) {
	struct block block = {
		.input = {.mix.used = speakers, .send_used = {true, true}, .return_gain = 1}};
	for (unsigned i = 0; i < MIX_BLOCK; i++) {
		for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
			block.input.mix.of[speaker][i] = amplitude * random_sample(seed);
		}
		for (unsigned send = 0; send < 2 * MIX_REVERB_UNITS; send++) {
			block.sends[send / 2][send % 2][i] = amplitude * random_sample(seed);
		}
	}
	return block;
}

static struct speaker_setup default_5_1(void) {
	return (struct speaker_setup){.layout = LAYOUT_5_1, .device = layout_speakers(LAYOUT_5_1)};
}

static void set_preset(struct section *section, unsigned unit, unsigned preset) {
	master_set_reverb(section->master, &section->reverbs, unit,
			  &(struct reverb_params){.named = REVERB_PRESET, .preset = preset});
	master_commit(section->master);
}

static struct section *create_with_everything_on(void) {
	struct speaker_setup setup = default_5_1();
	setup.crossover_hz = 80;
	setup.trim_db[SPEAKER_FC] = -3;
	setup.delay_ms[SPEAKER_RL] = SPEAKER_DELAY_MAX_MS;
	struct section *section = create(RATE, &setup);
	set_preset(section, 0, SPU_ROOM);
	set_preset(section, 1, EAX_ROOM);
	return section;
}

// NaN if there is one.
static float peak(const struct master_output *output) {
	float highest = 0;
	for (unsigned i = 0; i < SPEAKER_COUNT * MIX_BLOCK && !isnan(highest); i++) {
		float level = fabsf(output->planes[i / MIX_BLOCK][i % MIX_BLOCK]);
		highest = level <= highest ? highest : level;
	}
	return highest;
}

static bool same_samples(const struct master_output *a, const struct master_output *b) {
	for (unsigned i = 0; i < SPEAKER_COUNT * MIX_BLOCK; i++) {
		if (a->planes[i / MIX_BLOCK][i % MIX_BLOCK] !=
		    b->planes[i / MIX_BLOCK][i % MIX_BLOCK]) {
			return false;
		}
	}
	return true;
}

// Gives the peak of the last block before it was quiet.
static float play_out_tails(struct section *section) {
	float last = 0;
	for (unsigned block = 0; !master_is_quiet(section->master); block++) {
		ck_assert_uint_lt(block, 5 * SECOND);
		last = peak(run(section, &nothing));
	}
	return last;
}

START_TEST(test_after_its_tails_it_is_like_a_new_one) {
	struct section *used = create_with_everything_on(), *fresh = create_with_everything_on();
	unsigned seed = 1;
	for (unsigned block = 0; block < 77; block++) {
		struct block input = noise(&seed, 3, layout_speakers(LAYOUT_7_1));
		run(used, &input);
	}
	ck_assert_float_le(play_out_tails(used), 1e-6F);
	for (int block = 0; block < 13 * _i; block++) {
		ck_assert_float_eq(peak(run(used, &nothing)), 0);
	}
	for (unsigned block = 0; block < SECOND / 2; block++) {
		struct block input = noise(&seed, 0.5F, layout_speakers(LAYOUT_STEREO));
		ck_assert(same_samples(run(used, &input), run(fresh, &input)));
	}
	destroy(used);
	destroy(fresh);
}
END_TEST

static void compare_with_plain_c(enum isa isa, unsigned preset) {
	struct speaker_setup setup = {.layout = LAYOUT_7_1, .device = layout_speakers(LAYOUT_7_1)};
	struct section *plain = create(RATE, &setup), *other = create(RATE, &setup);
	set_preset(plain, 0, preset);
	set_preset(other, 0, preset);
	unsigned seed = 4;
	double energy = 0, error = 0;
	for (unsigned block = 0; block < SECOND; block++) {
		struct block input = noise(&seed, 0.05F, 0);
		isa_current = isa;
		const struct master_output *actual = run(other, &input);
		isa_current = ISA_SCALAR;
		const struct master_output *expected = run(plain, &input);
		for (unsigned i = 0; i < SPEAKER_COUNT * MIX_BLOCK; i++) {
			double sample = expected->planes[i / MIX_BLOCK][i % MIX_BLOCK];
			energy += sample * sample;
			error += pow(actual->planes[i / MIX_BLOCK][i % MIX_BLOCK] - sample, 2);
		}
	}
	ck_assert_double_lt(error, energy * 1e-9); // -90 dB
	destroy(plain);
	destroy(other);
}

START_TEST(test_an_environment_is_the_same_on_each_instruction_set) {
	for (enum isa isa = ISA_SCALAR + 1; isa < ISA_COUNT; isa++) {
		if (isa_available(isa)) {
			compare_with_plain_c(isa, _i);
		}
	}
}
END_TEST

static const float bad_samples[] = {NAN, INFINITY, -INFINITY, 3e38F};

START_TEST(test_a_nan_or_huge_sample_does_no_lasting_harm) {
	struct section *section = create_with_everything_on();
	unsigned seed = 2;
	float last = 0;
	for (unsigned block = 0; block < SECOND; block++) {
		struct block input = noise(&seed, 0.1F, layout_speakers(LAYOUT_5_1));
		if (block == 5) {
			input.input.mix.of[SPEAKER_RL][9] = input.sends[0][0][9] =
				input.sends[1][1][9] = bad_samples[_i];
		}
		last = peak(run(section, &input));
		ck_assert_float_le(last, 1);
	}
	ck_assert_float_gt(last, 0.05F);
	ck_assert_float_le(play_out_tails(section), 1e-6F);
	destroy(section);
}
END_TEST

static void change_at_random(struct section *section, unsigned *seed) {
	struct speaker_setup setup = {
		.layout = rand_r(seed) % LAYOUT_COUNT,
		.device = rand_r(seed) % ALL_SETS,
		.disabled = rand_r(seed) % 2 ? rand_r(seed) % ALL_SETS : 0,
		.crossover_hz = (float)(rand_r(seed) % 3 * 250),
	};
	setup.trim_db[rand_r(seed) % SPEAKER_COUNT] = 24 * random_sample(seed);
	setup.delay_ms[rand_r(seed) % SPEAKER_COUNT] = (float)(rand_r(seed) % 6 * 10);
	master_set_speakers(section->master, &setup);
	struct reverb_params params = {
		.named = rand_r(seed) % (2 * REVERB_DECAY),
		.preset = rand_r(seed) % 4 ? rand_r(seed) % PRESET_COUNT : SPU_ECHO,
		.gain = (float)(rand_r(seed) % 17),
		.delay = rand_r(seed) % 128,
		.feedback = rand_r(seed) % 128,
		.decay_ms = rand_r(seed) % 2 ? 100 : 20000,
		.clear = rand_r(seed) % 4 == 0,
	};
	master_set_reverb(section->master, &section->reverbs, rand_r(seed) % MIX_REVERB_UNITS,
			  &params);
	master_commit(section->master);
}

static const unsigned rates[] = {8000, 22050, 44100, 48000, 192000};

START_TEST(test_no_run_of_changes_passes_full_scale_or_outlasts_a_clear) {
	struct speaker_setup setup = default_5_1();
	struct section *section = create(rates[_i], &setup);
	unsigned seed = 3 + _i;
	for (unsigned block = 0; block < 3000; block++) {
		while (rand_r(&seed) % 8 == 0) {
			change_at_random(section, &seed);
		}
		float amplitude = powf(30, random_sample(&seed));
		struct block input = noise(&seed, amplitude, rand_r(&seed) % ALL_SETS);
		ck_assert_float_le(peak(run(section, &input)), 1);
	}
	for (unsigned unit = 0; unit < MIX_REVERB_UNITS; unit++) {
		master_set_reverb(section->master, &section->reverbs, unit,
				  &(struct reverb_params){.clear = true});
	}
	master_commit(section->master);
	play_out_tails(section);
	ck_assert_float_eq(peak(run(section, &nothing)), 0);
	destroy(section);
}
END_TEST

START_TEST(test_a_channel_is_heard_on_any_device_and_never_louder) {
	for (speaker_set device = 0; device < ALL_SETS; device++) {
		float gains[SPEAKER_COUNT], power = 0;
		fold_gains(_i, device, gains);
		for (unsigned to = 0; to < SPEAKER_COUNT; to++) {
			ck_assert(gains[to] == 0 || device & SPEAKER_BIT(to));
			power += gains[to] * gains[to];
		}
		ck_assert(gains[SPEAKER_LFE] == 0 || _i == SPEAKER_LFE);
		bool has_a_place = device & (_i == SPEAKER_LFE ? LFE_BIT : ~LFE_BIT);
		ck_assert_float_ge(power, has_a_place ? 0.249F : 0);
		ck_assert_float_le(power, 1.001F);
	}
}
END_TEST

START_TEST(test_a_side_labelled_device_answers_to_both_names) {
	struct speaker_setup setup = default_5_1();
	setup.device ^= layout_speakers(LAYOUT_7_1) & ~layout_speakers(LAYOUT_STEREO) &
			~SPEAKER_BIT(SPEAKER_FC) & ~LFE_BIT;
	setup.trim_db[_i ? SPEAKER_RL : SPEAKER_SL] = -20;
	setup.disabled = SPEAKER_BIT(_i ? SPEAKER_RR : SPEAKER_SR);
	struct section *section = create(RATE, &setup);
	struct block input = {.input.mix.used = SPEAKER_BIT(SPEAKER_RL) | SPEAKER_BIT(SPEAKER_RR)};
	input.input.mix.of[SPEAKER_RL][0] = input.input.mix.of[SPEAKER_RR][0] = 0.5F;
	run(section, &input);
	const struct master_output *output = run(section, &nothing);
	ck_assert_float_eq_tol(output->planes[SPEAKER_SL][0], 0.05F, 1e-6F);
	ck_assert_float_eq(output->planes[SPEAKER_SR][0], 0);
	ck_assert_float_eq_tol(output->planes[SPEAKER_FR][0], 0.3536F, 1e-4F);
	destroy(section);
}
END_TEST

void add_tests(TCase *tests) {
	tcase_add_loop_test(tests, test_an_environment_is_the_same_on_each_instruction_set,
			    EAX_FIRST, PRESET_COUNT);
	tcase_add_loop_test(tests, test_after_its_tails_it_is_like_a_new_one, 0, 2);
	tcase_add_loop_test(tests, test_a_nan_or_huge_sample_does_no_lasting_harm, 0,
			    COUNT_OF(bad_samples));
	tcase_add_loop_test(tests, test_no_run_of_changes_passes_full_scale_or_outlasts_a_clear, 0,
			    COUNT_OF(rates));
	tcase_add_loop_test(tests, test_a_channel_is_heard_on_any_device_and_never_louder, 0,
			    SPEAKER_NONE);
	tcase_add_loop_test(tests, test_a_side_labelled_device_answers_to_both_names, 0, 2);
}
