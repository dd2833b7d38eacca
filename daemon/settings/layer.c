#include "settings/layer.h"

#include <stdlib.h>
#include <string.h>

static void release_entry(const struct setting_entry *entry) {
	free((char *)entry->key.owner);
	free((char *)entry->value.text);
}

void layer_release(struct setting_layer *layer) {
	for (unsigned i = 0; i < layer->count; i++) {
		release_entry(&layer->entries[i]);
	}
	free(layer->entries);
	*layer = (struct setting_layer){0};
}

static int compare(struct setting_key a, struct setting_key b) {
	if (a.scope != b.scope) {
		return (int)a.scope - (int)b.scope;
	}
	int order = a.owner && b.owner ? strcmp(a.owner, b.owner) : 0;
	return order ? order : (int)a.setting - (int)b.setting;
}

// The index of the first entry that is not before `key`.
static unsigned place_of(const struct setting_layer *layer, struct setting_key key) {
	unsigned low = 0, high = layer->count;
	while (low < high) {
		unsigned middle = (low + high) / 2;
		if (compare(layer->entries[middle].key, key) < 0) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

const struct setting_entry *layer_find(const struct setting_layer *layer, struct setting_key key) {
	unsigned place = place_of(layer, key);
	return place < layer->count && compare(layer->entries[place].key, key) == 0
		       ? &layer->entries[place]
		       : NULL;
}

const char *layer_next_owner(const struct setting_layer *layer, enum setting_scope scope,
			     const char *previous) {
	unsigned place = place_of(
		layer, (struct setting_key){SETTING_COUNT, scope, previous ? previous : ""});
	return place < layer->count && layer->entries[place].key.scope == scope
		       ? layer->entries[place].key.owner
		       : NULL;
}

void layer_remove(struct setting_layer *layer, unsigned index) {
	struct setting_entry *entry = &layer->entries[index];
	release_entry(entry);
	memmove(entry, entry + 1, (--layer->count - index) * sizeof(*entry));
}

void layer_unset(struct setting_layer *layer, struct setting_key key) {
	if (layer_find(layer, key)) {
		layer_remove(layer, place_of(layer, key));
	}
}

static bool copy_text(const char **text) {
	return !*text || (*text = strdup(*text));
}

bool layer_set(struct setting_layer *layer, const struct setting_entry *entry,
	       struct fault *fault) {
	unsigned place = place_of(layer, entry->key);
	bool replaces = layer_find(layer, entry->key);
	if (!replaces && layer->count == LAYER_ENTRIES_MAX) {
		return fault_set(fault, FAULT_LIMIT, "there may be only %d settings",
				 LAYER_ENTRIES_MAX);
	}
	struct setting_entry copy = *entry;
	bool has_owner = copy_text(&copy.key.owner), has_text = copy_text(&copy.value.text);
	struct setting_entry *entries =
		has_owner && has_text ? reallocarray(layer->entries, layer->count + 1, sizeof(copy))
				      : NULL;
	if (!entries) {
		release_entry(&copy);
		return fault_no_memory(fault);
	}
	layer->entries = entries;
	if (replaces) {
		release_entry(&entries[place]);
	} else {
		memmove(&entries[place + 1], &entries[place],
			(layer->count++ - place) * sizeof(copy));
	}
	entries[place] = copy;
	return true;
}

bool layer_set_number(struct setting_layer *layer, struct setting_key key, double number,
		      struct fault *fault) {
	return layer_set(layer, &(struct setting_entry){key, {number}}, fault);
}

bool layer_parse(struct setting_layer *layer, struct setting_key key, const char *text,
		 const char *folder, struct fault *fault) {
	struct setting_entry entry = {key};
	char buffer[PATH_MAX];
	return setting_parse(key.setting, text, folder, &entry.value, buffer, fault) &&
	       layer_set(layer, &entry, fault);
}

bool layer_merge(struct setting_layer *layer, const struct setting_layer *over,
		 struct fault *fault) {
	for (unsigned i = 0; i < over->count; i++) {
		if (!layer_set(layer, &over->entries[i], fault)) {
			return false;
		}
	}
	return true;
}
