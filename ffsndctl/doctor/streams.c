// The doctor's checks of the way from each of the daemon's streams to a card: links and volumes.
#include <math.h>
#include <stdlib.h>

#include "common/sink_name.h"
#include "ffsndctl/doctor/checks.h"
#include "ffsndctl/doctor/graph.h"

#define STREAM_CLASS "Stream/Output/Audio"
// Virtual sinks in a row. They can be linked in a circle.
#define HOPS_MAX 8

static bool is_daemons_stream(const struct doctor *doctor, const json_t *node) {
	if (!doctor->status || !text_is(graph_text(node, "media.class"), STREAM_CLASS)) {
		return false;
	}
	const json_t *client =
		graph_object(doctor->graph, json_integer_at(graph_properties(node), "client.id"));
	return json_integer_at(graph_properties(client), "application.process.id") ==
	       json_integer_at(doctor->status, "pid");
}

// The stream through which a virtual sink, such as an equaliser, plays on; or NULL.
static const json_t *onward_stream(const json_t *graph, const json_t *sink) {
	const char *group = graph_text(sink, "node.link-group");
	size_t index = 0;
	const json_t *node = NULL;
	json_array_foreach(graph, index, node) {
		if (*group && text_is(graph_text(node, "node.link-group"), group) &&
		    text_is(graph_text(node, "media.class"), STREAM_CLASS)) {
			return node;
		}
	}
	return NULL;
}

// Where the stream plays, or else where it should. NULL if that is not known.
static const json_t *sink_of(const struct doctor *doctor, const json_t *stream) {
	const json_t *sink = graph_sink_fed_by(doctor->graph, stream);
	const char *target = graph_text(stream, "target.object");
	if (!*target && is_daemons_stream(doctor, stream)) {
		target = json_text_at(doctor->output, "device");
	}
	return sink ? sink : graph_find(doctor->graph, "node.name", target);
}

static const json_t *input_for(const json_t *graph, const json_t *sink, const char *channel) {
	size_t index = 0;
	const json_t *port = NULL;
	json_array_foreach(graph, index, port) {
		if (graph_is_port_of(port, sink, "in") &&
		    text_is(graph_text(port, "audio.channel"), channel)) {
			return port;
		}
	}
	return NULL;
}

// The links that the stream lacks, as the pw-link command for each channel.
static json_t *missing_links(const json_t *graph, const json_t *stream, const json_t *sink) {
	json_t *commands = must(json_object());
	size_t index = 0;
	const json_t *port = NULL;
	json_array_foreach(graph, index, port) {
		if (!graph_is_port_of(port, stream, "out") || graph_sink_fed_by(graph, port)) {
			continue;
		}
		const char *channel = graph_text(port, "audio.channel");
		const json_t *input = input_for(graph, sink, channel);
		if (input) {
			json_object_set_new(commands, channel,
					    json_sprintf("pw-link %lld %lld",
							 json_integer_at(port, "id"),
							 json_integer_at(input, "id")));
		}
	}
	return commands;
}

bool doctor_streams_are_linked(const struct doctor *doctor) {
	bool has_stream = false;
	size_t index = 0;
	const json_t *node = NULL;
	json_array_foreach(doctor->graph, index, node) {
		if (is_daemons_stream(doctor, node)) {
			const json_t *sink = graph_sink_fed_by(doctor->graph, node);
			json_auto_t *missing = missing_links(doctor->graph, node, sink);
			if (!sink || json_object_size(missing) > 0) {
				return false;
			}
			has_stream = true;
		}
	}
	return has_stream;
}

static void check_links(struct doctor *doctor, const json_t *stream, const char *what,
			const json_t *sink) {
	json_auto_t *missing = missing_links(doctor->graph, stream, sink);
	char *channels = NULL, *commands = NULL;
	const char *channel = NULL, *target = graph_text(stream, "target.object");
	const json_t *command = NULL;
	json_object_foreach(missing, channel, command) {
		text_append(&channels, " ", channel);
		text_append(&commands, " && ", json_string_value(command));
	}
	if (sink && is_daemons_stream(doctor, stream) && *target &&
	    !text_is(target, graph_text(sink, "node.name"))) {
		doctor_find(doctor, "links", VERDICT_FAULT, "%s is linked to %s instead of %s",
			    what, graph_text(sink, "node.name"), target);
		doctor_advise(doctor, "Close the patchbay that did it, and run 'systemctl --user "
				      "restart ffsnd'.");
	} else if (channels) {
		doctor_find(doctor, "links", VERDICT_FAULT, "%s is not linked to %s on %s", what,
			    graph_text(sink, "node.name"), channels);
		doctor_advise(doctor, "Run '%s'.", commands);
	} else if (!graph_sink_fed_by(doctor->graph, stream)) {
		doctor_find(doctor, "links", VERDICT_FAULT,
			    "the session manager has not linked %s to a sink", what);
		doctor_advise_restart(doctor, "wireplumber");
	} else {
		doctor_find(doctor, "links", VERDICT_OK, "%s is linked to %s", what,
			    graph_text(sink, "node.name"));
	}
	free(channels);
	free(commands);
}

// True if one of the channel volumes under this key is too low to be heard.
static bool find_low_channels(struct doctor *doctor, const json_t *controls, const char *key,
			      const char *what) {
	char *channels = NULL;
	double highest = 0;
	size_t index = 0;
	const json_t *volume = NULL;
	json_array_foreach(json_object_get(controls, key), index, volume) {
		const char *channel = json_string_value(
			json_array_get(json_object_get(controls, "channelMap"), index));
		if (json_number_value(volume) < INAUDIBLE_GAIN) {
			text_append(&channels, " ", channel ? channel : "?");
			highest = fmax(highest, json_number_value(volume));
		}
	}
	if (!channels) {
		return false;
	}
	doctor_find(doctor, "sink", VERDICT_FAULT, "%s has %s %s in PipeWire on %s", what,
		    text_is(key, "softVolumes") ? key : "volume", doctor_level(highest).text,
		    channels);
	free(channels);
	return true;
}

// A node has three sets of controls, and wpctl and desktop mixers show only the first. On a card
// the soft ones follow it, so they are reported only where it is in order.
static bool check_controls(struct doctor *doctor, const json_t *node, const char *what) {
	const json_t *params = json_object_get(json_object_get(node, "info"), "params");
	const json_t *controls = NULL;
	size_t index = 0, before = json_array_size(doctor->findings);
	json_array_foreach(json_object_get(params, "Props"), index, controls) {
		if (json_has(controls, "channelVolumes")) {
			break;
		}
	}
	json_int_t id = json_integer_at(node, "id");
	if (json_true_at(controls, "mute")) {
		doctor_find(doctor, "sink", VERDICT_FAULT, "%s is muted in PipeWire", what);
		doctor_advise(doctor, "Run 'wpctl set-mute %lld 0'.", id);
	} else if (json_true_at(controls, "softMute")) {
		doctor_find(doctor, "sink", VERDICT_FAULT, "%s has softMute set in PipeWire", what);
		doctor_advise(doctor, "Run 'pw-cli set-param %lld Props \"{softMute: false}\"'.",
			      id);
	}
	if (find_low_channels(doctor, controls, "channelVolumes", what)) {
		doctor_advise(doctor, "Run 'wpctl set-volume %lld 50%%'.", id);
	} else if (find_low_channels(doctor, controls, "softVolumes", what)) {
		char *shown = must(json_dumps(json_object_get(controls, "channelVolumes"),
					      JSON_ENCODE_ANY | JSON_REAL_PRECISION(4)));
		doctor_advise(doctor, "Run 'pw-cli set-param %lld Props \"{softVolumes: %s}\"'.",
			      id, shown);
		free(shown);
	}
	double overall = json_number_at(controls, "volume");
	if (json_has(controls, "volume") && overall < INAUDIBLE_GAIN) {
		doctor_find(doctor, "sink", VERDICT_FAULT, "%s has overall volume %s in PipeWire",
			    what, doctor_level(overall).text);
		doctor_advise(doctor, "Run 'pw-cli set-param %lld Props \"{volume: 1.0}\"'.", id);
	}
	return json_array_size(doctor->findings) == before;
}

static void check_sink(struct doctor *doctor, const json_t *sink) {
	const char *name = graph_text(sink, "node.name");
	if (!sink || text_is(name, SINK_NAME_DUMMY)) {
		doctor->lacks_sink = true;
		doctor_find(doctor, "sink", VERDICT_FAULT, "PipeWire has no sink to play on");
		doctor_advise(doctor, "Plug the device in and switch it on; 'wpctl status' lists "
				      "what PipeWire sees.");
	} else if (check_controls(doctor, sink, name)) {
		doctor_find(doctor, "sink", VERDICT_OK, "%s", name);
	}
}

static void follow_stream(struct doctor *doctor, const json_t *stream) {
	for (int hop = 0; stream && hop < HOPS_MAX; hop++) {
		const json_t *sink = sink_of(doctor, stream);
		char *what = text_format("%s's stream", graph_text(stream, "node.name"));
		check_controls(doctor, stream, what);
		check_links(doctor, stream, what, sink);
		free(what);
		if (sink) {
			check_sink(doctor, sink);
		}
		stream = onward_stream(doctor->graph, sink);
	}
}

void doctor_check_streams(struct doctor *doctor) {
	const char *name = json_has(doctor->output, "device")
				   ? json_text_at(doctor->output, "device")
				   : graph_default(doctor->graph, "default.audio.sink");
	const json_t *sink = graph_find(doctor->graph, "node.name", name), *node = NULL;
	bool has_stream = false;
	size_t index = 0;
	json_array_foreach(doctor->graph, index, node) {
		if (sink && is_daemons_stream(doctor, node)) {
			follow_stream(doctor, node);
			has_stream = true;
		}
	}
	if (!has_stream) {
		check_sink(doctor, sink);
		follow_stream(doctor, onward_stream(doctor->graph, sink));
	}
}
