// The settings that one source gives.
#ifndef FFSND_SETTING_LAYER_H
#define FFSND_SETTING_LAYER_H

#include "settings/keys.h"

#define LAYER_ENTRIES_MAX 1024

struct setting_entry {
	struct setting_key key;
	struct setting_value value;
	bool is_step;  // in a change: the number is decibels to add to a volume
	bool is_fresh; // the operator has set it since the daemon started
};

// Zeroed, it gives none. It owns its entries and their texts.
struct setting_layer {
	struct setting_entry *entries; // by scope, then owner, then setting
	unsigned count;
};

void layer_release(struct setting_layer *layer);
// Or NULL. Valid until the layer changes.
const struct setting_entry *layer_find(const struct setting_layer *layer, struct setting_key key);
// The first owner in that scope whose name sorts after `previous`, which may be NULL; or NULL.
const char *layer_next_owner(const struct setting_layer *layer, enum setting_scope scope,
			     const char *previous);

// These add or replace an entry, and on failure change nothing.
bool layer_set(struct setting_layer *layer, const struct setting_entry *entry, struct fault *fault);
bool layer_set_number(struct setting_layer *layer, struct setting_key key, double number,
		      struct fault *fault);
// As setting_parse().
bool layer_parse(struct setting_layer *layer, struct setting_key key, const char *text,
		 const char *folder, struct fault *fault);

// Sets each entry of `over`.
bool layer_merge(struct setting_layer *layer, const struct setting_layer *over,
		 struct fault *fault);
void layer_remove(struct setting_layer *layer, unsigned index);
void layer_unset(struct setting_layer *layer, struct setting_key key);

#endif
