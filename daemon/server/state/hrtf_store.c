#include "server/state/hrtf_store.h"

#include <stdlib.h>
#include <string.h>

#include "sounds/sofa.h"

struct hrtf_entry {
	struct hrtf_entry *next;
	struct hrtf *hrtf;
	char path[];
};

const char *hrtf_store_path(const struct settings *settings) {
	const char *path = settings_text(settings, SETTING_HRTF);
	return path ? path : sofa_default_path();
}

const struct hrtf *hrtf_store_find(const struct hrtf_store *store,
				   const struct settings *settings) {
	for (const struct hrtf_entry *entry = store->entries; entry; entry = entry->next) {
		if (strcmp(entry->path, hrtf_store_path(settings)) == 0) {
			return entry->hrtf;
		}
	}
	return NULL;
}

void hrtf_store_load(const struct hrtf_store *store, const struct settings *settings,
		     struct hrtf_load *load) {
	if (hrtf_store_find(store, settings)) {
		return;
	}
	const char *path = hrtf_store_path(settings);
	size_t path_size = strlen(path) + 1;
	struct hrtf_entry *entry = malloc(sizeof(*entry) + path_size);
	if (!entry) {
		fault_no_memory(&load->fault);
		return;
	}
	memcpy(entry->path, path, path_size);
	entry->hrtf = sofa_load(path, settings_unsigned(settings, SETTING_RATE), &load->fault);
	if (entry->hrtf) {
		load->entry = entry;
	} else {
		free(entry);
	}
}

void hrtf_store_add(struct hrtf_store *store, const struct hrtf_load *load) {
	store->fault = load->fault;
	if (load->entry) {
		load->entry->next = store->entries;
		store->entries = load->entry;
	}
}

void hrtf_store_release(struct hrtf_store *store) {
	while (store->entries) {
		struct hrtf_entry *entry = store->entries;
		store->entries = entry->next;
		hrtf_destroy(entry->hrtf);
		free(entry);
	}
}
