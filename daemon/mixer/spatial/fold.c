#include "mixer/spatial/fold.h"

#include <math.h>

#include "common/util.h"

#define HALF_POWER ((float)M_SQRT1_2)
#define ONE(name) SPEAKER_BIT(SPEAKER_##name)
#define TWO(first, second) (ONE(first) | ONE(second))

// The first choice whose speakers are all present plays the channel, each of them at `gain`.
struct choice {
	speaker_set speakers;
	float gain;
};

static const struct choice choices[SPEAKER_NONE + 1][5] = {
	[SPEAKER_FL] = {{ONE(FL), 1}, {ONE(FC), HALF_POWER}, {ONE(FR), HALF_POWER}},
	[SPEAKER_FR] = {{ONE(FR), 1}, {ONE(FC), HALF_POWER}, {ONE(FL), HALF_POWER}},
	[SPEAKER_FC] = {{ONE(FC), 1}, {TWO(FL, FR), HALF_POWER}, {ONE(FL), 1}, {ONE(FR), 1}},
	[SPEAKER_LFE] = {{ONE(LFE), 1}},
	[SPEAKER_RL] = {{ONE(RL), 1}, {ONE(SL), 1}, {ONE(FL), HALF_POWER}, {ONE(FC), 0.5F}},
	[SPEAKER_RR] = {{ONE(RR), 1}, {ONE(SR), 1}, {ONE(FR), HALF_POWER}, {ONE(FC), 0.5F}},
	[SPEAKER_SL] = {{ONE(SL), 1}, {ONE(RL), 1}, {ONE(FL), HALF_POWER}, {ONE(FC), 0.5F}},
	[SPEAKER_SR] = {{ONE(SR), 1}, {ONE(RR), 1}, {ONE(FR), HALF_POWER}, {ONE(FC), 0.5F}},
	[SPEAKER_RC] = {{TWO(RL, RR), HALF_POWER},
			{TWO(SL, SR), HALF_POWER},
			{TWO(FL, FR), 0.5F},
			{ONE(FC), HALF_POWER}},
};

static struct choice choose(enum speaker speaker, speaker_set onto) {
	for (size_t i = 0; i < COUNT_OF(choices[speaker]); i++) {
		struct choice choice = choices[speaker][i];
		if (choice.speakers && (choice.speakers & onto) == choice.speakers) {
			return choice;
		}
	}
	speaker_set rest = onto & ~ONE(LFE);
	if (speaker == SPEAKER_LFE || speaker == SPEAKER_NONE || !rest) {
		return (struct choice){0};
	}
	// No choice fits this device, so every speaker plays the channel.
	return (struct choice){rest, HALF_POWER / sqrtf((float)__builtin_popcount(rest))};
}

void fold_gains(enum speaker speaker, speaker_set onto, float gains[SPEAKER_COUNT]) {
	struct choice choice = choose(speaker, onto);
	for (unsigned to = 0; to < SPEAKER_COUNT; to++) {
		gains[to] = choice.speakers & SPEAKER_BIT(to) ? choice.gain : 0;
	}
}

speaker_set fold_separate_speakers(const struct speaker_setup *setup) {
	speaker_set separate = 0;
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		speaker_set mixed = choose(speaker, layout_speakers(setup->layout)).speakers;
		if (__builtin_popcount(mixed) == 1 &&
		    choose(__builtin_ctz(mixed), setup->device).speakers == SPEAKER_BIT(speaker)) {
			separate |= SPEAKER_BIT(speaker);
		}
	}
	return separate;
}

static void match_values(float values[SPEAKER_COUNT], enum speaker own, enum speaker other) {
	values[own] = values[other] = values[own] != 0 ? values[own] : values[other];
}

enum speaker fold_other_name(const struct speaker_setup *setup, enum speaker speaker) {
	bool is_left = speaker == SPEAKER_RL || speaker == SPEAKER_SL;
	enum speaker rear = is_left ? SPEAKER_RL : SPEAKER_RR,
		     side = is_left ? SPEAKER_SL : SPEAKER_SR;
	speaker_set both = SPEAKER_BIT(rear) | SPEAKER_BIT(side), present = setup->device & both;
	bool has_one_pair = (layout_speakers(setup->layout) & both) == SPEAKER_BIT(rear) &&
			    present && present != both;
	return has_one_pair && both & SPEAKER_BIT(speaker) ? rear + side - speaker : SPEAKER_NONE;
}

void fold_match_surrounds(struct speaker_setup *setup) {
	for (enum speaker own = 0; own < SPEAKER_COUNT; own++) {
		enum speaker other = fold_other_name(setup, own);
		if (other != SPEAKER_NONE && setup->device & SPEAKER_BIT(own)) {
			speaker_set both = SPEAKER_BIT(own) | SPEAKER_BIT(other);
			setup->disabled |= setup->disabled & both ? both : 0;
			match_values(setup->trim_db, own, other);
			match_values(setup->delay_ms, own, other);
		}
	}
}
