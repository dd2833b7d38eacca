// A straight fade of a channel or of the music. Times are those of mixer_now().
#ifndef FFSND_SDL_MIXER_FADE_H
#define FFSND_SDL_MIXER_FADE_H

#include <math.h>

#include "compat/sdl_mixer/mixer.h"

#define FADE_MS_MAX 86400000 // the daemon's longest ramp

struct fade {
	Mix_Fading kind;
	double from, start, end;
};

static inline struct fade fade_begin(Mix_Fading kind, double from, double now, double ms) {
	return (struct fade){kind, from, now, now + fmin(fmax(ms, 0), FADE_MS_MAX) / 1000};
}

static inline float fade_target(const struct fade *fade) {
	return fade->kind == MIX_FADING_OUT ? 0 : 1;
}

static inline float fade_left_ms(const struct fade *fade, double now) {
	return fade->kind != MIX_NO_FADING && now < fade->end ? (float)(fade->end - now) * 1000 : 0;
}

static inline float fade_level(const struct fade *fade, double now) {
	if (fade_left_ms(fade, now) == 0) {
		return fade_target(fade);
	}
	double left = (fade->end - now) / (fade->end - fade->start);
	return (float)(fade->from * left + fade_target(fade) * (1 - left));
}

// Ends a fade-in that is over, and says whether a fade-out is.
static inline bool fade_has_silenced(struct fade *fade, double now) {
	if (fade->kind == MIX_FADING_IN && now >= fade->end) {
		fade->kind = MIX_NO_FADING;
	}
	return fade->kind == MIX_FADING_OUT && now >= fade->end;
}

#endif
