// The library's calls about buses, reverbs and the output.
#include "client-lib/src/request.h"

static void put_needed_bus(struct ffsnd *ffsnd, const char *key, enum ffsnd_bus bus) {
	if (!bus) {
		request_refuse(ffsnd, "%s: expected an enum ffsnd_bus, which 0 is not", key);
	}
	put_bus(ffsnd, key, bus);
}

static bool is_new_bus_name(const char *name) {
	for (const char *const *standard = bus_choices; *standard; standard++) {
		if (strcmp(name, *standard) == 0) {
			return false;
		}
	}
	return *name && strlen(name) <= NAME_BYTES_MAX;
}

// The daemon's checks are made here too, since a number that has been given out cannot be taken
// back.
static int check_new_bus(struct ffsnd *ffsnd, const char *name, enum ffsnd_bus parent) {
	unsigned index = 0;
	while (index < ffsnd->bus_count && strcmp(ffsnd->buses[index].name, name) != 0) {
		index++;
	}
	enum ffsnd_bus bus = FFSND_BUS_FIRST_CREATED + index, above = parent;
	// A parent has a lower number than its children.
	while (above > bus && above - FFSND_BUS_FIRST_CREATED < ffsnd->bus_count) {
		above = ffsnd->buses[above - FFSND_BUS_FIRST_CREATED].parent;
	}
	if (!is_new_bus_name(name)) {
		request_refuse(ffsnd,
			       "bus: expected a name of 1 to %d bytes that no standard bus has",
			       NAME_BYTES_MAX);
	} else if (index < ffsnd->bus_count && above == bus) {
		request_refuse(ffsnd, "parent: \"%s\" would be its own ancestor", name);
	} else if (index < ffsnd->bus_count && parent && parent != ffsnd->buses[index].parent) {
		request_refuse(ffsnd, "parent: \"%s\" has another, and a bus cannot be moved",
			       name);
	} else if (ffsnd->batch.open) {
		request_refuse(ffsnd, "it cannot be in a batch");
	}
	return (int)index;
}

int ffsnd_bus_create(struct ffsnd *ffsnd, const char *name, enum ffsnd_bus parent) {
	put_name(request_begin(ffsnd, "bus.create"), "bus", name);
	put_bus(ffsnd, "parent", parent);
	if (!ffsnd || !name) {
		return request_send(ffsnd, METHOD_BUS_CREATE);
	}
	int index = check_new_bus(ffsnd, name, parent);
	if (index == CREATED_BUSES_MAX && !ffsnd->request.error) {
		return failure_set(&ffsnd->failure, FFSND_ERROR_LIMIT,
				   "bus.create: a client may create %d buses at most",
				   CREATED_BUSES_MAX);
	}
	int status = request_send(ffsnd, METHOD_BUS_CREATE);
	if (status >= 0 && index == (int)ffsnd->bus_count) {
		struct created_bus *bus = &ffsnd->buses[ffsnd->bus_count++];
		memcpy(bus->name, name, strlen(name) + 1);
		bus->parent = parent ? parent : FFSND_BUS_SFX;
	}
	return status < 0 ? status : FFSND_BUS_FIRST_CREATED + index;
}

int ffsnd_bus_set(struct ffsnd *ffsnd, enum ffsnd_bus bus,
		  const struct ffsnd_bus_options *options) {
	options = OPTIONS(request_begin(ffsnd, "bus.set"), options);
	put_needed_bus(ffsnd, "bus", bus);
	PUT(at), PUT(ramp_ms);
	BUS_PARAMS(PUT_ROW)
	return request_send(ffsnd, METHOD_BUS_SET);
}

int ffsnd_bus_duck(struct ffsnd *ffsnd, enum ffsnd_bus bus, enum ffsnd_bus under,
		   const struct ffsnd_duck_options *options) {
	options = OPTIONS(request_begin(ffsnd, "bus.duck"), options);
	put_needed_bus(ffsnd, "bus", bus);
	put_needed_bus(ffsnd, "under", under);
	DUCK_PARAMS(PUT_ROW)
	return request_send(ffsnd, METHOD_BUS_DUCK);
}

int ffsnd_reverb_set(struct ffsnd *ffsnd, const char *preset,
		     const struct ffsnd_reverb_options *options) {
	options = OPTIONS(request_begin(ffsnd, "reverb.set"), options);
	put_text(ffsnd, "preset", preset);
	PUT(at), PUT(unit), PUT(clear);
	REVERB_TUNING_PARAMS(PUT_ROW)
	return request_send(ffsnd, METHOD_REVERB_SET);
}

int ffsnd_volume_set(struct ffsnd *ffsnd, enum ffsnd_bus bus,
		     const struct ffsnd_volume_options *options) {
	options = OPTIONS(request_begin(ffsnd, "volume.set"), options);
	put_needed_bus(ffsnd, "bus", bus);
	PUT(gain), PUT(mute), PUT(client), PUT(step_db);
	return request_ask(ffsnd);
}

static void put_by_speaker(struct ffsnd *ffsnd, const char *key,
			   const struct ffsnd_optional_float *values) {
	struct container map = {0};
	for (int i = 0; i < FFSND_SPEAKERS && ffsnd; i++) {
		if (values[i].given) {
			map = map.buffer ? map : map_begin(put_key(ffsnd, key));
			pack_float(map_add(&map, speaker_choices[i]), values[i].value);
		}
	}
}

int ffsnd_output_set(struct ffsnd *ffsnd, const struct ffsnd_output_options *options) {
	options = OPTIONS(request_begin(ffsnd, "output.set"), options);
	PUT(layout), PUT(device), PUT(upmix), PUT(crossover_hz), PUT(for_device);
	put_names(ffsnd, "channels", options->channels, options->channel_count);
	put_by_speaker(ffsnd, "trim_db", options->trim_db);
	put_by_speaker(ffsnd, "delay_ms", options->delay_ms);
	if (options->disabled.given) {
		put_flags(ffsnd, "disabled", options->disabled.value, speaker_choices);
	}
	return request_ask(ffsnd);
}

int ffsnd_output_route(struct ffsnd *ffsnd, const char *device,
		       const struct ffsnd_route_options *options) {
	options =
		OPTIONS(put_name(request_begin(ffsnd, "output.route"), "device", device), options);
	PUT(bus), PUT(client);
	return request_ask(ffsnd);
}

int ffsnd_record_start(struct ffsnd *ffsnd, const char *path) {
	put_path(request_begin(ffsnd, "record.start"), "path", path);
	return request_ask(ffsnd);
}

int ffsnd_record_stop(struct ffsnd *ffsnd) {
	return request_ask(request_begin(ffsnd, "record.stop"));
}

int ffsnd_output_test(struct ffsnd *ffsnd, int64_t client, int channel) {
	put_int(request_begin(ffsnd, "output.test"), "client",
		(struct ffsnd_optional_int){client, true});
	put_int(ffsnd, "channel", (struct ffsnd_optional_int){channel, channel != -1});
	return request_ask(ffsnd);
}

int ffsnd_output_list(struct ffsnd *ffsnd, struct ffsnd_value *devices) {
	return request_ask_list(request_begin(ffsnd, "output.list"), "devices", devices);
}

int ffsnd_midi_port_list(struct ffsnd *ffsnd, struct ffsnd_value *ports) {
	return request_ask_list(request_begin(ffsnd, "output.list"), "midi_ports", ports);
}

int ffsnd_settings_reset(struct ffsnd *ffsnd) {
	return request_ask(request_begin(ffsnd, "settings.reset"));
}

int ffsnd_settings_reset_key(struct ffsnd *ffsnd, const char *key) {
	return request_ask(put_name(request_begin(ffsnd, "settings.reset"), "key", key));
}
