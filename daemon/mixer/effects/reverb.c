// The reverb effect: a send effect that turns the front pair into reverberation, with none of the
// dry sound. It has two networks, so that one preset's tail can fade while the next one builds up.
#include "mixer/effects/reverb.h"

#include <sys/param.h>

#include "dsp/eax.h"
#include "dsp/spu.h"

#define PRESET_OFF 0
#define PRESET_SPU 1
#define PRESET_EAX (PRESET_SPU + SPU_PRESET_COUNT)

#define CROSSFADE_MS 500.0F // from one preset to another
#define OFF_MS 80.0F
#define CUT_MS 4.0F

static_assert(EAX_OUTPUTS == SPEAKER_COUNT, "an environment has an output for each speaker");

// A network runs only while it holds sound.
struct reverb_network {
	bool running;
	struct reverb_params params;        // what it was started with
	struct eax_environment environment; // what it is moving towards
	unsigned silent_frames;
	float level, fade_step;     // 1 and 0 until it is replaced
	float gains[SPEAKER_COUNT]; // of its returns, at the end of the last block
	speaker_set audible;        // where those are above 0
	float *memory;
	union {
		struct spu spu;
		struct eax eax;
	};
};

struct reverb {
	unsigned rate;
	struct reverb_params params;        // as wanted; `clear` stays set until the next block
	struct eax_environment environment; // as wanted, for an eax.* preset
	struct reverb_network networks[2];
	unsigned current; // the other network is fading out, if it runs
	bool had_input;   // in the last block
	// A network that is cut renders its whole fade-out into this ring of `cut_blocks` at once,
	// and so is free for the new sound. The networks' delay memory follows the ring.
	unsigned cut_blocks, fadeout_next, fadeout_left;
	struct planes fadeout[];
};

static size_t network_floats(unsigned rate) {
	return MAX(spu_memory_floats(rate), eax_memory_floats(rate));
}

static size_t reverb_size(unsigned rate) {
	return sizeof(struct reverb) + plane_count(CUT_MS, rate) * sizeof(struct planes) +
	       2 * network_floats(rate) * sizeof(float);
}

static void reverb_init(void *state, unsigned rate) {
	struct reverb *reverb = state;
	reverb->rate = rate;
	reverb->params = (struct reverb_params){
		.named = REVERB_PRESET | REVERB_GAIN | REVERB_DELAY | REVERB_FEEDBACK,
		.gain = 1,
		.delay = SPU_PARAMETER_MAX,
		.feedback = SPU_PARAMETER_MAX,
	};
	reverb->cut_blocks = plane_count(CUT_MS, rate);
	reverb->networks[0].memory = (float *)(reverb->fadeout + reverb->cut_blocks);
	reverb->networks[1].memory = reverb->networks[0].memory + network_floats(rate);
}

static bool reverb_has_tail(const void *state) {
	const struct reverb *reverb = state;
	return reverb->networks[0].running || reverb->networks[1].running || reverb->fadeout_left;
}

struct reverb_params reverb_settings(const struct effect *effect) {
	const struct reverb *reverb = (const void *)effect->state;
	return reverb->params;
}

static bool is_eax(const struct reverb_params *params) {
	return params->preset >= PRESET_EAX;
}

static bool is_echo(const struct reverb_params *params) {
	return params->preset == PRESET_SPU + SPU_ECHO || params->preset == PRESET_SPU + SPU_DELAY;
}

static void take_preset(struct reverb_params *params, unsigned preset) {
	params->preset = preset;
	params->named &= ~REVERB_ENVIRONMENT;
	if (is_echo(params)) {
		// Feedback is all that tells these two apart.
		params->feedback = preset == PRESET_SPU + SPU_ECHO ? SPU_PARAMETER_MAX : 0;
	}
}

// The preset's figures, but for those that were set since.
static struct eax_environment environment_of(const struct reverb_params *params) {
	struct eax_environment preset = eax_environments[params->preset - PRESET_EAX];
#define FIGURE(bit, own, figure) (params->named & (bit) ? (own) : (figure))
#define LEVEL(bit, db, mb) FIGURE(bit, roundf(100 * params->db), mb)
	float room_mb = LEVEL(REVERB_ROOM, room_db, EAX_ROOM_MB) - EAX_ROOM_MB;
	return (struct eax_environment){
		FIGURE(REVERB_DECAY, params->decay_ms, preset.decay_ms),
		FIGURE(REVERB_DECAY_HF_RATIO, params->decay_hf_ratio, preset.high_decay_ratio),
		LEVEL(REVERB_ROOM_HF, room_hf_db, preset.high_mb),
		LEVEL(REVERB_REFLECTIONS, reflections_db, preset.reflections_mb) + room_mb,
		FIGURE(REVERB_REFLECTIONS_DELAY, params->reflections_delay_ms,
		       preset.reflections_delay_ms),
		LEVEL(REVERB_TAIL, tail_db, preset.tail_mb) + room_mb,
		FIGURE(REVERB_TAIL_DELAY, params->tail_delay_ms, preset.tail_delay_ms),
		FIGURE(REVERB_DIFFUSION, params->diffusion, preset.diffusion),
		FIGURE(REVERB_ROOM_SIZE, params->room_size, preset.size_metres),
	};
}

// Takes effect with the next block processed. Each parameter has its own transition, not a ramp.
static void reverb_set(void *state, const union effect_params *changes,
		       const struct change *change) {
	(void)change;
	struct reverb *reverb = state;
	const struct reverb_params *params = &changes->reverb;
	struct reverb_params *own = &reverb->params;
	if (params->named & REVERB_PRESET) {
		take_preset(own, params->preset);
	}
	params_merge(own, params);
	if (is_eax(own)) {
		reverb->environment = environment_of(own);
	}
	own->clear = (own->clear || params->clear) && reverb_has_tail(reverb);
}

static bool same_network(const struct reverb_params *a, const struct reverb_params *b) {
	return a->preset == b->preset &&
	       (!is_echo(a) || (a->delay == b->delay && a->feedback == b->feedback));
}

// Gives the gain that the returns should have, and the speakers that they should reach.
static float wanted_gain(const struct reverb_network *network, const struct effect_input *input,
			 speaker_set *speakers) {
	float gain = network->params.gain * input->return_gain;
	*speakers = FRONT_PLANES;
	if (is_eax(&network->params) && input->speakers) {
		*speakers = input->speakers;
		gain /= sqrtf((float)__builtin_popcount(*speakers));
	}
	return gain;
}

static void start(struct reverb *reverb, struct reverb_network *network,
		  const struct effect_input *input) {
	const struct reverb_params *params = &reverb->params;
	*network = (struct reverb_network){
		.running = true, .params = *params, .level = 1, .memory = network->memory};
	speaker_set speakers;
	float gain = wanted_gain(network, input, &speakers);
	for_each_bit(speaker, speakers) {
		network->gains[speaker] = gain;
	}
	network->audible = gain > 0 ? speakers : 0;
	if (is_eax(params)) {
		eax_start(&network->eax, network->memory, reverb->rate, &reverb->environment);
	} else {
		spu_start(&network->spu, network->memory, reverb->rate, params->preset - PRESET_SPU,
			  params->delay, params->feedback);
	}
}

static float approach(float value, float goal, float step) {
	return goal > value + step ? value + step : goal < value - step ? value - step : goal;
}

// Stops a network that has faded out, or been silent for longer than its longest delay.
static void stop_if_silent(struct reverb_network *network, bool sounding) {
	unsigned gap =
		is_eax(&network->params) ? network->eax.longest_gap : network->spu.longest_gap;
	network->silent_frames = sounding ? 0 : network->silent_frames + MIX_BLOCK;
	network->running = network->level > 0 && network->silent_frames <= gap;
}

// Runs one block, with the sends at a gain that goes from `send_from` to `send_to`.
static void run(const struct reverb *reverb, struct reverb_network *network,
		const struct effect_input *input, float send_from, float send_to,
		struct planes *out) {
	struct planes sends;
	sends.used = 0;
	for_each_bit(side, input->used & FRONT_PLANES) {
		planes_add(&sends, side, input->planes[side], send_from, send_to);
	}
	for_each_bit(side, FRONT_PLANES) {
		plane_sanitize(planes_use(&sends, side));
	}
	plane *in = sends.of;
	speaker_set wanted;
	float gain = wanted_gain(network, input, &wanted);
	wanted = gain > 0 ? wanted : 0;
	// The front pair is made even when muted, to tell when the tail ends.
	speaker_set heard = FRONT_PLANES | wanted | network->audible;

	alignas(64) plane wet[SPEAKER_COUNT];
	if (is_eax(&network->params)) {
		eax_approach(&network->eax, &network->environment);
		eax_run(&network->eax, in, wet, heard);
	} else {
		spu_run(&network->spu, in, wet);
	}

	float level = approach(network->level, 0, network->fade_step), loudest = 1;
	network->audible = 0;
	for_each_bit(speaker, heard) {
		float from = network->gains[speaker], to = wanted & SPEAKER_BIT(speaker) ? gain : 0;
		loudest = from > loudest ? from : loudest;
		if (to != from) {
			to = approach(from, to, loudest / (float)reverb->cut_blocks);
		}
		planes_add(out, speaker, wet[speaker], from * network->level, to * level);
		network->gains[speaker] = to;
		network->audible |= to > 0 ? SPEAKER_BIT(speaker) : 0;
	}
	network->level = level;
	stop_if_silent(network,
		       planes_exceed((const plane *)wet, heard, PLANE_SILENCE / loudest) ||
			       planes_exceed((const plane *)in, FRONT_PLANES, PLANE_SILENCE));
}

static void cut(struct reverb *reverb, struct reverb_network *network,
		const struct effect_input *input, float send) {
	for (unsigned i = 0; i < reverb->cut_blocks && network->running; i++) {
		struct planes *fadeout =
			&reverb->fadeout[(reverb->fadeout_next + i) % reverb->cut_blocks];
		if (i == reverb->fadeout_left) {
			reverb->fadeout_left++;
			fadeout->used = 0;
		}
		network->fade_step = network->level / (float)(reverb->cut_blocks - i);
		run(reverb, network, input, i ? 0 : send, 0, fadeout);
	}
}

static void play_fadeout(struct reverb *reverb, struct planes *out) {
	const struct planes *fadeout = &reverb->fadeout[reverb->fadeout_next];
	for_each_bit(speaker, fadeout->used) {
		planes_add(out, speaker, fadeout->of[speaker], 1, 1);
	}
	reverb->fadeout_next = (reverb->fadeout_next + 1) % reverb->cut_blocks;
	reverb->fadeout_left--;
}

// Retires the current network if the settings call for another. True if it starts to fade out.
static bool retire_network(struct reverb *reverb, const struct effect_input *input) {
	struct reverb_network *current = &reverb->networks[reverb->current];
	struct reverb_network *old = &reverb->networks[!reverb->current];
	if (reverb->params.clear) {
		reverb->params.clear = false;
		cut(reverb, old, input, 0);
		cut(reverb, current, input, 1);
	}
	if (!current->running) {
		// The tail of an earlier preset must not outlast the fade to off.
		if (old->running && reverb->params.preset == PRESET_OFF) {
			old->fade_step =
				fmaxf(old->fade_step, 1 / (float)plane_count(OFF_MS, reverb->rate));
		}
		return false;
	}
	// A room that changes shape all the time does so in steps, or its tail would keep being
	// cut.
	bool is_reshaped = is_eax(&current->params) && !old->running &&
			   !eax_same_shape(&current->eax, &reverb->environment);
	if (same_network(&current->params, &reverb->params) && !is_reshaped) {
		return false;
	}
	cut(reverb, old, input, 0);
	float fade_ms = reverb->params.preset == PRESET_OFF ? OFF_MS : CROSSFADE_MS;
	current->fade_step = 1 / (float)plane_count(fade_ms, reverb->rate);
	reverb->current = !reverb->current;
	return true;
}

static void reverb_process(void *state, const struct effect_input *input, struct planes *out) {
	struct reverb *reverb = state;
	bool is_crossfading = retire_network(reverb, input);
	struct reverb_network *current = &reverb->networks[reverb->current];
	struct reverb_network *old = &reverb->networks[!reverb->current];
	// Input that is under way crossfades between the networks, so that neither gets a step.
	float old_share = is_crossfading && reverb->had_input ? 1 : 0;
	reverb->had_input = planes_exceed(input->planes, input->used & FRONT_PLANES, 0);

	if (!current->running && reverb->had_input && reverb->params.preset != PRESET_OFF) {
		start(reverb, current, input);
	}
	if (current->running) {
		current->params = reverb->params;
		current->environment = reverb->environment;
		run(reverb, current, input, 1 - old_share, 1, out);
	}
	if (old->running) {
		run(reverb, old, input, old_share, 0, out);
	}
	if (reverb->fadeout_left) {
		play_fadeout(reverb, out);
	}
}

const struct effect_type reverb_effect = {
	reverb_size, reverb_init, reverb_set, reverb_process, reverb_has_tail,
};
