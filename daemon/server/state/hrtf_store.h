// The HRTFs that have been loaded. Each stays to the end, since the mixer may be fading it out.
#ifndef FFSND_HRTF_STORE_H
#define FFSND_HRTF_STORE_H

#include "settings/settings.h"

struct hrtf_entry;

struct hrtf_store {
	struct hrtf_entry *entries;
	struct fault fault; // of the last load
};

// Zeroed, it is a load that was not needed.
struct hrtf_load {
	struct hrtf_entry *entry;
	struct fault fault;
};

const char *hrtf_store_path(const struct settings *settings);
// The one that the settings name, or NULL if it is not loaded.
const struct hrtf *hrtf_store_find(const struct hrtf_store *store, const struct settings *settings);
// Slow. A worker may call it, as long as nothing is added meanwhile.
void hrtf_store_load(const struct hrtf_store *store, const struct settings *settings,
		     struct hrtf_load *load);
void hrtf_store_add(struct hrtf_store *store, const struct hrtf_load *load);
void hrtf_store_release(struct hrtf_store *store);

#endif
