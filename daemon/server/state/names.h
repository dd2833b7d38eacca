// A client's names: of its sounds and streams, its banks, groups and decoders.
#ifndef FFSND_STATE_NAMES_H
#define FFSND_STATE_NAMES_H

#include "common/fault.h"
#include "server/state/creating_call.h"

#define NAMES_MAX 65536

enum name_kind {
	NAME_OF_SOUND, // or stream
	NAME_OF_SOUND_SETTINGS,
	NAME_OF_BANK,
	NAME_OF_GROUP,
	NAME_OF_DECODER,
	NAME_KINDS,
};

// Embedded in whatever is named.
struct named {
	const char *name;
	size_t count; // how many names it counts as
	struct creating_call creating_call;
	void (*drop)(struct named *item); // when it loses its name
};

struct names {
	void *trees[NAME_KINDS];
	size_t count;
};

struct named *names_find(const struct names *names, enum name_kind kind, const char *name);
// Takes the item over, and drops the one that had its name. On failure nothing changes.
bool names_put(struct names *names, enum name_kind kind, struct named *item, struct fault *fault);
// Changes how many names an item that is there counts as.
bool names_recount(struct names *names, struct named *item, size_t count, struct fault *fault);
// Removes an item and drops it.
void names_remove(struct names *names, enum name_kind kind, struct named *item);
void names_clear(struct names *names);

// In order of name.
typedef void names_visitor(struct named *item, void *context);
void names_each(const struct names *names, enum name_kind kind, names_visitor *visit,
		void *context);

#endif
