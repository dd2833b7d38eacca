// All the audio code that a port of Final Fantasy VIII needs for a walk in the field, a battle, and
// the walk again. The songs and effects come from your own copy of the game.
//
//	cc ff8_battle.c $(pkg-config --cflags --libs ffsnd) -o ff8_battle
//	./ff8_battle GAME-FOLDER [SECONDS-A-SCENE]
#include <stdio.h>
#include <stdlib.h>

#include "stage.h"

#define SONG_FIELD 41
#define SONG_WIND 11
#define SONG_BATTLE 5
#define SONG_VICTORY 1
#define SOUND_HUM 69      // an entry of audio.fmt that loops
#define SOUND_BLOW 220037 // a script's number
#define HUM_MASK 0x1
#define EFFECT_STEP_MS 10
#define MUSIC_STEP_MS 20

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	if (event->type == FFSND_EVENT_ERROR) {
		warnx("%s", event->text);
	}
}

static void pass_time(const struct stage *stage, int ms) {
	for (; ms > 0; ms -= STAGE_TICK_MS) {
		stage_tick(stage);
	}
}

static void field(const struct stage *stage, int ms) {
	struct ffsnd *audio = stage->audio;
	// MUSICCHANGE. A port passes on the blob that the game holds; its byte 4 names the song.
	const char akao[] = {'A', 'K', 'A', 'O', SONG_FIELD + 1};
	struct ffsnd_ff8_music_options theme = {
		.akao = akao, .akao_size = sizeof(akao), .volume = ffsnd_int(127), .resume = true};
	ffsnd_ff8_music_play(audio, &theme, NULL);

	// DUALMUSIC
	struct ffsnd_ff8_music_options wind = {
		.song = ffsnd_int(SONG_WIND), .channel = ffsnd_int(1), .volume = ffsnd_int(64)};
	ffsnd_ff8_music_play(audio, &wind, NULL);

	// EFFECTPLAY, then SEPOSTRANS: something passes from left to right.
	struct ffsnd_ff8_sfx_options hum = {
		.id = ffsnd_int(SOUND_HUM), .mask = ffsnd_int(HUM_MASK), .pan = ffsnd_int(0)};
	ffsnd_ff8_sfx_play(audio, &hum, NULL);
	pass_time(stage, STAGE_TICK_MS);
	struct ffsnd_ff8_sfx_options passing = {
		.mask = ffsnd_int(HUM_MASK), .pan = ffsnd_int(127), .steps = ms / EFFECT_STEP_MS};
	ffsnd_ff8_sfx_set(audio, &passing);
	pass_time(stage, ms - STAGE_TICK_MS);

	ffsnd_ff8_sfx_stop(audio, &(struct ffsnd_ff8_sfx_options){.all = true});
	ffsnd_music_stop(audio, FFSND_CHANNEL_DEFAULT, NULL);
}

static void battle(const struct stage *stage, int ms) {
	struct ffsnd *audio = stage->audio;
	struct ffsnd_ff8_music_options music = {.song = ffsnd_int(SONG_BATTLE)};
	ffsnd_ff8_music_play(audio, &music, NULL);
	for (int blow = 0; blow < 2; blow++) {
		// With no mask, each takes the next of six channels.
		struct ffsnd_ff8_sfx_options sound = {.number = ffsnd_int(SOUND_BLOW),
						      .pan = ffsnd_int(blow ? 96 : 32)};
		ffsnd_ff8_sfx_play(audio, &sound, NULL);
		pass_time(stage, ms / 4);
	}
	music.song = ffsnd_int(SONG_VICTORY);
	ffsnd_ff8_music_play(audio, &music, NULL);
	pass_time(stage, ms / 4);

	// MUSICVOLTRANS
	struct ffsnd_ff8_music_options fade = {
		.channel = ffsnd_int(0), .volume = ffsnd_int(0), .steps = ms / 4 / MUSIC_STEP_MS};
	ffsnd_ff8_music_volume(audio, &fade);
	pass_time(stage, ms / 4);
}

int main(int argc, char **argv) {
	long seconds = argc == 3 ? strtol(argv[2], NULL, 10) : 12;
	if (argc < 2 || argc > 3 || seconds < 1 || seconds > 600) {
		fprintf(stderr, "usage: ff8_battle GAME-FOLDER [SECONDS-A-SCENE, 1 to 600]\n");
		return 2;
	}
	struct stage stage = stage_open("ff8 battle", on_event, NULL);
	stage_check(&stage, ffsnd_ff8_open(stage.audio, argv[1], NULL, NULL));

	int ms = (int)seconds * 1000;
	field(&stage, ms);
	battle(&stage, ms);
	field(&stage, ms);
	ffsnd_disconnect(stage.audio);
	return 0;
}
