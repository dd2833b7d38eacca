// A Windows program shaped like a simulator pod's game: 32 3D buffers that circle the listener, a
// streamed track and an EAX hangar. It prints its speakers and hardware 3D buffers, and then obeys
// lines on its input, answering each with a line:
//
//   turn DEGREES   circles clockwise by that much, at 180 degrees a second, and stays there
//   room LEVEL     sets each buffer's send to the hangar, in millibels; it starts at -10000
//   stop           stops every sound
//   clicks COUNT   circles, and meanwhile clicks on the left; gives the time of each Play(), in ns
//   ask            gives the nanoseconds that GetCurrentPosition() takes
//
// Buffer N starts at 11.25 N degrees, and plays 1000 + 100 N Hz. The track is 300 Hz on the left
// and 440 Hz on the right.
#define COBJMACROS

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <mmsystem.h>

#include <dsound.h>

#define PI 3.14159265358979
#define SOURCES 32
#define SOURCE_RATE 22050
// Loud samples at a low volume, so that their rounding stays far below any leakage.
#define LEVEL 0.9
#define VOLUME (-3908) // which makes that 0.01
#define RADIUS 4
#define TRACK_RATE 44100
#define TRACK_SLICES 8
#define SLICE_FRAMES 8000
#define CLICK_FRAMES 48
#define FRAME_MS 16
#define FRAMES_A_CLICK 12
#define DEGREES_A_FRAME 3
#define QUESTIONS 10000
#define EAX_LISTENER_ENVIRONMENT 11
#define EAX_BUFFER_ROOM 4
#define EAX_HANGAR 10

#define CHECK(call) check(call, #call)

static const GUID eax_listener = {
	0x0306a6a8, 0xb224, 0x11d2, {0x99, 0xe5, 0, 0, 0xe8, 0xd8, 0xc7, 0x22}};
static const GUID eax_buffer = {
	0x0306a6a7, 0xb224, 0x11d2, {0x99, 0xe5, 0, 0, 0xe8, 0xd8, 0xc7, 0x22}};

static IDirectSound *device;
static IDirectSound3DListener *listener;
static IDirectSoundBuffer *sources[SOURCES], *track, *click;
static IDirectSound3DBuffer *places[SOURCES];
static int degrees;

static void check(HRESULT result, const char *call) {
	if (FAILED(result)) {
		printf("%s gave %lx\n", call, result);
		exit(1);
	}
}

static long long now_ns(void) {
	LARGE_INTEGER count, frequency;
	QueryPerformanceCounter(&count);
	QueryPerformanceFrequency(&frequency);
	return count.QuadPart * (1000000000 / frequency.QuadPart);
}

static IDirectSoundBuffer *create(DWORD flags, DWORD rate, WORD channels, DWORD frames) {
	WAVEFORMATEX format = {WAVE_FORMAT_PCM,     channels,     rate,
			       2 * channels * rate, 2 * channels, 16};
	DSBUFFERDESC description = {sizeof(description),
				    flags | DSBCAPS_CTRLVOLUME | DSBCAPS_GLOBALFOCUS,
				    2 * channels * frames, 0, &format};
	IDirectSoundBuffer *buffer;
	CHECK(IDirectSound_CreateSoundBuffer(device, &description, &buffer, NULL));
	CHECK(IDirectSoundBuffer_SetVolume(buffer, VOLUME));
	return buffer;
}

static void fill(IDirectSoundBuffer *buffer, DWORD offset, const short *samples, DWORD size) {
	void *start;
	CHECK(IDirectSoundBuffer_Lock(buffer, offset, size, &start, &size, NULL, NULL, 0));
	memcpy(start, samples, size);
	CHECK(IDirectSoundBuffer_Unlock(buffer, start, size, NULL, 0));
}

static short sine(int hertz, int frame, int rate) {
	return (short)lrint(32768 * LEVEL * sin(2 * PI * hertz * frame / rate));
}

static void write_slice(int slice) {
	short frames[SLICE_FRAMES][2];
	for (int i = 0; i < SLICE_FRAMES; i++) {
		frames[i][0] = sine(300, slice * SLICE_FRAMES + i, TRACK_RATE);
		frames[i][1] = sine(440, slice * SLICE_FRAMES + i, TRACK_RATE);
	}
	fill(track, slice % TRACK_SLICES * sizeof(frames), frames[0], sizeof(frames));
}

// Writes one slice for each notification, as DirectMusic does.
static DWORD WINAPI stream(void *passed) {
	for (int slice = TRACK_SLICES; WaitForSingleObject(passed, INFINITE) == WAIT_OBJECT_0;
	     slice++) {
		write_slice(slice);
	}
	return 0;
}

static void start_track(void) {
	track = create(DSBCAPS_CTRLPOSITIONNOTIFY | DSBCAPS_GETCURRENTPOSITION2, TRACK_RATE, 2,
		       TRACK_SLICES * SLICE_FRAMES);
	HANDLE passed = CreateEventA(NULL, FALSE, FALSE, NULL);
	DSBPOSITIONNOTIFY ends[TRACK_SLICES];
	for (int i = 0; i < TRACK_SLICES; i++) {
		ends[i] = (DSBPOSITIONNOTIFY){(i + 1) * 4 * SLICE_FRAMES - 1, passed};
		write_slice(i);
	}
	IDirectSoundNotify *notify;
	CHECK(IDirectSoundBuffer_QueryInterface(track, &IID_IDirectSoundNotify, (void **)&notify));
	CHECK(IDirectSoundNotify_SetNotificationPositions(notify, TRACK_SLICES, ends));
	CreateThread(NULL, 0, stream, passed, 0, NULL);
	CHECK(IDirectSoundBuffer_Play(track, 0, 0, DSBPLAY_LOOPING));
}

// As a game does, it goes without EAX where that is missing.
static void set_eax(IDirectSoundBuffer *buffer, const GUID *set, ULONG id, LONG value) {
	IKsPropertySet *properties;
	ULONG support = 0;
	CHECK(IDirectSoundBuffer_QueryInterface(buffer, &IID_IKsPropertySet, (void **)&properties));
	if (SUCCEEDED(IKsPropertySet_QuerySupport(properties, set, id, &support)) &&
	    (support & KSPROPERTY_SUPPORT_SET)) {
		CHECK(IKsPropertySet_Set(properties, set, id, NULL, 0, &value, sizeof(value)));
	}
	IKsPropertySet_Release(properties);
}

static void set_room(LONG level) {
	for (int i = 0; i < SOURCES; i++) {
		set_eax(sources[i], &eax_buffer, EAX_BUFFER_ROOM, level);
	}
}

static void place_sources(void) {
	for (int i = 0; i < SOURCES; i++) {
		double angle = (degrees + i * 360.0 / SOURCES) * PI / 180;
		CHECK(IDirectSound3DBuffer_SetPosition(places[i], RADIUS * sin(angle), 0,
						       RADIUS * cos(angle), DS3D_DEFERRED));
	}
	CHECK(IDirectSound3DListener_CommitDeferredSettings(listener));
}

static void start_sources(void) {
	static short samples[SOURCE_RATE];
	for (int i = 0; i < SOURCES; i++) {
		sources[i] = create(DSBCAPS_CTRL3D | DSBCAPS_STATIC, SOURCE_RATE, 1, SOURCE_RATE);
		for (int frame = 0; frame < SOURCE_RATE; frame++) {
			samples[frame] = sine(1000 + 100 * i, frame, SOURCE_RATE);
		}
		fill(sources[i], 0, samples, sizeof(samples));
		CHECK(IDirectSoundBuffer_QueryInterface(sources[i], &IID_IDirectSound3DBuffer,
							(void **)&places[i]));
	}
	set_eax(sources[0], &eax_listener, EAX_LISTENER_ENVIRONMENT, EAX_HANGAR);
	set_room(DSBVOLUME_MIN);
	place_sources();
	for (int i = 0; i < SOURCES; i++) {
		CHECK(IDirectSoundBuffer_Play(sources[i], 0, 0, DSBPLAY_LOOPING));
	}
}

static void open_device(void) {
	CHECK(DirectSoundCreate(NULL, &device, NULL));
	CHECK(IDirectSound_SetCooperativeLevel(device, GetDesktopWindow(), DSSCL_PRIORITY));
	DSBUFFERDESC description = {sizeof(description), DSBCAPS_PRIMARYBUFFER | DSBCAPS_CTRL3D};
	IDirectSoundBuffer *primary;
	CHECK(IDirectSound_CreateSoundBuffer(device, &description, &primary, NULL));
	CHECK(IDirectSoundBuffer_QueryInterface(primary, &IID_IDirectSound3DListener,
						(void **)&listener));
	short frames[2 * CLICK_FRAMES][2] = {{0}};
	for (int i = 0; i < CLICK_FRAMES; i++) {
		frames[i][0] = 16384;
	}
	click = create(DSBCAPS_STATIC, 48000, 2, 2 * CLICK_FRAMES);
	CHECK(IDirectSoundBuffer_SetVolume(click, 0));
	fill(click, 0, frames[0], sizeof(frames));
}

static void turn(int frames) {
	while (frames--) {
		degrees += DEGREES_A_FRAME;
		place_sources();
		Sleep(FRAME_MS);
	}
}

static void obey(const char *verb, long number) {
	if (!strcmp(verb, "turn")) {
		turn(number / DEGREES_A_FRAME);
	} else if (!strcmp(verb, "room")) {
		set_room(number);
	} else if (!strcmp(verb, "stop")) {
		for (int i = 0; i <= SOURCES; i++) {
			CHECK(IDirectSoundBuffer_Stop(i < SOURCES ? sources[i] : track));
		}
	} else if (!strcmp(verb, "clicks")) {
		while (number--) {
			printf("%lld ", now_ns());
			CHECK(IDirectSoundBuffer_Play(click, 0, 0, 0));
			turn(FRAMES_A_CLICK);
		}
	} else if (!strcmp(verb, "ask")) {
		long long start_ns = now_ns();
		for (DWORD i = 0, play, write_cursor; i < QUESTIONS; i++) {
			CHECK(IDirectSoundBuffer_GetCurrentPosition(track, &play, &write_cursor));
		}
		printf("%lld", (now_ns() - start_ns) / QUESTIONS);
	}
}

int main(void) {
	setvbuf(stdout, NULL, _IOFBF, 65536);
	open_device();
	start_sources();
	start_track();
	DSCAPS caps = {sizeof(caps)};
	DWORD speakers;
	CHECK(IDirectSound_GetCaps(device, &caps));
	CHECK(IDirectSound_GetSpeakerConfig(device, &speakers));
	printf("%d %lu", DSSPEAKER_CONFIG(speakers), caps.dwMaxHw3DAllBuffers);
	for (char line[64]; printf("\n"), fflush(stdout), fgets(line, sizeof(line), stdin);) {
		const char *verb = strtok(line, " \n"), *number = strtok(NULL, " \n");
		obey(verb, number ? strtol(number, NULL, 10) : 0);
	}
	return 0;
}
