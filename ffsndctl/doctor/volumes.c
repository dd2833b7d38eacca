// The doctor's checks of what silences a sound inside the daemon: the operator's volumes, and the
// buses of each game.
#include <stdlib.h>

#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/support/session.h"

// `target` is what follows "volume set" in the cure.
static void check_volume(struct doctor *doctor, const json_t *volume, const char *what,
			 const char *target) {
	double gain = json_number_at(volume, "gain");
	if (json_true_at(volume, "mute")) {
		doctor_find(doctor, "volume", VERDICT_FAULT, "%s is muted", what);
		doctor_advise(doctor, "Run 'ffsndctl volume set %s --no-mute'.", target);
	}
	if (gain < INAUDIBLE_GAIN) {
		doctor_find(doctor, "volume", VERDICT_FAULT, "%s has volume %s", what,
			    doctor_level(gain).text);
		doctor_advise(doctor, "Run 'ffsndctl volume set %s --gain 1'.", target);
	}
}

static void check_client_volumes(struct doctor *doctor, const char *client, json_t *volumes) {
	char *name = doctor_quote(client);
	const char *bus = NULL;
	const json_t *volume = NULL;
	json_object_foreach(volumes, bus, volume) {
		char *what = text_format("%s of %s", bus, client);
		char *target = text_format("%s --client=%s", bus, name);
		check_volume(doctor, volume, what, target);
		free(target);
		free(what);
	}
	free(name);
}

static void find_bus(struct doctor *doctor, const json_t *client, const json_t *bus,
		     const char *state, const char *cure) {
	char *name = doctor_quote(json_text_at(bus, "bus"));
	doctor_find(doctor, "games", VERDICT_FAULT, "%s has its own bus %s %s",
		    json_text_at(client, "name"), json_text_at(bus, "bus"), state);
	doctor_advise(
		doctor,
		"Look at the game's own menus, or run 'ffsndctl --as %lld bus set --bus=%s %s'.",
		json_integer_at(client, "id"), name, cure);
	free(name);
}

static void check_buses(struct doctor *doctor, const json_t *client) {
	size_t index = 0;
	const json_t *bus = NULL;
	json_array_foreach(json_object_get(client, "buses"), index, bus) {
		double gain = json_number_at(bus, "gain");
		if (json_has(bus, "gain") && gain < INAUDIBLE_GAIN) {
			find_bus(doctor, client, bus,
				 label_format("at gain %s", doctor_level(gain).text).text,
				 "--gain 1");
		}
		if (json_true_at(bus, "paused")) {
			find_bus(doctor, client, bus, "paused", "--no-paused");
		}
		if (json_true_at(bus, "blocked")) {
			find_bus(doctor, client, bus, "blocked", "--no-blocked");
		}
	}
}

static void check_games(struct doctor *doctor) {
	size_t index = 0, before = json_array_size(doctor->findings);
	char *games = NULL;
	const json_t *client = NULL;
	json_array_foreach(json_object_get(doctor->status, "clients"), index, client) {
		check_buses(doctor, client);
		if (!text_is(json_text_at(client, "name"), SESSION_OPERATOR)) {
			text_append(&games, ", ", json_text_at(client, "name"));
		}
	}
	if (!games) {
		doctor_find(doctor, "games", VERDICT_NOTE, "no game is connected");
	} else if (json_array_size(doctor->findings) == before) {
		doctor_find(doctor, "games", VERDICT_OK, "connected: %s", games);
	}
	free(games);
}

void doctor_check_volumes(struct doctor *doctor) {
	size_t before = json_array_size(doctor->findings);
	const char *name = NULL;
	json_t *volume = NULL;
	json_object_foreach(json_object_get(doctor->status, "volumes"), name, volume) {
		check_volume(doctor, volume, name, name);
	}
	json_object_foreach(json_object_get(doctor->status, "client_volumes"), name, volume) {
		check_client_volumes(doctor, name, volume);
	}
	if (json_array_size(doctor->findings) == before) {
		doctor_find(doctor, "volume", VERDICT_OK, "no bus is muted or at 0");
	}
	check_games(doctor);
}
