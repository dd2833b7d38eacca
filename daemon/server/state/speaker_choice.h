// Chooses the speaker set-up from the settings and the device, and explains it for the operator.
#ifndef FFSND_SPEAKER_CHOICE_H
#define FFSND_SPEAKER_CHOICE_H

#include "output/output.h"
#include "server/state/hrtf_store.h"

struct speaker_facts {
	const struct settings *settings;
	enum output_kind kind;
	const struct output_device *device; // has no name while there is none
	bool chosen_device_is_present;
	bool is_diverted; // see struct output_status
	const struct hrtf_store *hrtfs;
};

struct speaker_choice {
	struct speaker_setup setup;
	bool lacks_hrtf;
	bool falls_short; // something that was asked for cannot be done
	char reason[1024];
};

// What `auto` mixes for.
enum layout speaker_choice_suggest(const struct output_device *device);
bool speaker_choice_wants_hrtf(const struct settings *settings, const struct output_device *device);
void speaker_choice_make(struct speaker_choice *choice, const struct speaker_facts *facts);

#endif
