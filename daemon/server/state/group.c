#include "server/state/group.h"

static struct group *group_of(struct named *item) {
	return item ? CONTAINER_OF(item, struct group, item) : NULL;
}

const struct group *group_named(struct call *call) {
	struct name name = args_name(call->args, KEY_group);
	struct group *group = group_of(names_find(call->client, NAME_OF_GROUP, name.text));
	if (!group) {
		fault_set(&call->fault, FAULT_NOT_FOUND,
			  "group: this client has no group \"%s\"; make it with group.set",
			  name.text);
	}
	return group;
}

bool group_check_slot(struct call *call, const char *parameter, unsigned slot) {
	return slot < call->server->slots ||
	       fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			 "%s: expected a slot from 0 to %u, not %u; ffsndd --voices gives more",
			 parameter, call->server->slots - 1, slot);
}

static void reserve_slots(struct server *server) {
	struct command *command = command_create_or_die(server, NULL, MIX_RESERVE);
	struct slot_set *reserved = &command->mix.reserved;
	*reserved = (struct slot_set){0};
	list_for_each(link, &server->clients) {
		const uint32_t *covers = CONTAINER_OF(link, struct client, link)->group_covers;
		for (unsigned slot = 0; covers && slot < server->slots; slot++) {
			if (covers[slot] > 0) {
				slot_set_add(reserved, slot);
			}
		}
	}
	command_send(command);
}

void group_forget_slots(struct client *client) {
	if (client->group_covers) {
		free(client->group_covers);
		client->group_covers = NULL;
		reserve_slots(client->server);
	}
}

static void drop(struct named *item) {
	free(group_of(item));
}

static bool read_range(struct call *call, struct group *group, bool is_new) {
	const struct args *args = call->args;
	if (is_new && !(args_has(args, KEY_first) && args_has(args, KEY_last))) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT, "%s: a new group needs it",
				 args_has(args, KEY_first) ? "last" : "first");
	}
	group->first = args_has(args, KEY_first) ? args_unsigned(args, KEY_first) : group->first;
	group->last = args_has(args, KEY_last) ? args_unsigned(args, KEY_last) : group->last;
	group->steal = args_has(args, KEY_steal) ? args_unsigned(args, KEY_steal) : group->steal;
	return group_check_slot(call, "first", group->first) &&
	       group_check_slot(call, "last", group->last) &&
	       (group->first <= group->last ||
		fault_set(&call->fault, FAULT_BAD_ARGUMENT,
			  "last: expected a slot no lower than first, which is %u", group->first));
}

static struct group *add(struct call *call, const struct name *name) {
	struct client *client = call->client;
	if (!client->group_covers) {
		client->group_covers = calloc(call->server->slots, sizeof(*client->group_covers));
	}
	struct group *group = client->group_covers ? calloc(1, sizeof(*group)) : NULL;
	if (!group) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	group->name = *name;
	group->item = (struct named){.name = group->name.text, .names = 1, .drop = drop};
	if (!names_put(client, NAME_OF_GROUP, &group->item, &call->fault)) {
		free(group);
		return NULL;
	}
	return group;
}

static void cover(struct client *client, const struct group *group, int change) {
	for (unsigned slot = group->first; slot <= group->last; slot++) {
		client->group_covers[slot] += (uint32_t)change;
	}
}

static bool handle_set(struct call *call) {
	struct name name = args_name(call->args, KEY_group);
	struct group *group = group_of(names_find(call->client, NAME_OF_GROUP, name.text));
	struct group wanted = group ? *group : (struct group){0};
	if (!read_range(call, &wanted, !group)) {
		return false;
	}
	if (group) {
		cover(call->client, group, -1);
	} else if (!(group = add(call, &name))) {
		return false;
	}
	group->first = wanted.first;
	group->last = wanted.last;
	group->steal = wanted.steal;
	cover(call->client, group, 1);
	reserve_slots(call->server);
	// The reservation is nobody's, so this is what makes a client that floods it wait its turn.
	return call_command(call, MIX_MARK);
}

const struct handler group_handlers[] = {
	{"group.set", handle_set},
	{0},
};
