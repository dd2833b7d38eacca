#include "ffsndctl/support/status.h"

#include <stdlib.h>

#include "ffsndctl/support/output_words.h"
#include "ffsndctl/support/table.h"
#include "ffsndctl/support/terminal.h"

#define HEADING_WIDTH 9
#define MEBIBYTE 1048576.0

const json_t *status_client(const json_t *status, json_int_t id) {
	size_t index = 0;
	const json_t *client = NULL;
	json_array_foreach(json_object_get(status, "clients"), index, client) {
		if (json_integer_at(client, "id") == id) {
			return client;
		}
	}
	return NULL;
}

const char *status_client_name(const json_t *status, json_int_t id) {
	return json_text_at(status_client(status, id), "name");
}

struct label status_bus_changes(const json_t *bus) {
	static const char *const switches[] = {"paused", "mono", "blocked"};
	double low = json_number_at(bus, "highpass_hz"), high = json_number_at(bus, "lowpass_hz");
	struct label changes = {0};
	if (low > 0 && high > 0) {
		changes = label_format("%.0f-%.0f Hz", low, high);
	} else if (low > 0 || high > 0) {
		changes = label_format("%c%.0f Hz", low > 0 ? '>' : '<', low + high);
	}
	for (size_t i = 0; i < COUNT_OF(switches); i++) {
		if (json_true_at(bus, switches[i])) {
			changes = label_format("%s%s%s", changes.text, *changes.text ? " " : "",
					       switches[i]);
		}
	}
	return changes;
}

struct label status_number(const json_t *record, const char *key) {
	if (!json_is_integer(json_object_get(record, key))) {
		return label_format("v");
	}
	return label_format("%s%lld", json_true_at(record, "private") ? "p" : "",
			    json_integer_at(record, key));
}

struct label status_voice_counts(const json_t *status, const char *of) {
	size_t index = 0, shared = 0, private = 0, virtual = 0;
	const json_t *voice = NULL;
	json_array_foreach(json_object_get(status, "voices"), index, voice) {
		bool has_slot = json_is_integer(json_object_get(voice, "slot"));
		*(!has_slot ? &virtual : json_true_at(voice, "private") ? &private : &shared) += 1;
	}
	return label_format("%zu%s%lld%s%s", shared, of, json_integer_at(status, "slots"),
			    private ? label_format(", %zu private", private).text : "",
			    virtual ? label_format(", %zu virtual", virtual).text : "");
}

struct label status_voice_location(json_t *voice) {
	if (json_has(voice, "heard_at")) {
		const json_t *position = json_object_get(voice, "position");
		return label_format("at %.3g,%.3g,%.3g",
				    json_number_value(json_array_get(position, 0)),
				    json_number_value(json_array_get(position, 1)),
				    json_number_value(json_array_get(position, 2)));
	}
	struct label place = {0};
	const char *speaker = NULL;
	json_t *gain = NULL;
	json_object_foreach(json_object_get(voice, "speakers"), speaker, gain) {
		if (json_number_value(gain) > 0) {
			place = label_format("%s%s%s", place.text, *place.text ? "+" : "", speaker);
		}
	}
	return *place.text ? place : label_format("pan %.2f", json_number_at(voice, "pan"));
}

bool status_music_is_busy(const json_t *channel) {
	const char *state = json_text_at(channel, "state");
	return text_is(state, "playing") || text_is(state, "paused");
}

static void print_heading(const char *heading) {
	terminal_write(stdout, STYLE_BOLD, "%-*s", HEADING_WIDTH, heading);
}

static void print_output(const json_t *output) {
	const char *state = json_text_at(output, "state");
	print_heading("Output");
	terminal_write(stdout, text_is(state, "waiting") ? STYLE_RED : STYLE_GREEN, "%s", state);
	if (json_has(output, "device")) {
		terminal_write(stdout, STYLE_PLAIN, " on %s (%s)", json_text_at(output, "device"),
			       json_text_at(output, "device_layout"));
	} else if (json_has(output, "waiting_for")) {
		terminal_write(stdout, STYLE_PLAIN, " for %s", json_text_at(output, "waiting_for"));
	}
	putchar('\n');
	print_heading("Mix");
	terminal_line(stdout, "%s through %s, %lld Hz, quantum %lld, %s, %s priority",
		      json_text_at(output, "layout"), json_text_at(output, "path"),
		      json_integer_at(output, "rate"), json_integer_at(output, "quantum"),
		      json_text_at(output, "isa"),
		      json_true_at(output, "realtime") ? "real-time" : "normal");
	print_heading("");
	terminal_wrap(stdout, HEADING_WIDTH, json_text_at(output, "reason"));
	char *calibration = output_describe_calibration(output);
	if (*calibration) {
		print_heading("Speakers");
		terminal_wrap(stdout, HEADING_WIDTH, calibration);
	}
	free(calibration);
}

static void print_limiter(const json_t *stats) {
	double decibels = json_number_at(stats, "limiter_db");
	double seconds = json_number_at(stats, "limited_ms") / 1000;
	print_heading("Limiter");
	if (decibels < 0) {
		terminal_write(stdout, STYLE_YELLOW, "at work, %.1f dB", decibels);
	} else {
		fputs("at rest", stdout);
	}
	terminal_line(stdout, "%s",
		      seconds > 0 ? label_format("; has worked for %.3f s", seconds).text : "");
}

static void print_routes(const json_t *routes) {
	size_t index = 0;
	const json_t *route = NULL;
	json_array_foreach(routes, index, route) {
		char *text = output_describe_route(route);
		print_heading(index ? "" : "Routes");
		terminal_write(stdout, output_route_works(route) ? STYLE_PLAIN : STYLE_YELLOW, "%s",
			       text);
		putchar('\n');
		free(text);
	}
}

static void print_recording(const json_t *status) {
	const json_t *recording = json_object_get(status, "recording");
	if (!json_is_object(recording)) {
		return;
	}
	double rate = json_number_at(json_object_get(status, "output"), "rate");
	print_heading("Record");
	if (*json_text_at(recording, "error")) {
		terminal_write(stdout, STYLE_RED, "%s", json_text_at(recording, "error"));
		putchar('\n');
	} else {
		terminal_line(stdout, "%s to %s",
			      label_of_time(1000 * json_number_at(recording, "frames") / rate).text,
			      json_text_at(recording, "path"));
	}
}

static void print_gains(json_t *volumes) {
	const char *bus = NULL, *separator = "";
	json_t *volume = NULL;
	json_object_foreach(volumes, bus, volume) {
		bool muted = json_true_at(volume, "mute");
		double gain = json_number_at(volume, "gain");
		fputs(separator, stdout);
		terminal_write(stdout, muted || gain == 0 ? STYLE_RED : STYLE_PLAIN, "%s %.3g%s",
			       bus, gain, muted ? " (muted)" : "");
		separator = ", ";
	}
	putchar('\n');
}

static void print_volumes(const json_t *status) {
	print_heading("Volumes");
	print_gains(json_object_get(status, "volumes"));
	const char *client = NULL;
	json_t *volumes = NULL;
	json_object_foreach(json_object_get(status, "client_volumes"), client, volumes) {
		print_heading("");
		terminal_write(stdout, STYLE_PLAIN, "for %s: ", client);
		print_gains(volumes);
	}
}

static void print_clients(const json_t *clients) {
	print_heading("Clients");
	size_t index = 0;
	const json_t *client = NULL;
	json_array_foreach(clients, index, client) {
		terminal_write(stdout, STYLE_PLAIN, "%s%s (id %lld", index ? ", " : "",
			       json_text_at(client, "name"), json_integer_at(client, "id"));
		if (json_true_at(client, "private")) {
			printf(", %lld private slots", json_integer_at(client, "slots"));
		}
		if (*json_text_at(client, "layout")) {
			terminal_write(stdout, STYLE_PLAIN, ", %s", json_text_at(client, "layout"));
		}
		putchar(')');
	}
	putchar('\n');
}

static void print_music(const json_t *status) {
	size_t index = 0;
	const json_t *channel = NULL;
	json_array_foreach(json_object_get(status, "music"), index, channel) {
		print_heading(
			label_format("Music %s", status_number(channel, "channel").text).text);
		if (!status_music_is_busy(channel)) {
			terminal_line(stdout, "%s", json_text_at(channel, "state"));
			continue;
		}
		terminal_line(stdout, "%s %s at %s, gain %.3g, for %s",
			      json_text_at(channel, "state"),
			      json_has(channel, "path") ? json_text_at(channel, "path") : "data",
			      label_of_time(json_number_at(channel, "position_ms")).text,
			      json_number_at(channel, "gain"),
			      status_client_name(status, json_integer_at(channel, "client")));
	}
}

static void print_buses(const json_t *clients) {
	json_auto_t *rows = must(json_array());
	size_t client_index = 0, index = 0;
	const json_t *client = NULL, *bus = NULL;
	json_array_foreach(clients, client_index, client) {
		json_array_foreach(json_object_get(client, "buses"), index, bus) {
			json_t *row = json_pack(
				"{ss ss ss ss ss}", "client", json_text_at(client, "name"), "bus",
				json_text_at(bus, "bus"), "parent", json_text_at(bus, "parent"),
				"gain", label_format("%.3g", json_number_at(bus, "gain")).text,
				"state", status_bus_changes(bus).text);
			json_array_append_new(rows, row);
		}
	}
	if (json_array_size(rows) > 0) {
		print_heading("Buses");
		printf("%zu created or set\n", json_array_size(rows));
		table_print(rows, 2);
	}
}

static void print_reverbs(const json_t *status) {
	print_heading("Reverb");
	size_t index = 0;
	const json_t *unit = NULL;
	json_array_foreach(json_object_get(status, "reverb"), index, unit) {
		terminal_write(stdout, STYLE_PLAIN, "%s%s", index ? ", " : "",
			       json_text_at(unit, "preset"));
		if (json_true_at(unit, "private")) {
			terminal_write(stdout, STYLE_PLAIN, " for %s",
				       status_client_name(status, json_integer_at(unit, "client")));
		}
	}
	putchar('\n');
}

static void print_health(const json_t *stats) {
	static const char *const counts[] = {"xruns", "underruns", "late", "stolen", "dropped"};
	print_heading("Load");
	printf("%.1f%% of a period, %.1f MiB of sounds\n", 100 * json_number_at(stats, "load"),
	       json_number_at(stats, "sound_bytes") / MEBIBYTE);
	print_heading("Trouble");
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		json_int_t count = json_integer_at(stats, counts[i]);
		fputs(i ? ", " : "", stdout);
		terminal_write(stdout, count ? STYLE_YELLOW : STYLE_PLAIN, "%lld %s", count,
			       counts[i]);
	}
	putchar('\n');
}

static void print_voices(const json_t *status) {
	json_auto_t *rows = must(json_array());
	size_t index = 0;
	json_t *voice = NULL;
	json_array_foreach(json_object_get(status, "voices"), index, voice) {
		json_t *row = json_pack(
			"{ss sI ss ss ss ss ss ss}", "slot", status_number(voice, "slot").text,
			"voice", json_integer_at(voice, "voice"), "client",
			status_client_name(status, json_integer_at(voice, "client")), "sound",
			json_text_at(voice, "sound"), "state", json_text_at(voice, "state"), "time",
			label_of_time(json_number_at(voice, "position_ms")).text, "gain",
			label_format("%.3g", json_number_at(voice, "gain")).text, "place",
			status_voice_location(voice).text);
		json_array_append_new(rows, row);
	}
	print_heading("Voices");
	puts(status_voice_counts(status, " of ").text);
	if (json_array_size(rows) > 0) {
		table_print(rows, 2);
	}
}

void status_print(json_t *status) {
	print_output(json_object_get(status, "output"));
	print_routes(json_object_get(status, "routes"));
	print_recording(status);
	print_volumes(status);
	print_limiter(json_object_get(status, "stats"));
	print_health(json_object_get(status, "stats"));
	print_clients(json_object_get(status, "clients"));
	print_reverbs(status);
	print_music(status);
	print_buses(json_object_get(status, "clients"));
	print_voices(status);
}
