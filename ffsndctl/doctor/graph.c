#include "ffsndctl/doctor/graph.h"

#include <stdlib.h>

#include "ffsndctl/support/subprocess.h"
#include "ffsndctl/support/text.h"

#define TYPE_PREFIX "PipeWire:Interface:"

json_t *graph_read(struct fault *fault) {
	char *text = subprocess_read((const char *[]){"pw-dump", "--no-colors", NULL}, fault);
	if (!text) {
		return NULL;
	}
	// pw-dump may append more arrays, for changes made while it ran.
	json_auto_t *mended = json_mended_string(text, strlen(text));
	json_t *graph = json_loads(json_string_value(mended), JSON_DISABLE_EOF_CHECK, NULL);
	free(text);
	if (!graph) {
		fault_set(fault, FAULT_CORRUPT, "pw-dump printed no valid JSON");
	}
	return graph;
}

json_t *graph_properties(const json_t *object) {
	return json_object_get(json_object_get(object, "info"), "props");
}

const char *graph_text(const json_t *object, const char *property) {
	return json_text_at(graph_properties(object), property);
}

bool graph_is(const json_t *object, const char *type) {
	const char *full = json_text_at(object, "type");
	return text_starts_with(full, TYPE_PREFIX) && text_is(full + strlen(TYPE_PREFIX), type);
}

json_t *graph_object(const json_t *graph, json_int_t id) {
	size_t index = 0;
	json_t *object = NULL;
	json_array_foreach(graph, index, object) {
		if (json_integer_at(object, "id") == id) {
			return object;
		}
	}
	return NULL;
}

json_t *graph_find(const json_t *graph, const char *property, const char *value) {
	size_t index = 0;
	json_t *object = NULL;
	json_array_foreach(graph, index, object) {
		if (*value && text_is(graph_text(object, property), value)) {
			return object;
		}
	}
	return NULL;
}

const char *graph_default(const json_t *graph, const char *key) {
	size_t index = 0, entry_index = 0;
	const json_t *object = NULL, *entry = NULL;
	json_array_foreach(graph, index, object) {
		if (!text_is(json_text_at(json_object_get(object, "props"), "metadata.name"),
			     "default")) {
			continue;
		}
		json_array_foreach(json_object_get(object, "metadata"), entry_index, entry) {
			if (text_is(json_text_at(entry, "key"), key)) {
				return json_text_at(json_object_get(entry, "value"), "name");
			}
		}
	}
	return "";
}

bool graph_is_port_of(const json_t *object, const json_t *node, const char *direction) {
	const json_t *properties = graph_properties(object);
	return node && graph_is(object, "Port") &&
	       json_integer_at(properties, "node.id") == json_integer_at(node, "id") &&
	       text_is(json_text_at(properties, "port.direction"), direction) &&
	       !json_true_at(properties, "port.control");
}

json_t *graph_sink_fed_by(const json_t *graph, const json_t *source) {
	const char *end = graph_is(source, "Port") ? "output-port-id" : "output-node-id";
	size_t index = 0;
	const json_t *link = NULL;
	json_array_foreach(graph, index, link) {
		const json_t *info = json_object_get(link, "info");
		if (!graph_is(link, "Link") ||
		    json_integer_at(info, end) != json_integer_at(source, "id")) {
			continue;
		}
		json_t *node = graph_object(graph, json_integer_at(info, "input-node-id"));
		const char *class = graph_text(node, "media.class");
		if (text_starts_with(class, "Audio/Sink") || text_is(class, "Audio/Duplex")) {
			return node;
		}
	}
	return NULL;
}
