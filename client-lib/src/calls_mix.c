// The library's calls about buses, reverbs and the output.
#include "client-lib/src/request.h"

static void put_needed_bus(struct ffsnd *ffsnd, const char *key, enum ffsnd_bus bus) {
	if (!bus) {
		request_refuse(ffsnd, "%s: expected an enum ffsnd_bus, which 0 is not", key);
	}
	put_bus(ffsnd, key, bus);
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
	PUT(gain), PUT(mute);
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
	PUT(layout), PUT(device), PUT(upmix), PUT(crossover_hz);
	put_by_speaker(ffsnd, "trim_db", options->trim_db);
	put_by_speaker(ffsnd, "delay_ms", options->delay_ms);
	if (options->disabled.given) {
		put_flags(ffsnd, "disabled", options->disabled.value, speaker_choices);
	}
	return request_ask(ffsnd);
}

int ffsnd_output_list(struct ffsnd *ffsnd, struct ffsnd_value *devices) {
	return request_ask_list(request_begin(ffsnd, "output.list"), "devices", devices);
}

int ffsnd_settings_reset(struct ffsnd *ffsnd) {
	return request_ask(request_begin(ffsnd, "settings.reset"));
}
