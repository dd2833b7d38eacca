// An arcade pod with four speakers. The 32 slots are shared out as on the cabinet, so that no
// battle can silence the announcer, who is heard over everything else.
//
//	cc pod.c $(pkg-config --cflags --libs ffsnd) -lm -o pod
//	./pod
//
// The scene lasts six seconds, and its sounds are tones of its own making.
#include <math.h>

#include "stage.h"

#define TONE_RATE 24000
#define TONE_MS_MAX 2000

enum {
	SLOT_VOICE_OVER = 0,
	SLOT_MUSIC_FIRST = 2,
	SLOT_MUSIC_LAST = 3,
	SLOT_ANNOUNCER = 4,
	SLOT_MECHANICAL_FIRST = 5,
	SLOT_MECHANICAL_LAST = 10,
	SLOT_WORLD_FIRST = 11,
	SLOT_WORLD_LAST = 31,
};

// The script, in milliseconds.
enum {
	BATTLE_START = 1000,
	ANNOUNCEMENT = 2000,
	BATTLE_END = 3500,
	MISSILE_START = 4000,
	MISSILE_END = 6000,
};

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR) {
		warnx("%s", event->text);
	}
}

static void load_tone(const struct stage *stage, const char *name, double hertz, double level,
		      int ms) {
	static float samples[TONE_RATE / 1000 * TONE_MS_MAX];
	size_t count = (size_t)ms * TONE_RATE / 1000;
	for (size_t i = 0; i < count; i++) {
		samples[i] = (float)(level * sin(2 * M_PI * hertz * (double)i / TONE_RATE));
	}
	struct ffsnd_sound_options raw = {.raw_format = FFSND_FORMAT_F32, .raw_rate = TONE_RATE};
	stage_check(stage, ffsnd_sound_load_data(stage->audio, name, samples,
						 count * sizeof(*samples), &raw, NULL));
}

static void set_up(const struct stage *stage) {
	struct ffsnd *audio = stage->audio;
	load_tone(stage, "briefing", 500, 0.2, 500);
	load_tone(stage, "music", 220, 0.1, 1000);
	load_tone(stage, "announcer", 1000, 0.3, 1000);
	load_tone(stage, "reactor", 80, 0.1, 1000);
	load_tone(stage, "gunfire", 3000, 0.02, 400);
	load_tone(stage, "missile", 1700, 0.4, MISSILE_END - MISSILE_START);

	ffsnd_group_set(audio, "voice-over", SLOT_VOICE_OVER, SLOT_VOICE_OVER, FFSND_STEAL_OLDEST);
	ffsnd_group_set(audio, "music", SLOT_MUSIC_FIRST, SLOT_MUSIC_LAST, FFSND_STEAL_OLDEST);
	ffsnd_group_set(audio, "announcer", SLOT_ANNOUNCER, SLOT_ANNOUNCER, FFSND_STEAL_NONE);
	ffsnd_group_set(audio, "mechanical", SLOT_MECHANICAL_FIRST, SLOT_MECHANICAL_LAST,
			FFSND_STEAL_QUIETEST);
	ffsnd_group_set(audio, "world", SLOT_WORLD_FIRST, SLOT_WORLD_LAST, FFSND_STEAL_OLDEST);

	struct ffsnd_duck_options duck = {.gain = ffsnd_float(0.25f)};
	ffsnd_bus_duck(audio, FFSND_BUS_SFX, FFSND_BUS_SPEECH, &duck);
	ffsnd_bus_duck(audio, FFSND_BUS_MUSIC, FFSND_BUS_SPEECH, &duck);
}

static void power_up(struct ffsnd *audio) {
	// The reactor is under the seat, which is to say in every speaker.
	static const float all_round[FFSND_SPEAKERS] = {
		[FFSND_SPEAKER_FL] = 1,
		[FFSND_SPEAKER_FR] = 1,
		[FFSND_SPEAKER_RL] = 1,
		[FFSND_SPEAKER_RR] = 1,
	};
	struct ffsnd_voice_options briefing = {.group = "voice-over", .bus = FFSND_BUS_UI};
	struct ffsnd_voice_options music = {
		.group = "music", .bus = FFSND_BUS_MUSIC, .loop = ffsnd_bool(true)};
	struct ffsnd_voice_options reactor = {
		.group = "mechanical", .speakers = all_round, .loop = ffsnd_bool(true)};
	ffsnd_voice_play(audio, "briefing", &briefing);
	ffsnd_voice_play(audio, "music", &music);
	ffsnd_voice_play(audio, "reactor", &reactor);
}

// A shot a tick is twice what the world's slots hold, and each outranks the announcer.
static void fire(struct ffsnd *audio, int ms) {
	struct ffsnd_voice_options shot = {
		.group = "world",
		.priority = ffsnd_int(255),
		.position = ffsnd_vector(2 * sinf((float)ms), 0, 2 * cosf((float)ms)),
	};
	ffsnd_voice_play(audio, "gunfire", &shot);
}

// From behind on the left to behind on the right.
static struct ffsnd_voice_options missile_at(int ms) {
	float flown = (float)(ms - MISSILE_START) / (MISSILE_END - MISSILE_START);
	return (struct ffsnd_voice_options){.position = ffsnd_vector(10 * flown - 5, 0, -5)};
}

int main(void) {
	struct stage stage = stage_open("pod", on_event, NULL);
	struct ffsnd *audio = stage.audio;
	set_up(&stage);
	power_up(audio);

	int64_t missile = 0;
	for (int ms = 0; ms < MISSILE_END; ms += STAGE_TICK_MS) {
		if (ms >= BATTLE_START && ms < BATTLE_END) {
			fire(audio, ms);
		}
		if (ms == ANNOUNCEMENT) {
			struct ffsnd_voice_options cockpit = {.group = "announcer",
							      .bus = FFSND_BUS_SPEECH};
			ffsnd_voice_play(audio, "announcer", &cockpit);
		}
		struct ffsnd_voice_options flight = missile_at(ms);
		if (ms == MISSILE_START) {
			flight.group = "world";
			flight.min_distance = ffsnd_float(4);
			missile = ffsnd_voice_play(audio, "missile", &flight);
		} else if (ms > MISSILE_START) {
			ffsnd_voice_set(audio, missile, &flight);
		}
		stage_tick(&stage);
	}
	ffsnd_disconnect(audio);
	return 0;
}
