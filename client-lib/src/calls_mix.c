// The calls about buses, reverbs and the output.
#include "client-lib/src/names.h"
#include "client-lib/src/params.h"

static void put_bus(struct params *params, const char *key, enum ffsnd_bus bus) {
	if (!bus) {
		params_refuse(params, "%s: expected an enum ffsnd_bus, which 0 is not", key);
	}
	put_choice(params, key, bus, bus_names);
}

int ffsnd_bus_set(struct ffsnd *ffsnd, enum ffsnd_bus bus,
		  const struct ffsnd_bus_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "bus.set");
	options = OPTIONS(&params, options);
	put_bus(&params, "bus", bus);
	put_nonzero_int(&params, "at", options->at);
	put_nonzero_double(&params, "ramp_ms", options->ramp_ms);
	put_float(&params, "gain", options->gain);
	put_bool(&params, "paused", options->paused);
	put_bool(&params, "mono", options->mono);
	put_bool(&params, "blocked", options->blocked);
	return params_send(&params, METHOD_BUS_SET);
}

int ffsnd_bus_duck(struct ffsnd *ffsnd, enum ffsnd_bus bus, enum ffsnd_bus under,
		   const struct ffsnd_duck_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "bus.duck");
	options = OPTIONS(&params, options);
	put_bus(&params, "bus", bus);
	put_bus(&params, "under", under);
	put_float(&params, "gain", options->gain);
	put_float(&params, "attack_ms", options->attack_ms);
	put_float(&params, "release_ms", options->release_ms);
	return params_send(&params, METHOD_BUS_DUCK);
}

int ffsnd_reverb_set(struct ffsnd *ffsnd, const char *preset,
		     const struct ffsnd_reverb_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "reverb.set");
	options = OPTIONS(&params, options);
	put_text(&params, "preset", preset);
	put_nonzero_int(&params, "at", options->at);
	put_nonzero_int(&params, "unit", options->unit);
	put_float(&params, "gain", options->gain);
	put_if_true(&params, "clear", options->clear);
	put_int(&params, "delay", options->delay);
	put_int(&params, "feedback", options->feedback);
	put_float(&params, "decay_ms", options->decay_ms);
	return params_send(&params, METHOD_REVERB_SET);
}

int ffsnd_volume_set(struct ffsnd *ffsnd, enum ffsnd_bus bus,
		     const struct ffsnd_volume_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "volume.set");
	options = OPTIONS(&params, options);
	put_bus(&params, "bus", bus);
	put_float(&params, "gain", options->gain);
	put_bool(&params, "mute", options->mute);
	return params_ask(&params);
}

static void put_by_speaker(struct params *params, const char *key,
			   const struct ffsnd_optional_float *values) {
	struct container map = {0};
	for (int i = 0; i < FFSND_SPEAKERS; i++) {
		if (values[i].given) {
			map = map.buffer ? map : map_begin(put(params, key));
			pack_float(map_add(&map, speaker_names[i]), values[i].value);
		}
	}
}

int ffsnd_output_set(struct ffsnd *ffsnd, const struct ffsnd_output_options *options) {
	struct params params;
	params_begin(&params, ffsnd, "output.set");
	options = OPTIONS(&params, options);
	put_text(&params, "layout", options->layout);
	put_text(&params, "device", options->device);
	put_bool(&params, "upmix", options->upmix);
	put_float(&params, "crossover_hz", options->crossover_hz);
	put_by_speaker(&params, "trim_db", options->trim_db);
	put_by_speaker(&params, "delay_ms", options->delay_ms);
	if (options->disabled.given) {
		put_flags(&params, "disabled", options->disabled.value, speaker_names);
	}
	return params_ask(&params);
}

int ffsnd_output_list(struct ffsnd *ffsnd, struct ffsnd_value *devices) {
	struct params params;
	params_begin(&params, ffsnd, "output.list");
	return params_ask_list(&params, "devices", devices);
}

int ffsnd_settings_reset(struct ffsnd *ffsnd) {
	return ffsnd_call(ffsnd, "settings.reset", NULL, 0, NULL);
}
