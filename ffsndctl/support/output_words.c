#include "ffsndctl/support/output_words.h"

#include <stdlib.h>

#include "ffsndctl/support/text.h"

// Frees both.
static char *join(char *text, const char *separator, char *part) {
	char *joined = text_format("%s%s%s", text, *text && *part ? separator : "", part);
	free(text);
	free(part);
	return joined;
}

static char *nothing(void) {
	return must(strdup(""));
}

static char *describe_by_speaker(json_t *values, const char *noun, const char *unit) {
	char *text = nothing();
	const char *speaker = NULL;
	json_t *value = NULL;
	json_object_foreach(values, speaker, value) {
		text = join(text, ",",
			    text_format("%s %s %.3g %s", *text ? "" : noun, speaker,
					json_number_value(value), unit));
	}
	return text;
}

static char *list_speakers(const json_t *speakers) {
	char *text = nothing();
	size_t index = 0;
	const json_t *speaker = NULL;
	json_array_foreach(speakers, index, speaker) {
		text = join(text, ", ", text_format("%s", json_string_value(speaker)));
	}
	return text;
}

char *output_describe_calibration(const json_t *record) {
	double crossover_hz = json_number_at(record, "crossover_hz");
	char *text = describe_by_speaker(json_object_get(record, "trim_db"), "trim", "dB");
	text = join(text, "; ",
		    describe_by_speaker(json_object_get(record, "delay_ms"), "delay", "ms"));
	if (crossover_hz > 0) {
		text = join(text, "; ", text_format("crossover %.3g Hz", crossover_hz));
	}
	char *disabled = list_speakers(json_object_get(record, "disabled"));
	text = join(text, "; ",
		    *disabled ? join(disabled, " ", text_format("disabled")) : disabled);
	if (text_is(json_text_at(record, "channels_source"), "setting")) {
		text = join(text, "; ",
			    join(text_format("channels"), " ",
				 list_speakers(json_object_get(record, "channels"))));
	}
	return text;
}

static char *add_mutes(char *text, json_t *volumes, const char *client) {
	const char *bus = NULL;
	json_t *volume = NULL;
	json_object_foreach(volumes, bus, volume) {
		if (json_true_at(volume, "mute") || json_number_at(volume, "gain") == 0) {
			text = join(text, ", ",
				    text_format("%s%s%s", bus, *client ? " of " : "", client));
		}
	}
	return text;
}

char *output_describe_mutes(const json_t *status) {
	char *text = add_mutes(nothing(), json_object_get(status, "volumes"), "");
	const char *client = NULL;
	json_t *volumes = NULL;
	json_object_foreach(json_object_get(status, "client_volumes"), client, volumes) {
		text = add_mutes(text, volumes, client);
	}
	return text;
}

bool output_route_works(const json_t *route) {
	const char *state = json_text_at(route, "state");
	return text_is(state, "playing") || text_is(state, "main");
}

static char *describe_playing(const json_t *route) {
	double limiter_db = json_number_at(route, "limiter_db");
	json_int_t dropouts = json_integer_at(route, "dropouts");
	char *text = text_format("%s", json_text_at(route, "layout"));
	if (limiter_db < 0) {
		text = join(text, "; ", text_format("limiter %.1f dB", limiter_db));
	}
	if (dropouts) {
		text = join(text, "; ",
			    text_format("%lld dropout%s", dropouts, dropouts == 1 ? "" : "s"));
	}
	return join(text, "; ", output_describe_calibration(route));
}

char *output_describe_route(const json_t *route) {
	const char *kind = *json_text_at(route, "bus") ? "bus" : "client";
	const char *state = json_text_at(route, "state");
	char *playing = describe_playing(route);
	const char *detail = text_is(state, "playing")    ? playing
			     : text_is(state, "main")     ? "the main device"
			     : text_is(state, "diverted") ? "linked to another sink"
			     : text_is(state, "absent")   ? "absent, so on the main device"
							  : "not running, so on the main device";
	char *text = text_format("%s %s on %s (%s)", kind, json_text_at(route, kind),
				 json_text_at(route, "device"), detail);
	free(playing);
	return text;
}
