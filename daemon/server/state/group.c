#include "server/state/group.h"

#include <stdlib.h>

#include "server/state/command.h"

static struct group *group_of(struct named *item) {
	return item ? CONTAINER_OF(item, struct group, item) : NULL;
}

const struct group *group_find(const struct client *client, const char *name) {
	return group_of(names_find(&client->names, NAME_OF_GROUP, name));
}

static void reserve_slots(struct client *client) {
	struct engine *engine = client->engine;
	struct command *command = command_create_or_die(
		engine, client_is_private(client) ? client : NULL, MIX_RESERVE);
	struct slot_set *reserved = &command->mix.reserved;
	*reserved = (struct slot_set){0};
	list_for_each(link, &engine->clients) {
		const struct client *other = CONTAINER_OF(link, struct client, link);
		const uint32_t *covers =
			other->partition == client->partition ? other->group_covers : NULL;
		for (unsigned slot = 0; covers && slot < client->partition->slots; slot++) {
			if (covers[slot] > 0) {
				slot_set_add(reserved, slot);
			}
		}
	}
	command_send(command);
}

void groups_release_slots(struct client *client) {
	bool shares_slots = client->group_covers && !client_is_private(client);
	free(client->group_covers);
	client->group_covers = NULL;
	if (shares_slots) {
		reserve_slots(client);
	}
}

static void drop(struct named *item) {
	free(group_of(item));
}

static void cover(struct client *client, const struct group *group, int change) {
	for (unsigned slot = group->first; slot <= group->last; slot++) {
		client->group_covers[slot] += (uint32_t)change;
	}
}

bool group_set(struct client *client, const struct group *wanted, struct fault *fault) {
	if (!client->group_covers) {
		client->group_covers =
			calloc(client->partition->slots, sizeof(*client->group_covers));
	}
	struct group *group = client->group_covers ? malloc(sizeof(*group)) : NULL;
	if (!group) {
		return fault_no_memory(fault);
	}
	*group = *wanted;
	group->item = (struct named){.name = group->name.text, .count = 1, .drop = drop};
	const struct group *old = group_find(client, group->name.text);
	if (old) {
		cover(client, old, -1); // replacing a name cannot fail
	}
	if (!names_put(&client->names, NAME_OF_GROUP, &group->item, fault)) {
		free(group);
		return false;
	}
	cover(client, group, 1);
	reserve_slots(client);
	return true;
}
