// Lets the structs of ffsnd.h grow. The caller's struct may come from an earlier header or a later
// one, so the library never uses it in place unless its `size` covers the library's own.
#ifndef FFSND_SIZES_H
#define FFSND_SIZES_H

#include "client-lib/ffsnd.h"

// Larger than any of the structs will ever be. A greater `size` was never initialised.
#define STRUCT_SIZE_MAX 4096
// What FFSND_ADDED aligns to. A struct's padding is less than this, and any addition at least this.
#define ADDED_ALIGNMENT 8

// What a `size` of 0 stands for: the struct up to the last member of its first release.
// A new struct gets an entry. An entry never changes.
// clang-format off
#define ENDS_WITH(type, last) \
	struct ffsnd_##type: offsetof(struct ffsnd_##type, last) + \
		sizeof(__typeof__(((struct ffsnd_##type *)0)->last))
#define FIRST_SIZE(pointer) _Generic(*(pointer), \
	ENDS_WITH(bus_options, blocked),            ENDS_WITH(clock_result, latency_frames), \
	ENDS_WITH(connect_options, user),           ENDS_WITH(duck_options, release_ms), \
	ENDS_WITH(ff8_music_options, steps),        ENDS_WITH(ff8_music_result, path), \
	ENDS_WITH(ff8_open_result, exact_tables),   ENDS_WITH(ff8_options, instruments), \
	ENDS_WITH(ff8_sfx_options, steps),          ENDS_WITH(ff8_sfx_result, voice), \
	ENDS_WITH(hello_result, fields),            ENDS_WITH(listener_options, right_handed), \
	ENDS_WITH(music_info_result, notes),        ENDS_WITH(music_options, beats_per_bar), \
	ENDS_WITH(music_set_options, loop),         ENDS_WITH(music_status_result, client), \
	ENDS_WITH(output_options, disabled),        ENDS_WITH(reverb_options, decay_ms), \
	ENDS_WITH(sound_info_result, loop_end),     ENDS_WITH(sound_options, background), \
	ENDS_WITH(sound_set_options, seed), \
	ENDS_WITH(route_options, client), \
	ENDS_WITH(stop_options, fade_ms),           ENDS_WITH(stream_status_result, played), \
	ENDS_WITH(target, all),                     ENDS_WITH(voice_options, loop_count), \
	ENDS_WITH(voice_status_result, position_ms), ENDS_WITH(volume_options, mute))
// clang-format on

// Copies the caller's options, or NULL, to a struct of `size` bytes and zeroes what they lack.
// False, with all of it zeroed, if their `size` is impossible or they use a member that it lacks.
bool options_copy(void *copy, const void *options, size_t size, size_t first_size);

// Whether the caller's options are laid out as the library's, and so need no copy.
static inline bool options_match(const void *options, size_t size, size_t first_size) {
	size_t given = *(const size_t *)options;
	return given == size || (given == 0 && size - first_size < ADDED_ALIGNMENT);
}

void result_copy(void *result, const void *whole, size_t size, size_t first_size);

// Fills the caller's result, which may be NULL, from designated initializers, as far as it reaches.
#define RESULT(result, ...) \
	result_copy(result, &(__typeof__(*(result))){__VA_ARGS__}, sizeof(*(result)), \
		    FIRST_SIZE(result))

#endif
