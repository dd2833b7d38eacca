// The calls that put effects on a channel or on the whole mix: the game's own, and the built-in.
#include <math.h>
#include <stdlib.h>

#include "compat/sdl_mixer/channels.h"
#include "compat/sdl_mixer/local_mix.h"

#define FULL 255.0F

static struct effects *effects_of(int index) {
	if (index == MIX_CHANNEL_POST) {
		return local_mix_effects();
	}
	struct channel *channel = channel_at(index);
	if (!channel) {
		mixer_fail(0, "Invalid channel number");
	}
	return channel ? &channel->effects : NULL;
}

static int after_change(int index, bool has_changed) {
	if (has_changed && index == MIX_CHANNEL_POST) {
		local_mix_route();
	} else if (has_changed && channel_at(index)) {
		channel_update(channel_at(index));
	}
	return has_changed;
}

int Mix_RegisterEffect(int chan, Mix_EffectFunc_t f, Mix_EffectDone_t d, void *arg) {
	HOLD_AUDIO;
	struct effects *effects = effects_of(chan);
	if (effects && !f) {
		return mixer_fail(0, "NULL effect callback");
	}
	return after_change(chan, effects && effects_add(effects, (struct effect){f, d, arg}));
}

int Mix_UnregisterEffect(int channel, Mix_EffectFunc_t f) {
	HOLD_AUDIO;
	struct effects *effects = effects_of(channel);
	if (effects && !f) {
		return mixer_fail(0, "No such effect registered");
	}
	return after_change(channel, effects && effects_remove(effects, channel, f));
}

int Mix_UnregisterAllEffects(int channel) {
	HOLD_AUDIO;
	struct effects *effects = effects_of(channel);
	if (effects) {
		effects_clear(effects, channel);
	}
	return after_change(channel, effects);
}

// Degrees clockwise from ahead; NAN for the subwoofer.
static float angle_of(int device_channel) {
	static const float angles[FFSND_SPEAKERS] = {-45, 45, 0, NAN, -135, 135, -90, 90};
	return angles[channels_speaker(device_channel)];
}

// In stereo only the far side is lowered, to nothing at 90 degrees. Among more speakers each is at
// full level within 45 degrees of the sound, at half 135 degrees away, and silent opposite.
static float gain_towards(int angle, int device_channel) {
	float speaker = angle_of(device_channel);
	if (mixer.spec.channels == 1 || isnan(speaker)) {
		return 1;
	}
	if (mixer.spec.channels == 2) {
		bool is_far = (angle < 180) == (speaker < 0);
		float across = (float)(angle % 90) / 89;
		return !is_far ? 1 : angle % 180 < 90 ? 1 - across : across;
	}
	float away = fabsf(remainderf((float)angle - speaker, 360));
	return fminf(1, fminf((225 - away) / 180, (180 - away) / 90));
}

static struct effects *get_position(int index, struct position *position) {
	struct effects *effects = mixer_is_open() ? effects_of(index) : NULL;
	if (effects) {
		*position = effects_position(effects);
	}
	return effects;
}

int Mix_SetPanning(int channel, Uint8 left, Uint8 right) {
	HOLD_AUDIO;
	if (!mixer.opened || mixer.spec.channels == 1) {
		return 1;
	}
	struct position position;
	struct effects *effects = get_position(channel, &position);
	for (int i = 0; i < mixer.spec.channels; i++) {
		float side = angle_of(i);
		position.gains[i] = (float)(side < 0   ? left
					    : side > 0 ? right
						       : SDL_max(left, right)) /
				    FULL;
	}
	return after_change(channel, effects && effects_set_position(effects, &position));
}

int Mix_SetDistance(int channel, Uint8 distance) {
	HOLD_AUDIO;
	struct position position;
	struct effects *effects = get_position(channel, &position);
	position.nearness = 1 - (float)distance / FULL;
	return after_change(channel, effects && effects_set_position(effects, &position));
}

int Mix_SetPosition(int channel, Sint16 angle, Uint8 distance) {
	HOLD_AUDIO;
	struct position position;
	struct effects *effects = get_position(channel, &position);
	int degrees = IS_SDL2 ? (angle % 360 + 360) % 360 : abs(angle) % 360; // 1.2 drops the sign
	for (int i = 0; i < mixer.spec.channels; i++) {
		position.gains[i] = degrees || distance ? gain_towards(degrees, i) : 1;
	}
	position.nearness = 1 - (float)distance / FULL;
	return after_change(channel, effects && effects_set_position(effects, &position));
}

// The format cannot change while the audio lock is held.
static void reverse_stereo(int channel, void *stream, int size, void *user) {
	(void)channel, (void)user;
	size_t half = mixer.frame_size / 2;
	for (Uint8 *frame = stream; frame < (Uint8 *)stream + size; frame += 2 * half) {
		for (size_t i = 0; i < half; i++) {
			Uint8 left = frame[i];
			frame[i] = frame[half + i];
			frame[half + i] = left;
		}
	}
}

int Mix_SetReverseStereo(int channel, int flip) {
	int channels = 0;
	Mix_QuerySpec(NULL, NULL, &channels);
	if (channels != 2) {
		return IS_SDL2 ? mixer_fail(0, "Trying to reverse stereo on a non-stereo stream")
			       : 1;
	}
	return flip ? Mix_RegisterEffect(channel, reverse_stereo, NULL, NULL)
		    : Mix_UnregisterEffect(channel, reverse_stereo);
}
