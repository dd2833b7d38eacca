// The protocol's words for the values of its enums. Each list ends with NULL. The enums of the
// daemon and of ffsnd.h are in the same order, so a new word goes at the end.
#ifndef FFSND_CHOICES_H
#define FFSND_CHOICES_H

#include <stddef.h>

#define SPEAKER_CHOICES 8
#define NAME_BYTES_MAX 255

extern const char *const bus_choices[], *const cue_choices[], *const format_choices[];
extern const char *const distance_model_choices[];
extern const char *const layout_choices[], *const pan_law_choices[], *const preset_choices[];
extern const char *const speaker_choices[], *const steal_choices[], *const topic_choices[];
extern const char *const synth_choices[];

// The index of the choice that `name` is another word for, or -1. Speakers have such words: those
// that are printed on amplifiers.
int choice_find_alias(const char *const *choices, const char *name, size_t length);

#endif
