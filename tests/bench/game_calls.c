// game_calls JOB FILE...: does one job through libffsnd as a game would, and prints the figures
// that sharing.py reports. Times are nanoseconds of CLOCK_MONOTONIC.
#include <err.h>
#include <ffsnd.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "checks.h"

#define VOICES 32
#define PEEKS 4096 // in a burst
#define BURSTS 201
#define SONGS 100
#define LOADS 2000
#define FRAME_US 16667

static struct ffsnd *audio;
static char bytes[8 << 20];
static int refusals, endings;

static long long read_clock(clockid_t clock) {
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long now_ns(void) {
	return read_clock(CLOCK_MONOTONIC);
}

struct cost {
	long long wall, cpu;
};

static struct cost cost_since(struct cost start) {
	return (struct cost){now_ns() - start.wall,
			     read_clock(CLOCK_THREAD_CPUTIME_ID) - start.cpu};
}

static size_t read_file(const char *path) {
	FILE *file = fopen(path, "rbe");
	if (!file) {
		err(EXIT_FAILURE, "%s", path);
	}
	size_t size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	return size;
}

static void on_event(void *user, const struct ffsnd_event *event) {
	(void)user;
	refusals += event->type == FFSND_EVENT_ERROR;
	endings += event->type == FFSND_EVENT_VOICE_ENDED;
}

// Gives how many were playing.
static int peek_burst(bool of_music) {
	struct ffsnd_voice_status_result voice = {sizeof(voice)};
	struct ffsnd_music_status_result music = {sizeof(music)};
	int playing = 0;
	for (int i = 0; i < PEEKS; i++) {
		if (of_music) {
			ffsnd_music_peek(audio, 0, &music);
		} else {
			ffsnd_voice_peek(audio, 1 + i % VOICES, &voice);
		}
		playing += voice.state == FFSND_VOICE_STATE_PLAYING ||
			   music.state == FFSND_MUSIC_STATE_PLAYING;
	}
	return playing;
}

static bool peeks_call_the_system(void) {
	struct sock_filter only_exit[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	if (fork() == 0) {
		_exit(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
		      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
			    &(struct sock_fprog){4, only_exit}) ||
		      peek_burst(false) + peek_burst(true) != 2 * PEEKS);
	}
	int status = 0;
	if (wait(&status) < 0 || (WIFEXITED(status) && WEXITSTATUS(status))) {
		errx(EXIT_FAILURE, "cannot peek under a seccomp filter");
	}
	return WIFSIGNALED(status);
}

static void peek(const char *song) {
	for (int i = 1; i <= VOICES; i++) {
		struct ffsnd_voice_options options = {.voice = i, .loop = ffsnd_bool(true)};
		checked(audio, ffsnd_voice_play(audio, "sound", &options));
	}
	checked(audio, ffsnd_music_play(audio, song, NULL));
	checked(audio, ffsnd_sync(audio));
	for (int burst = 0; burst < 2 * BURSTS; burst++) {
		long long start = now_ns();
		if (peek_burst(burst % 2) != PEEKS) {
			errx(EXIT_FAILURE, "a sound is not playing");
		}
		printf("%s %lld\n", burst % 2 ? "music" : "voice", (now_ns() - start) / PEEKS);
	}
	printf("system %d\n", peeks_call_the_system());
}

static void play_behind_music(const char *song) {
	struct ffsnd_music_options options = {.data = bytes, .data_size = read_file(song)};
	for (int i = 0; i < SONGS; i++) {
		long long start = now_ns();
		checked(audio, ffsnd_music_play(audio, NULL, &options));
		long long played = now_ns();
		checked(audio, ffsnd_voice_play(audio, "sound", NULL));
		checked(audio, ffsnd_flush(audio));
		for (int frame = 0; frame < 6; frame++) {
			usleep(FRAME_US);
			checked(audio, ffsnd_update(audio));
		}
		printf("call %lld\nplayed %lld\n", played - start, played);
	}
	checked(audio, ffsnd_sync(audio));
	printf("refused %d\n", refusals);
}

// All at once, and then an update a frame until a play of the last has ended.
static void load_level(const char *path) {
	static struct cost costs[2 * LOADS];
	size_t size = read_file(path), count = 0;
	struct ffsnd_sound_options options = {.background = true};
	char name[16];
	long long first = now_ns();
	while (count < LOADS) {
		snprintf(name, sizeof(name), "%zu", count);
		struct cost start = cost_since((struct cost){0});
		refusals += ffsnd_sound_load_data(audio, name, bytes, size, &options, NULL) < 0;
		costs[count++] = cost_since(start);
	}
	checked(audio, ffsnd_voice_play(audio, name,
					&(struct ffsnd_voice_options){.pitch = ffsnd_float(16)}));
	while (!endings && count < (size_t)2 * LOADS) {
		usleep(FRAME_US);
		struct cost start = cost_since((struct cost){0});
		checked(audio, ffsnd_update(audio));
		costs[count++] = cost_since(start);
	}
	printf("all %lld\nrefused %d\n", now_ns() - first, refusals);
	printf("loaded %lld\n", (long long)checked(audio, ffsnd_sound_list(audio, NULL, NULL)) - 1);
	for (size_t i = 0; i < count; i++) {
		printf("%s %lld\ncpu %lld\n", i < LOADS ? "load" : "update", costs[i].wall,
		       costs[i].cpu);
	}
}

// All at once, and then waits until every one can be played.
static void load_and_wait(const char *path) {
	size_t size = read_file(path);
	struct ffsnd_sound_options options = {.background = true};
	long long first = now_ns();
	for (int i = 0; i < LOADS; i++) {
		char name[16];
		snprintf(name, sizeof(name), "%d", i);
		checked(audio, ffsnd_sound_load_data(audio, name, bytes, size, &options, NULL));
	}
	checked(audio, ffsnd_sync(audio));
	printf("all %lld\n", now_ns() - first);
	printf("loaded %lld\n", (long long)checked(audio, ffsnd_sound_list(audio, NULL, NULL)) - 1);
}

int main(int argc, char **argv) {
	if (argc != 4) {
		errx(2, "expected peek, behind, level, wait or start, a sound and another file");
	}
	const char *job = argv[1];
	printf("connected %lld\n", now_ns());
	audio = ffsnd_connect("bench",
			      &(struct ffsnd_connect_options){sizeof(struct ffsnd_connect_options),
							      .on_event = on_event,
							      .autostart = !strcmp(job, "start")});
	checked(audio, ffsnd_sound_load(audio, "sound", argv[2], NULL, NULL));
	if (!strcmp(job, "peek")) {
		peek(argv[3]);
	} else if (!strcmp(job, "behind")) {
		play_behind_music(argv[3]);
	} else if (!strcmp(job, "level")) {
		load_level(argv[3]);
	} else if (!strcmp(job, "wait")) {
		load_and_wait(argv[3]);
	} else {
		checked(audio, ffsnd_voice_play(audio, "sound", NULL));
		checked(audio, ffsnd_drain(audio, FFSND_FOREVER));
	}
	ffsnd_disconnect(audio);
	return EXIT_SUCCESS;
}
