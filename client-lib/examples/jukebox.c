// The sound driver of a PlayStation 2 game, as a port would put it on ffsnd. It obeys lines on its
// standard input:
//
//	main VOLUME         everything; each volume is 0..256
//	mode mono|stereo
//	effects VOLUME      the effects port
//	effect FILE|NUMBER  a recording such as a .vag, or a wave of the effects' bank
//	effect-bank FILE    an .hd, beside its .bd
//	music-bank FILE     another, for the sequences that follow
//	port 0|1|2 VOLUME   a sequence port
//	sequence PORT FILE  changes the music to that port's .sq or other file, in an empty hall
//	stream FILE         speech or a jingle; ignored while a movie plays
//	movie FILE          headerless stereo at 48 kHz, 16 bits, fed as a decoder would
//	wait MS
//
//	cc jukebox.c $(pkg-config --cflags --libs ffsnd) -o jukebox
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stage.h"

#define VOLUME_MAX 256
#define PORTS 3
#define SEQUENCE_CHANNEL 0
#define STREAM_CHANNEL 1
#define MOVIE_RATE 48000
#define MOVIE_LEAD_FRAMES (MOVIE_RATE / 4)

struct jukebox {
	struct stage stage;
	float port_gains[PORTS];
	int port;    // whose sequence is playing
	FILE *movie; // until all of it has been fed
	int64_t movie_voice;
	char *music_bank;
};

static void block_streams(struct jukebox *box, bool blocked) {
	ffsnd_bus_set(box->stage.audio, FFSND_BUS_SPEECH,
		      &(struct ffsnd_bus_options){.blocked = ffsnd_bool(blocked)});
}

static void on_event(void *user, const struct ffsnd_event *event) {
	struct jukebox *box = user;
	if (event->type == FFSND_EVENT_ERROR) {
		warnx("%s", event->text);
	} else if (event->type == FFSND_EVENT_VOICE_ENDED && event->voice == box->movie_voice) {
		box->movie_voice = 0;
		block_streams(box, false);
	}
}

// Takes a number from the front of `text`.
static int take_number(const char **text, int max) {
	char *end;
	long number = strtol(*text, &end, 10);
	if (end == *text || number < 0 || number > max) {
		errx(2, "expected a number from 0 to %d", max);
	}
	*text = end + strspn(end, " ");
	return (int)number;
}

static float take_gain(const char **text) {
	return (float)take_number(text, VOLUME_MAX) / VOLUME_MAX;
}

static void set_bus_volume(struct jukebox *box, enum ffsnd_bus bus, const char *text) {
	ffsnd_bus_set(box->stage.audio, bus,
		      &(struct ffsnd_bus_options){.gain = ffsnd_float(take_gain(&text))});
}

static void do_main(struct jukebox *box, const char *text) {
	set_bus_volume(box, FFSND_BUS_MASTER, text);
}

static void do_effects(struct jukebox *box, const char *text) {
	set_bus_volume(box, FFSND_BUS_SFX, text);
}

static void do_mode(struct jukebox *box, const char *text) {
	struct ffsnd_bus_options mode = {.mono = ffsnd_bool(strcmp(text, "mono") == 0)};
	ffsnd_bus_set(box->stage.audio, FFSND_BUS_MASTER, &mode);
}

static void do_effect_bank(struct jukebox *box, const char *path) {
	stage_check(&box->stage, ffsnd_bank_load(box->stage.audio, "effects", path));
}

static void do_effect(struct jukebox *box, const char *text) {
	char sound[32] = "effect";
	if (text[strspn(text, "0123456789")] == '\0') {
		snprintf(sound, sizeof(sound), "effects/%d", take_number(&text, UINT16_MAX));
	} else {
		stage_check(&box->stage,
			    ffsnd_sound_load(box->stage.audio, sound, text, NULL, NULL));
	}
	ffsnd_voice_play(box->stage.audio, sound,
			 &(struct ffsnd_voice_options){.pan_law = FFSND_PAN_BALANCE});
}

static void do_music_bank(struct jukebox *box, const char *path) {
	free(box->music_bank);
	box->music_bank = strdup(path);
	ffsnd_music_preload(box->stage.audio, path);
}

static void do_port(struct jukebox *box, const char *text) {
	int port = take_number(&text, PORTS - 1);
	box->port_gains[port] = take_gain(&text);
	if (port == box->port) {
		struct ffsnd_music_set_options level = {.gain = ffsnd_float(box->port_gains[port])};
		ffsnd_music_set(box->stage.audio, SEQUENCE_CHANNEL, &level);
	}
}

// One batch, so that the old music, its tail and the new music all change on the same frame.
static void do_sequence(struct jukebox *box, const char *text) {
	struct ffsnd *audio = box->stage.audio;
	box->port = take_number(&text, PORTS - 1);
	struct ffsnd_music_options music = {
		.channel = ffsnd_int(SEQUENCE_CHANNEL),
		.instruments = box->music_bank,
		.gain = ffsnd_float(box->port_gains[box->port]),
		.reverb = ffsnd_float(1),
	};
	ffsnd_batch_begin(audio);
	ffsnd_music_stop(audio, SEQUENCE_CHANNEL, NULL);
	ffsnd_reverb_set(audio, "off", &(struct ffsnd_reverb_options){.clear = true});
	ffsnd_reverb_set(audio, "spu.hall",
			 &(struct ffsnd_reverb_options){.gain = ffsnd_float(0.5f)});
	ffsnd_music_play(audio, text, &music);
	stage_check(&box->stage, ffsnd_batch_end(audio, 0));
}

static void do_stream(struct jukebox *box, const char *path) {
	struct ffsnd_music_options stream = {.channel = ffsnd_int(STREAM_CHANNEL),
					     .bus = FFSND_BUS_SPEECH,
					     .loop = ffsnd_bool(false)};
	stage_check(&box->stage, ffsnd_music_play(box->stage.audio, path, &stream));
}

static void feed_movie(struct jukebox *box) {
	static int16_t frames[MOVIE_LEAD_FRAMES][2];
	struct ffsnd *audio = box->stage.audio;
	struct ffsnd_stream_status_result status = {0};
	if (!box->movie || ffsnd_stream_status(audio, "movie", &status) < 0 ||
	    status.queued >= MOVIE_LEAD_FRAMES) {
		return;
	}
	size_t wanted = MOVIE_LEAD_FRAMES - (size_t)status.queued;
	size_t count = fread(frames, sizeof(*frames), wanted, box->movie);
	ffsnd_stream_write(audio, "movie", frames, count * sizeof(*frames));
	if (count < wanted) {
		ffsnd_stream_close(audio, "movie");
		fclose(box->movie);
		box->movie = NULL;
	}
}

static void do_movie(struct jukebox *box, const char *path) {
	struct ffsnd *audio = box->stage.audio;
	if (box->movie || box->movie_voice) {
		return;
	}
	box->movie = fopen(path, "rb");
	if (!box->movie) {
		err(1, "%s", path);
	}
	stage_check(&box->stage,
		    ffsnd_stream_open(audio, "movie", FFSND_FORMAT_S16, MOVIE_RATE, 2));
	feed_movie(box);
	block_streams(box, true);
	box->movie_voice = ffsnd_voice_play(audio, "movie",
					    &(struct ffsnd_voice_options){.bus = FFSND_BUS_MOVIE});
}

static void do_wait(struct jukebox *box, const char *text) {
	for (int ms = take_number(&text, INT32_MAX); ms > 0; ms -= STAGE_TICK_MS) {
		feed_movie(box);
		stage_tick(&box->stage);
	}
}

static void obey(struct jukebox *box, const char *line) {
	static const struct {
		const char *word;
		void (*run)(struct jukebox *box, const char *text);
	} commands[] = {
		{"main ", do_main},
		{"mode ", do_mode},
		{"effects ", do_effects},
		{"effect ", do_effect},
		{"port ", do_port},
		{"sequence ", do_sequence},
		{"stream ", do_stream},
		{"movie ", do_movie},
		{"wait ", do_wait},
		{"effect-bank ", do_effect_bank},
		{"music-bank ", do_music_bank},
	};
	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		size_t length = strlen(commands[i].word);
		if (strncmp(line, commands[i].word, length) == 0) {
			commands[i].run(box, line + length);
			ffsnd_update(box->stage.audio);
			return;
		}
	}
	errx(2, "expected main, mode, effects, effect, effect-bank, music-bank, port, sequence, "
		"stream, movie or wait, and its argument");
}

int main(void) {
	struct jukebox box = {.port_gains = {1, 1, 1}};
	box.stage = stage_open("jukebox", on_event, &box);
	for (char line[4096]; fgets(line, sizeof(line), stdin);) {
		line[strcspn(line, "\r\n")] = '\0';
		if (*line) {
			obey(&box, line);
		}
	}
	if (box.movie) {
		fclose(box.movie);
	}
	free(box.music_bank);
	ffsnd_disconnect(box.stage.audio);
	return 0;
}
