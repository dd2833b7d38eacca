#include "compat/openal/reverb.h"

#include <math.h>

#include "compat/common/log.h"

#define LOSS_MAX 100
#define TAIL_DB_MAX 20
#define DECAY_DB 60
#define HF_RATIO_MIN 0.1F
#define GENERIC_ROOM_SIZE 7.5F // metres, for a density of 1
#define SIZE_MIN 0.1F

static float decibels(float gain) {
	return fmaxf(20 * log10f(gain), -LOSS_MAX);
}

float loss_of_gain(float gain) {
	return gain < 1 ? -decibels(gain) : 0;
}

// A game may make many slots and use few, so a slot gets a unit only when a source sends to it.
int reverb_unit_of(struct context *context, struct slot *slot) {
	if (!slot || slot->effect.type == AL_EFFECT_NULL) {
		return -1;
	}
	int empty = -1, idle = -1;
	for (int unit = REVERB_UNITS - 1; unit >= 0; unit--) {
		const struct slot *holder = context->units[unit];
		if (holder == slot) {
			return unit;
		}
		empty = !holder || holder->effect.type == AL_EFFECT_NULL ? unit : empty;
		idle = holder && !holder->users ? unit : idle;
	}
	int unit = empty >= 0 ? empty : idle;
	if (unit < 0) {
		log_once("OpenAL: there are two reverbs, so further slots sound like the first");
		return 0;
	}
	context->units[unit] = slot;
	context->changes |= CHANGE_REVERBS;
	return unit;
}

// With the limit, the treble dies away no slower than the air alone would make it.
static float decay_hf_ratio(const struct effect *effect) {
	float air_db = loss_of_gain(effect->air_gain_hf) * EFX_SPEED_OF_SOUND * effect->decay_time;
	return effect->decay_hf_limit != 0 && air_db * effect->decay_hf_ratio > DECAY_DB
		       ? fmaxf(DECAY_DB / air_db, HF_RATIO_MIN)
		       : effect->decay_hf_ratio;
}

// Relative to the largest room.
static float size_of(const struct effect *effect) {
	return fmaxf(cbrtf(effect->density), SIZE_MIN);
}

// The daemon's tail is as loud however it decays, as EAX has it. OpenAL Soft's is the quieter the
// sooner it dies in a room of that size, and games are balanced for that. This line is a fit to its
// renders, for decays from 0.3 to 6 s.
static float tail_db(const struct effect *effect) {
	float db = decibels(effect->late_gain) + 1 - 10 * size_of(effect) / effect->decay_time;
	return fminf(fmaxf(db, -LOSS_MAX), TAIL_DB_MAX);
}

static void log_what_is_left_out(const struct effect *effect) {
	bool is_panned = false;
	for (int i = 0; i < 3; i++) {
		is_panned |= effect->reflections_pan[i] != 0 || effect->late_pan[i] != 0;
	}
	if (is_panned || effect->gain_lf != 1 || effect->decay_lf_ratio != 1 ||
	    effect->echo_depth > 0 || effect->modulation_depth > 0) {
		log_once("OpenAL: a reverb's panning, echo, modulation and bass controls have no "
			 "effect");
	}
}

static struct ffsnd_reverb_options options_of(const struct slot *slot) {
	const struct effect *effect = &slot->effect;
	log_what_is_left_out(effect);
	return (struct ffsnd_reverb_options){
		.gain = ffsnd_float(slot->gain),
		.decay_ms = ffsnd_float(fmaxf(effect->decay_time * 1000, 100)),
		.decay_hf_ratio = ffsnd_float(decay_hf_ratio(effect)),
		.room_db = ffsnd_float(decibels(effect->gain)),
		.room_hf_db = ffsnd_float(decibels(effect->gain_hf)),
		.reflections_db = ffsnd_float(decibels(effect->reflections_gain)),
		.reflections_delay_ms = ffsnd_float(fminf(effect->reflections_delay * 1000, 300)),
		.tail_db = ffsnd_float(tail_db(effect)),
		.tail_delay_ms = ffsnd_float(fminf(effect->late_delay * 1000, 100)),
		.diffusion = ffsnd_float(effect->diffusion),
		.room_size = ffsnd_float(fmaxf(GENERIC_ROOM_SIZE * size_of(effect), 1)),
	};
}

bool reverbs_send(struct context *context) {
	for (int unit = 0; unit < REVERB_UNITS; unit++) {
		const struct slot *slot = context->units[unit];
		bool is_on = slot && slot->effect.type != AL_EFFECT_NULL;
		bool was_on = context->unit_is_on[unit];
		struct ffsnd_reverb_options options =
			is_on ? options_of(slot) : (struct ffsnd_reverb_options){0};
		options.size = sizeof(options);
		options.unit = unit;
		const char *preset = is_on == was_on ? NULL : is_on ? "eax.generic" : "off";
		if ((is_on || was_on) &&
		    ffsnd_reverb_set(context_handle(context), preset, &options) < 0) {
			return false;
		}
		context->unit_is_on[unit] = is_on;
	}
	return true;
}
