#include "server/state/leave.h"

#include "server/state/group.h"
#include "server/state/pending.h"
#include "server/state/setting_changes.h"

#define LEAVE_FADE_MS 50

void client_leave(struct client *client) {
	client->has_left = true;
	list_remove(&client->link);
	pending_abandon(client);

	struct command *command = command_create_or_die(client->engine, client, MIX_LEAVE);
	command->mix.urgent = true;
	command->mix.ramp_frames = engine_frames(client->engine, LEAVE_FADE_MS);
	command_send(command);

	if (client->out->testing_client == client->id && client->out->output) {
		client->out->testing_client = 0;
		setting_update_speakers(client->engine);
	}
	names_clear(&client->names);
	groups_release_slots(client);
	client_release(client);
}
