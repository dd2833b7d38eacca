#include "mixer/effects/reverb.h"

#include <stdlib.h>

#define PRESET_OFF 0
#define PRESET_SPU 1
#define PRESET_EAX (PRESET_SPU + SPU_PRESET_COUNT)

#define GLIDE_MS 500.0F // an old preset's tail fades while the new one's builds up
#define OFF_MS 80.0F
#define CUT_MS 4.0F
#define FRONT_PAIR (SPEAKER_BIT(SPEAKER_FL) | SPEAKER_BIT(SPEAKER_FR))

static_assert(EAX_OUTPUTS == SPEAKER_COUNT, "an environment has an output for each speaker");

bool reverb_init(struct reverb *reverb, unsigned rate) {
	*reverb = (struct reverb){
		.rate = rate,
		.params = {.named = REVERB_PRESET | REVERB_GAIN | REVERB_DELAY | REVERB_FEEDBACK |
				    REVERB_DECAY,
			   .gain = 1,
			   .delay = SPU_PARAMETER_MAX,
			   .feedback = SPU_PARAMETER_MAX},
		.cut_blocks = plane_count(CUT_MS, rate),
	};
	// Memory that no preset has used stays untouched, and so is not resident.
	size_t spu_floats = spu_memory_floats(rate), eax_floats = eax_memory_floats(rate);
	size_t bytes = (spu_floats > eax_floats ? spu_floats : eax_floats) * sizeof(float);
	for (unsigned i = 0; i < 2; i++) {
		reverb->networks[i].memory = aligned_alloc(sizeof(plane), bytes);
	}
	reverb->remains =
		aligned_alloc(alignof(struct planes), reverb->cut_blocks * sizeof(struct planes));
	return reverb->networks[0].memory && reverb->networks[1].memory && reverb->remains;
}

void reverb_release(struct reverb *reverb) {
	free(reverb->networks[0].memory);
	free(reverb->networks[1].memory);
	free(reverb->remains);
}

static bool is_eax(const struct reverb_params *params) {
	return params->preset >= PRESET_EAX;
}

static bool is_echo(const struct reverb_params *params) {
	return params->preset == PRESET_SPU + SPU_ECHO || params->preset == PRESET_SPU + SPU_DELAY;
}

static void take_preset(struct reverb_params *params, unsigned preset) {
	params->preset = preset;
	params->decay_ms = is_eax(params) ? eax_environments[preset - PRESET_EAX].decay_ms : 0;
	if (is_echo(params)) {
		// Feedback is all that tells these two apart.
		params->feedback = preset == PRESET_SPU + SPU_ECHO ? SPU_PARAMETER_MAX : 0;
	}
}

void reverb_set(struct reverb *reverb, const struct reverb_params *params) {
	struct reverb_params *own = &reverb->params;
	if (params->named & REVERB_PRESET) {
		take_preset(own, params->preset);
	}
	own->gain = params->named & REVERB_GAIN ? params->gain : own->gain;
	own->delay = params->named & REVERB_DELAY ? params->delay : own->delay;
	own->feedback = params->named & REVERB_FEEDBACK ? params->feedback : own->feedback;
	own->decay_ms = params->named & REVERB_DECAY ? params->decay_ms : own->decay_ms;
	own->clear = (own->clear || params->clear) && !reverb_is_quiet(reverb);
}

static bool same_network(const struct reverb_params *a, const struct reverb_params *b) {
	return a->preset == b->preset &&
	       (!is_echo(a) || (a->delay == b->delay && a->feedback == b->feedback));
}

static void wanted_gains(const struct reverb_network *network, const struct reverb_input *input,
			 float gains[SPEAKER_COUNT]) {
	speaker_set speakers = FRONT_PAIR;
	float gain = network->params.gain * input->volume;
	if (is_eax(&network->params) && input->speakers) {
		speakers = input->speakers;
		gain /= sqrtf((float)__builtin_popcount(speakers));
	}
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		gains[speaker] = speakers & SPEAKER_BIT(speaker) ? gain : 0;
	}
}

static void start(struct reverb *reverb, struct reverb_network *network,
		  const struct reverb_input *input) {
	const struct reverb_params *params = &reverb->params;
	*network = (struct reverb_network){
		.running = true, .params = *params, .level = 1, .memory = network->memory};
	wanted_gains(network, input, network->gains);
	if (is_eax(params)) {
		eax_start(&network->eax, network->memory, reverb->rate,
			  &eax_environments[params->preset - PRESET_EAX], params->decay_ms);
	} else {
		spu_start(&network->spu, network->memory, reverb->rate, params->preset - PRESET_SPU,
			  params->delay, params->feedback);
	}
}

static float approach(float value, float goal, float step) {
	return goal > value + step ? value + step : goal < value - step ? value - step : goal;
}

// Stops a network that has faded out, or been silent for longer than it can hide a sound.
static void stop_if_spent(struct reverb_network *network, bool sounding) {
	unsigned gap =
		is_eax(&network->params) ? network->eax.longest_gap : network->spu.longest_gap;
	network->silent_frames = sounding ? 0 : network->silent_frames + MIX_BLOCK;
	network->running = network->level > 0 && network->silent_frames <= gap;
}

// Runs one block, with the sends at a gain that goes from `fed_from` to `fed_to`.
static void run(const struct reverb *reverb, struct reverb_network *network,
		const struct reverb_input *input, float fed_from, float fed_to,
		struct planes *out) {
	alignas(64) plane in[2];
	plane_clear(in[0]);
	plane_clear(in[1]);
	for (unsigned side = 0; input->sends && side < 2; side++) {
		plane_add_ramped(in[side], input->sends[side], fed_from, fed_to);
		plane_tame(in[side]);
	}
	float gains[SPEAKER_COUNT];
	wanted_gains(network, input, gains);
	speaker_set heard = FRONT_PAIR; // even when muted, to tell when the tail ends
	for (unsigned speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		heard |= gains[speaker] > 0 || network->gains[speaker] > 0 ? SPEAKER_BIT(speaker)
									   : 0;
	}

	alignas(64) plane wet[SPEAKER_COUNT];
	if (is_eax(&network->params)) {
		eax_glide(&network->eax, network->params.decay_ms);
		eax_run(&network->eax, in, wet, heard);
	} else {
		spu_run(&network->spu, in, wet);
	}

	float level = approach(network->level, 0, network->fade_step), loudest = 1;
	speakers_for_each(speaker, heard) {
		float from = network->gains[speaker];
		loudest = from > loudest ? from : loudest;
		float to = approach(from, gains[speaker], loudest / (float)reverb->cut_blocks);
		planes_add(out, speaker, wet[speaker], from * network->level, to * level);
		network->gains[speaker] = to;
	}
	network->level = level;
	stop_if_spent(network, planes_exceed((const plane *)wet, heard, PLANE_SILENCE / loudest) ||
				       planes_exceed((const plane *)in, FRONT_PAIR, PLANE_SILENCE));
}

static void cut(struct reverb *reverb, struct reverb_network *network,
		const struct reverb_input *input, float fed) {
	for (unsigned i = 0; i < reverb->cut_blocks && network->running; i++) {
		struct planes *remains =
			&reverb->remains[(reverb->remains_next + i) % reverb->cut_blocks];
		if (i == reverb->remains_left) {
			reverb->remains_left++;
			remains->used = 0;
		}
		network->fade_step = network->level / (float)(reverb->cut_blocks - i);
		run(reverb, network, input, i ? 0 : fed, 0, remains);
	}
}

static void play_remains(struct reverb *reverb, struct planes *out) {
	const struct planes *remains = &reverb->remains[reverb->remains_next];
	speakers_for_each(speaker, remains->used) {
		planes_add(out, speaker, remains->of[speaker], 1, 1);
	}
	reverb->remains_next = (reverb->remains_next + 1) % reverb->cut_blocks;
	reverb->remains_left--;
}

// Retires the current network if the settings call for another. True if it glides out.
static bool make_way(struct reverb *reverb, const struct reverb_input *input) {
	struct reverb_network *current = &reverb->networks[reverb->current];
	struct reverb_network *old = &reverb->networks[!reverb->current];
	if (reverb->params.clear) {
		reverb->params.clear = false;
		cut(reverb, old, input, 0);
		cut(reverb, current, input, 1);
	}
	if (!current->running || same_network(&current->params, &reverb->params)) {
		return false;
	}
	cut(reverb, old, input, 0);
	float fade_ms = reverb->params.preset == PRESET_OFF ? OFF_MS : GLIDE_MS;
	current->fade_step = 1 / (float)plane_count(fade_ms, reverb->rate);
	reverb->current = !reverb->current;
	return true;
}

void reverb_run(struct reverb *reverb, const struct reverb_input *input, struct planes *out) {
	bool handing_over = make_way(reverb, input);
	struct reverb_network *current = &reverb->networks[reverb->current];
	struct reverb_network *old = &reverb->networks[!reverb->current];
	// A sound in mid-flow crosses over in one block, so that neither network gets an edge.
	float old_share = handing_over && reverb->was_fed ? 1 : 0;
	reverb->was_fed = input->sends && planes_exceed(input->sends, FRONT_PAIR, 0);

	if (!current->running && reverb->was_fed && reverb->params.preset != PRESET_OFF) {
		start(reverb, current, input);
	}
	if (current->running) {
		current->params = reverb->params;
		run(reverb, current, input, 1 - old_share, 1, out);
	}
	if (old->running) {
		run(reverb, old, input, old_share, 0, out);
	}
	if (reverb->remains_left) {
		play_remains(reverb, out);
	}
}
