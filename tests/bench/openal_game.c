// openal_game SOURCES: an ordinary OpenAL program, for whichever library the loader finds.
//
// Its sources circle the listener as in mixers.py, and are moved 60 times a second until its input
// ends. It prints the library's version when they all play, and at the end the nanoseconds that a
// query of a source's state takes.
#include <AL/al.h>
#include <AL/alc.h>
#include <err.h>
#include <math.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SOURCES_MAX 256
#define SOUND_RATE 44100
#define FRAME_MS (1000 / 60)
#define ORBIT_STEPS 250
#define ORBIT_SPACING 97
#define ORBIT_RADIUS 2
#define QUERIES 100000

static ALuint sources[SOURCES_MAX];

static double now_ns(void) {
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void start(unsigned count) {
	static int16_t noise[2 * SOUND_RATE];
	for (size_t i = 0; i < sizeof(noise) / sizeof(*noise); i++) {
		noise[i] = (int16_t)(random() % 32768 - 16384);
	}
	alGenSources((ALsizei)count, sources);
	for (unsigned i = 0; i < count; i++) {
		ALuint buffer;
		alGenBuffers(1, &buffer);
		alBufferData(buffer, AL_FORMAT_MONO16, noise, sizeof(noise), SOUND_RATE);
		alSourcei(sources[i], AL_BUFFER, (ALint)buffer);
		alSourcei(sources[i], AL_LOOPING, AL_TRUE);
		alSourcef(sources[i], AL_PITCH, 0.75F + 0.75F * (i + 0.5F) / count);
		alSourcef(sources[i], AL_GAIN, 0.05F);
		alSourcePlay(sources[i]);
	}
}

static void move(unsigned count, unsigned tick) {
	for (unsigned i = 0; i < count; i++) {
		float angle =
			(tick + i * ORBIT_SPACING) % ORBIT_STEPS * (float)(2 * M_PI / ORBIT_STEPS);
		alSource3f(sources[i], AL_POSITION, ORBIT_RADIUS * sinf(angle), 0,
			   -ORBIT_RADIUS * cosf(angle));
	}
}

static double time_queries(unsigned count) {
	double before = now_ns();
	for (unsigned i = 0; i < QUERIES; i++) {
		ALint state = 0;
		alGetSourcei(sources[i % count], AL_SOURCE_STATE, &state);
		if (state != AL_PLAYING) {
			errx(EXIT_FAILURE, "source %u is not playing", i % count);
		}
	}
	return (now_ns() - before) / QUERIES;
}

int main(int argc, char **argv) {
	unsigned count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	if (count < 1 || count > SOURCES_MAX) {
		errx(2, "expected 1 to %d sources", SOURCES_MAX);
	}
	ALCdevice *device = alcOpenDevice(NULL);
	ALCcontext *context = device ? alcCreateContext(device, NULL) : NULL;
	if (!context || !alcMakeContextCurrent(context)) {
		errx(EXIT_FAILURE, "no device");
	}
	start(count);
	puts(alGetString(AL_VERSION));
	fflush(stdout);
	for (unsigned tick = 0; poll(&(struct pollfd){0, POLLIN}, 1, FRAME_MS) == 0; tick++) {
		move(count, tick);
	}
	printf("%f\n", time_queries(count));
	ALenum error = alGetError();
	alcMakeContextCurrent(NULL);
	alcDestroyContext(context);
	alcCloseDevice(device);
	return error == AL_NO_ERROR ? EXIT_SUCCESS : EXIT_FAILURE;
}
