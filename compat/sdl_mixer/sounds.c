#include "compat/sdl_mixer/sounds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/list.h"

#define BLOCK_BYTES 4096
#define SECONDS_MAX 299 // the daemon's limit for a sound
// What one play may cost the game's frame. The rest of a chunk is checked as it plays.
#define CHECKED_BYTES_MAX (256 << 10)
#define SENT_BYTES_MAX (2 << 20)
// A game need not say when it frees a chunk that it built, so only the latest are kept.
#define BUILT_SOUNDS_MAX 1024
#define BUILT_BYTES_MAX (64 << 20)

struct sound {
	struct list link; // in `sounds` while the daemon has it, the last used last
	int references;
	bool is_built;
	const Uint8 *samples;
	size_t size;
	char name[24];
	uint64_t hashes[];
};

static struct list sounds = {&sounds, &sounds};
static size_t built_count, built_bytes;

// Four words at a time, since hash_bytes() is ten times too slow for a game's frame.
static uint64_t hash_block(const struct sound *sound, size_t block) {
	const Uint8 *bytes = sound->samples + block * BLOCK_BYTES;
	size_t size = MIN(BLOCK_BYTES, sound->size - block * BLOCK_BYTES);
	uint64_t lanes[4] = {1, 2, 3, 4}, words[4];
	for (size_t done = 0; done < size; done += sizeof(words)) {
		if (size - done >= sizeof(words)) {
			memcpy(words, bytes + done, sizeof(words));
		} else {
			memset(words, 0, sizeof(words));
			memcpy(words, bytes + done, size - done);
		}
		for (size_t i = 0; i < COUNT_OF(lanes); i++) {
			lanes[i] = (lanes[i] ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
			lanes[i] ^= lanes[i] >> 32;
		}
	}
	return lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3];
}

struct sound *sound_create(const Mix_Chunk *chunk) {
	size_t blocks = howmany((size_t)chunk->alen, BLOCK_BYTES);
	struct sound *sound = malloc(sizeof(*sound) + blocks * sizeof(*sound->hashes));
	if (sound) {
		*sound = (struct sound){
			.references = 1, .samples = chunk->abuf, .size = chunk->alen};
		list_init(&sound->link);
		for (size_t i = 0; i < blocks; i++) {
			sound->hashes[i] = hash_block(sound, i);
		}
	}
	return sound;
}

void sound_release(struct sound *sound) {
	if (sound && --sound->references == 0) {
		free(sound);
	}
}

static void unload(struct sound *sound) {
	if (list_empty(&sound->link)) {
		return;
	}
	list_remove(&sound->link);
	built_count -= sound->is_built;
	built_bytes -= sound->is_built ? sound->size : 0;
	ffsnd_sound_unload(mixer_command(), sound->name);
	sound_release(sound);
}

static bool send_samples(const char *name, const struct pcm *pcm) {
	size_t count = pcm->size / samples_size(pcm->format);
	count -= count % (size_t)pcm->channels;
	if (count == 0 || count / (size_t)pcm->channels / (size_t)pcm->rate > SECONDS_MAX) {
		return false;
	}
	struct ffsnd_sound_options options = *OPTIONS(
		sound, .raw_format = pcm->format == AUDIO_U8 ? FFSND_FORMAT_U8 : FFSND_FORMAT_S16,
		.raw_rate = pcm->rate, .raw_channels = pcm->channels, .background = true);
	if (pcm->format == AUDIO_U8 || pcm->format == AUDIO_S16LSB) {
		return ffsnd_sound_load_data(mixer_command(), name, pcm->bytes,
					     count * samples_size(pcm->format), &options,
					     NULL) >= 0;
	}
	float *floats = malloc(count * sizeof(*floats));
	if (!floats) {
		return false;
	}
	samples_to_float(floats, pcm->bytes, pcm->format, count);
	options.raw_format = FFSND_FORMAT_F32;
	int error = ffsnd_sound_load_data(mixer_command(), name, floats, count * sizeof(*floats),
					  &options, NULL);
	free(floats);
	return error >= 0;
}

static bool add(struct sound *sound, const struct pcm *pcm) {
	static unsigned added;
	snprintf(sound->name, sizeof(sound->name), "chunk-%u", ++added);
	if (!send_samples(sound->name, pcm)) {
		sound_release(sound);
		return false;
	}
	list_append(&sounds, &sound->link);
	return true;
}

void sounds_add(struct sound *sound, const struct pcm *pcm) {
	if (sound) {
		add(sound, pcm);
	}
}

static struct sound *add_built(const Mix_Chunk *chunk) {
	list_for_each(link, &sounds) {
		struct sound *old = CONTAINER_OF(link, struct sound, link);
		if (built_count < BUILT_SOUNDS_MAX && built_bytes < BUILT_BYTES_MAX) {
			break;
		}
		if (old->is_built && old->references == 1) {
			unload(old);
		}
	}
	const SDL_AudioSpec *spec = &mixer.spec;
	struct pcm pcm = {spec->format, spec->freq, spec->channels, chunk->abuf, chunk->alen};
	struct sound *sound = chunk->alen <= SENT_BYTES_MAX ? sound_create(chunk) : NULL;
	if (!sound || !add(sound, &pcm)) {
		return NULL;
	}
	sound->is_built = true;
	built_count++;
	built_bytes += sound->size;
	return sound;
}

static struct sound *find(const Mix_Chunk *chunk) {
	for (struct list *link = sounds.previous; link != &sounds; link = link->previous) {
		struct sound *sound = CONTAINER_OF(link, struct sound, link);
		if (sound->samples == chunk->abuf && sound->size == chunk->alen) {
			return sound;
		}
	}
	return NULL;
}

struct sound *sounds_acquire(const Mix_Chunk *chunk) {
	struct sound *sound = find(chunk);
	if (!sound || !sound_matches(sound, 0, CHECKED_BYTES_MAX)) {
		sound = add_built(chunk);
	}
	if (sound) {
		list_remove(&sound->link);
		list_append(&sounds, &sound->link);
		sound->references++;
	}
	return sound;
}

void sounds_forget(const Mix_Chunk *chunk) {
	list_for_each(link, &sounds) {
		struct sound *sound = CONTAINER_OF(link, struct sound, link);
		if (sound->samples == chunk->abuf) {
			unload(sound);
		}
	}
}

void sounds_close(void) {
	list_for_each(link, &sounds) {
		unload(CONTAINER_OF(link, struct sound, link));
	}
}

const char *sound_name(const struct sound *sound) {
	return sound->name;
}

bool sound_matches(struct sound *sound, size_t offset, size_t size) {
	size_t blocks = howmany(sound->size, BLOCK_BYTES);
	for (size_t i = 0; i < MIN(blocks, size / BLOCK_BYTES + 2); i++) {
		size_t block = (offset / BLOCK_BYTES + i) % blocks;
		if (hash_block(sound, block) != sound->hashes[block]) {
			unload(sound);
			return false;
		}
	}
	return true;
}
