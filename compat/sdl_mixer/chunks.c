// Loading and freeing chunks. SDL converts a chunk's buffer, so that the game finds there what the
// real library would give it. The daemon gets the file's own samples, for its resampler.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "compat/sdl_mixer/channels.h"
#include "compat/sdl_mixer/connection.h"
#include "compat/sdl_mixer/sounds.h"
#include "compat/sdl_mixer/source.h"

#define READ_FRAMES 65536
#define CHUNK_BYTES_MAX (INT32_MAX / 2)
#define DAEMON_RATE_MIN 1000
#define DAEMON_RATE_MAX 384000

struct decoding {
	const struct source *source;
	struct pcm *pcm;
};

static int read_all(struct ffsnd *ffsnd, const char *name, struct pcm *pcm) {
	size_t capacity = (size_t)READ_FRAMES * (size_t)pcm->channels;
	float *block = malloc(capacity * sizeof(*block));
	int frames = block ? READ_FRAMES : FFSND_ERROR_NO_MEMORY;
	for (pcm->size = 0; frames == READ_FRAMES;) {
		frames = ffsnd_decoder_read(ffsnd, name, READ_FRAMES, block, capacity);
		if (frames <= 0) {
			break;
		}
		size_t count = (size_t)frames * (size_t)pcm->channels;
		size_t size = pcm->size + count * samples_size(pcm->format);
		Uint8 *grown = size <= CHUNK_BYTES_MAX ? SDL_realloc(pcm->bytes, size) : NULL;
		if (!grown) {
			frames = FFSND_ERROR_NO_MEMORY;
			break;
		}
		samples_from_float(grown + pcm->size, block, pcm->format, count);
		pcm->bytes = grown;
		pcm->size = size;
	}
	free(block);
	return frames;
}

static int decode_job(struct ffsnd *ffsnd, const char *name, void *user) {
	const struct decoding *decoding = user;
	struct source_request request = source_request(decoding->source);
	struct ffsnd_sound_info_result info = {0};
	int error = ffsnd_decoder_open(ffsnd, name, request.path, 0, &request.options, &info);
	free(request.copy);
	if (error < 0) {
		return error;
	}
	decoding->pcm->rate = info.rate;
	decoding->pcm->channels = info.channels;
	error = read_all(ffsnd, name, decoding->pcm);
	ffsnd_decoder_close(ffsnd, name);
	return error;
}

// Some games take SDL_mixer 1.2's refusal of other files as the sign to load them as music.
static bool can_be_chunk(const struct source *source) {
	static const char *const signatures[] = {"RIFF", "FORM", "OggS", "fLaC",
						 "Crea", "VAGp", "\3"};
	bool found = IS_SDL2;
	for (size_t i = 0; i < COUNT_OF(signatures); i++) {
		found |= source_has(source, 0, signatures[i]);
	}
	return found || mixer_fail(false, "Unrecognized sound file type");
}

// SDL reads most WAV files, and then no daemon is waited for. The bytes are SDL's to free.
static bool decode(SDL_RWops *stream, struct pcm *pcm) {
	int64_t start = SDL_RWtell(stream);
	char magic[4] = "";
	SDL_RWread(stream, magic, 1, sizeof(magic));
	SDL_RWseek(stream, start, RW_SEEK_SET);
	SDL_AudioSpec spec;
	Uint8 *bytes;
	Uint32 size;
	if (!memcmp(magic, "RIFF", sizeof(magic)) &&
	    SDL_LoadWAV_RW(stream, 0, &spec, &bytes, &size)) {
		*pcm = (struct pcm){spec.format, spec.freq, spec.channels, bytes, size};
		return true;
	}
	SDL_RWseek(stream, start, RW_SEEK_SET);
	*pcm = (struct pcm){.format = AUDIO_S16SYS};
	struct source *source = source_from_stream(stream);
	bool decoded = source && can_be_chunk(source) &&
		       connection_run(decode_job, &(struct decoding){source, pcm},
				      CONNECTION_PATIENCE_MS) >= 0;
	source_release(source);
	if (!decoded) {
		SDL_free(pcm->bytes);
	}
	return decoded;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it misses the use in the initialiser
static Mix_Chunk *create_chunk(Uint8 *samples, Uint32 size, bool is_allocated) {
	Mix_Chunk *chunk = SDL_malloc(sizeof(*chunk));
	if (chunk) {
		*chunk = (Mix_Chunk){is_allocated, samples, size, MIX_MAX_VOLUME};
	} else {
		SDL_OutOfMemory();
	}
	return chunk;
}

// SDL 1.2 only doubles and halves rates, so a file may play at another pitch than its own. Games
// were made with that, and `pcm` is given the rate at which it is heard.
static Mix_Chunk *convert(struct pcm *pcm, const SDL_AudioSpec *spec) {
	SDL_AudioCVT cvt;
	if (pcm->channels < 1 || pcm->rate < 100) {
		mixer_fail(0, "Unrecognized audio format");
		return NULL;
	}
	if (SDL_BuildAudioCVT(&cvt, pcm->format, pcm->channels, pcm->rate, spec->format,
			      spec->channels, spec->freq) < 0) {
		return NULL;
	}
	size_t frame_size = samples_size(pcm->format) * (size_t)pcm->channels;
	pcm->size -= pcm->size % frame_size;
	size_t room = pcm->size * (size_t)cvt.len_mult;
	cvt.len = cvt.len_cvt = (int)pcm->size;
	if (pcm->size > INT32_MAX / (size_t)cvt.len_mult || !(cvt.buf = SDL_calloc(1, room + 1))) {
		SDL_OutOfMemory();
		return NULL;
	}
	if (pcm->size) {
		memcpy(cvt.buf, pcm->bytes, pcm->size);
	}
	Mix_Chunk *chunk = NULL;
	if (!cvt.needed || !pcm->size || SDL_ConvertAudio(&cvt) == 0) {
		Uint8 *fitted = SDL_realloc(cvt.buf, (size_t)cvt.len_cvt + 1);
		cvt.buf = fitted ? fitted : cvt.buf;
		chunk = create_chunk(cvt.buf, (Uint32)cvt.len_cvt, true);
	}
	if (!chunk) {
		SDL_free(cvt.buf);
	}
	double widening = (double)spec->size / spec->samples / (double)frame_size;
	pcm->rate = (int)lround(spec->freq * widening / cvt.len_ratio);
	return chunk;
}

static bool get_spec(SDL_AudioSpec *spec) {
	HOLD_STATE;
	*spec = mixer.spec;
	return mixer_is_open();
}

static Mix_Chunk *load(SDL_RWops *stream) {
	SDL_AudioSpec spec;
	struct pcm pcm;
	if (!get_spec(&spec) || !decode(stream, &pcm)) {
		return NULL;
	}
	Mix_Chunk *chunk = convert(&pcm, &spec);
	if (chunk) {
		// Mixing down, or up to surround, is SDL's to decide.
		bool is_alike = pcm.channels <= spec.channels && spec.channels <= 2 &&
				pcm.rate >= DAEMON_RATE_MIN && pcm.rate <= DAEMON_RATE_MAX;
		struct pcm converted = {spec.format, spec.freq, spec.channels, chunk->abuf,
					chunk->alen};
		struct sound *sound = sound_create(chunk);
		HOLD_STATE;
		sounds_forget(chunk); // an earlier one at this address, which the game freed itself
		sounds_add(sound, is_alike ? &pcm : &converted);
	}
	SDL_free(pcm.bytes);
	return chunk;
}

Mix_Chunk *Mix_LoadWAV_RW(SDL_RWops *src, int freesrc) {
	if (!src) {
		mixer_fail(0, "Mix_LoadWAV_RW with NULL src");
		return NULL;
	}
	Mix_Chunk *chunk = load(src);
	if (freesrc) {
		SDL_RWclose(src);
	}
	return chunk;
}

Mix_Chunk *Mix_QuickLoad_RAW(Uint8 *mem, Uint32 len) {
	HOLD_STATE;
	return mixer_is_open() ? create_chunk(mem, len, false) : NULL;
}

// The API gives no size, so the file is trusted to have a chunk of data.
Mix_Chunk *Mix_QuickLoad_WAV(Uint8 *mem) {
	for (Uint8 *header = mem + 12;;) {
		Uint32 size;
		memcpy(&size, header + 4, sizeof(size));
		size = SDL_SwapLE32(size);
		if (!memcmp(header, "data", 4)) {
			return Mix_QuickLoad_RAW(header + 8, size);
		}
		header += 8 + size;
		header += size % 2 && !*header; // padding, which some files lack
	}
}

void Mix_FreeChunk(Mix_Chunk *chunk) {
	if (!chunk) {
		return;
	}
	mixer_lock_audio();
	channels_drop_chunk(chunk);
	sounds_forget(chunk);
	mixer_unlock_audio();
	if (chunk->allocated) {
		SDL_free(chunk->abuf);
	}
	SDL_free(chunk);
}

int Mix_VolumeChunk(Mix_Chunk *chunk, int volume) {
	if (!chunk) {
		return -1;
	}
	HOLD_STATE;
	int previous = chunk->volume;
	if (volume >= 0) {
		chunk->volume = (Uint8)SDL_min(volume, MIX_MAX_VOLUME);
		channels_update();
	}
	return previous;
}

#if IS_SDL2

Mix_Chunk *Mix_LoadWAV(const char *file) {
	return Mix_LoadWAV_RW(SDL_RWFromFile(file, "rb"), 1);
}

#else

static SDL_AudioSpec *load_unconverted(SDL_RWops *src, int freesrc, SDL_AudioSpec *spec,
				       Uint8 **samples, Uint32 *size) {
	struct pcm pcm;
	bool decoded = src && decode(src, &pcm);
	if (src && freesrc) {
		SDL_RWclose(src);
	}
	if (!decoded) {
		return NULL;
	}
	*spec = (SDL_AudioSpec){.freq = pcm.rate, .format = pcm.format, .channels = pcm.channels};
	*samples = pcm.bytes;
	*size = (Uint32)pcm.size;
	return spec;
}

// The real library exports these twins of SDL_LoadWAV_RW(), though its header lacks them.
DECLSPEC __attribute__((
	alias("load_unconverted"))) extern __typeof__(load_unconverted) Mix_LoadAIFF_RW,
	Mix_LoadFLAC_RW, Mix_LoadOGG_RW, Mix_LoadVOC_RW;

#endif
