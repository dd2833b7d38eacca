// A game with an engine of its own. The player walks by a river, a monster wakes and the drums come
// in on the next bar, and a pause menu muffles the world. It starts a daemon if there is none.
//
//	cc dungeon.c $(pkg-config --cflags --libs ffsnd) -o dungeon
//	./dungeon FOLDER
//
// The scene lasts six seconds. FOLDER holds its sounds, which SoX can make:
//
//	for n in 1 2 3; do sox -n step$n.wav synth 0.1 pinknoise fade l 0 0 0.1 band ${n}k; done
//	sox -n river.wav synth 2 pinknoise gain -18
//	sox -n growl.wav synth 1 sawtooth 70:45 fade 0.1 0 0.4 gain -12
//	sox -n click.wav synth 0.1 pluck C6 gain -12
//	sox -n harp.wav synth 0.5 pluck A3 gain -15 repeat 3
//	sox -n drums.wav synth 0.25 sine 150:40 fade l 0 0 0.25 gain -6 repeat 7
#include <stdio.h>
#include <unistd.h>

#include "stage.h"

#define BPM 120
#define STRIDE_MS 300
#define MENU_RAMP_MS 200
#define MUFFLED_HZ 500

// A struct's newer fields count only if it says how large it is.
#define OPTIONS(kind, ...) \
	(&(struct ffsnd_##kind##_options){sizeof(struct ffsnd_##kind##_options), __VA_ARGS__})

// The script, in milliseconds.
enum {
	MONSTER_WAKES = 1300,
	MENU_OPENS = 3000,
	MENU_CLOSES = 4500,
	THE_END = 6000,
};

enum {
	STEM_HARP,
	STEM_DRUMS,
	STEM_COUNT,
};

struct game {
	struct ffsnd *audio;
	enum ffsnd_bus world, creatures; // the second is below the first
	bool in_menu;
	int64_t growl; // the monster's latest voice, or 0 while it sleeps
};

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR) {
		warnx("%s", event->text);
	}
}

static void begin_level(struct game *game) {
	static const char *const steps[] = {"level/step1", "level/step2", "level/step3"};
	static const char *const stems[] = {[STEM_HARP] = "harp.wav", [STEM_DRUMS] = "drums.wav"};
	struct ffsnd *audio = game->audio;
	game->world = ffsnd_bus_create(audio, "world", FFSND_BUS_SFX);
	game->creatures = ffsnd_bus_create(audio, "creatures", game->world);
	ffsnd_sound_set(audio, "step",
			OPTIONS(sound_set, .variants = steps,
				.variant_count = sizeof(steps) / sizeof(*steps),
				.pitch_spread = ffsnd_float(0.05f), .max_voices = ffsnd_int(2)));
	ffsnd_voice_play(audio, "level/river",
			 OPTIONS(voice, .bus = game->world, .loop = ffsnd_bool(true)));

	// In one batch, so that not a frame of the drums is heard.
	ffsnd_batch_begin(audio);
	ffsnd_music_play(audio, NULL,
			 OPTIONS(music, .stems = stems, .stem_count = STEM_COUNT, .bpm = BPM));
	ffsnd_music_set(audio, FFSND_CHANNEL_DEFAULT,
			OPTIONS(music_set, .stem = ffsnd_int(STEM_DRUMS), .gain = ffsnd_float(0)));
	ffsnd_batch_end(audio, 0);
}

static void growl(struct game *game) {
	game->growl = ffsnd_voice_play(game->audio, "level/growl",
				       OPTIONS(voice, .bus = game->creatures));
}

static void wake_monster(struct game *game) {
	growl(game);
	ffsnd_music_set(game->audio, FFSND_CHANNEL_DEFAULT,
			OPTIONS(music_set, .stem = ffsnd_int(STEM_DRUMS), .gain = ffsnd_float(1),
				.on = FFSND_ON_BAR));
}

// A peek does not wait for the daemon, so every monster can ask in every frame.
static void run_monster(struct game *game) {
	struct ffsnd_voice_status_result voice = {0};
	if (game->growl && ffsnd_voice_peek(game->audio, game->growl, &voice) == FFSND_OK &&
	    voice.state == FFSND_VOICE_STATE_ENDED) {
		growl(game);
	}
}

// The creatures stop where they are, and the river goes on as if behind a door. The music and the
// menu's own sounds are on other buses, and stay clear.
static void show_menu(struct game *game, bool shown) {
	struct ffsnd *audio = game->audio;
	game->in_menu = shown;
	ffsnd_voice_play(audio, "level/click", OPTIONS(voice, .bus = FFSND_BUS_UI));
	ffsnd_bus_set(audio, game->creatures, OPTIONS(bus, .paused = ffsnd_bool(shown)));
	ffsnd_bus_set(audio, game->world,
		      OPTIONS(bus, .lowpass_hz = ffsnd_float(shown ? MUFFLED_HZ : 0),
			      .ramp_ms = MENU_RAMP_MS));

	struct ffsnd_music_status_result music = {0};
	ffsnd_music_peek(audio, FFSND_CHANNEL_DEFAULT, &music);
	printf("%s, %.1f s into the music\n", shown ? "paused" : "resumed",
	       music.position_ms / 1000);
}

int main(int argc, char **argv) {
	if (argc != 2) {
		errx(2, "usage: dungeon FOLDER");
	}
	if (chdir(argv[1]) != 0) {
		err(1, "%s", argv[1]);
	}
	// Being private, it shares no slot, music channel or reverb with another game.
	struct stage stage =
		stage_connect("dungeon", OPTIONS(connect, .on_event = on_event, .autostart = true,
						 .is_private = true));
	struct game game = {.audio = stage.audio};
	stage_check(&stage, ffsnd_bank_load(game.audio, "level", "."));
	begin_level(&game);

	for (int ms = 0; ms < THE_END; ms += STAGE_TICK_MS) {
		if (ms == MONSTER_WAKES) {
			wake_monster(&game);
		}
		if (ms == MENU_OPENS || ms == MENU_CLOSES) {
			show_menu(&game, ms == MENU_OPENS);
		}
		if (!game.in_menu && ms % STRIDE_MS == 0) {
			ffsnd_voice_play(game.audio, "step", OPTIONS(voice, .bus = game.creatures));
		}
		run_monster(&game);
		stage_tick(&stage);
	}
	ffsnd_disconnect(game.audio);
	return 0;
}
