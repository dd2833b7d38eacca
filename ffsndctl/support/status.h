// Prints the result of the `status` method as text, and reads single facts from it.
#ifndef FFSNDCTL_STATUS_H
#define FFSNDCTL_STATUS_H

#include "ffsndctl/support/json.h"
#include "ffsndctl/support/text.h"

void status_print(json_t *status);

// NULL, and for the name "", if there is no such client.
const json_t *status_client(const json_t *status, json_int_t id);
const char *status_client_name(const json_t *status, json_int_t id);
// What a bus does besides its gain, such as "<800 Hz paused"; "" for nothing.
struct label status_bus_changes(const json_t *bus);
// Where a voice is: its pan, its speakers or its position.
// Such as "3" for a shared slot or channel, "p3" for a private one, and "v" for no slot.
struct label status_number(const json_t *record, const char *key);
// Such as "2 of 32", with `of` between the two, and then the counts of private and virtual voices.
struct label status_voice_counts(const json_t *status, const char *of);
struct label status_voice_location(json_t *voice);
// True if a music channel has a track, even a paused one.
bool status_music_is_busy(const json_t *channel);

#endif
