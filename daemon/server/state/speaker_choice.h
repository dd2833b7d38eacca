// Chooses the speaker set-up from the settings and the device, and explains it for the operator.
#ifndef FFSND_SPEAKER_CHOICE_H
#define FFSND_SPEAKER_CHOICE_H

#include "output/output.h"
#include "server/state/hrtf_store.h"

struct speaker_facts {
	const struct settings *settings;
	enum output_kind kind;
	const struct output_device *device; // has no name while there is none
	const char *owner;                  // the device whose settings count, or ""
	const unsigned *tested_channel;     // or NULL
	bool chosen_device_is_present;
	bool is_diverted; // see struct output_status
	const struct hrtf_store *hrtfs;
};

struct speaker_choice {
	struct speaker_setup setup;
	struct output_device device; // with the wiring that is in force
	bool lacks_hrtf;
	bool falls_short; // something that was asked for cannot be done
	char reason[1024];
};

// The device with the wiring that the facts call for.
struct output_device speaker_choice_wire(const struct speaker_facts *facts);
// What `auto` mixes for.
enum layout speaker_choice_suggest(const struct output_device *device);
bool speaker_choice_wants_hrtf(const struct speaker_facts *facts);
void speaker_choice_make(struct speaker_choice *choice, const struct speaker_facts *facts);

#endif
