#include "output/sinks.h"

#include <pipewire/extensions/metadata.h>
#include <spa/pod/iter.h>
#include <spa/pod/parser.h>

#include "common/list.h"

#define CARD_DEVICES_MAX 64

enum object_kind {
	OBJECT_SINK,
	OBJECT_CARD,
	OBJECT_LINK,
	OBJECT_DEFAULTS,
};

struct object {
	struct list link;
	struct sinks *sinks;
	enum object_kind kind;
	uint32_t id;
	struct pw_proxy *proxy; // a link needs none
	struct spa_hook listener;
	union {
		struct {
			struct output_device device;
			struct positions to_name;
			uint32_t card_id, card_device;
		} sink;
		struct {
			bool headphones;
			bool routed_to_headphones[CARD_DEVICES_MAX];
		} card;
		struct {
			uint32_t from, to;
		} nodes;
	};
};

struct sinks {
	struct pw_registry *registry;
	struct spa_hook listener;
	struct list objects;
	char default_name[OUTPUT_NAME_MAX];
	void (*on_new_manager)(void *context);
	void *context;
};

static struct object *object_of(struct list *link) {
	return CONTAINER_OF(link, struct object, link);
}

static const struct object *find(const struct sinks *sinks, enum object_kind kind, uint32_t id) {
	list_for_each(link, &sinks->objects) {
		if (object_of(link)->kind == kind && object_of(link)->id == id) {
			return object_of(link);
		}
	}
	return NULL;
}

static uint32_t id_property(const struct spa_dict *properties, const char *key) {
	uint32_t id = SPA_ID_INVALID;
	spa_atou32(spa_dict_lookup(properties, key), &id, 10);
	return id;
}

// A form factor is "headphone" or "headset"; a port type is "headphones" or "headset".
static bool means_headphones(const char *word) {
	return spa_streq(word, "headphone") || spa_streq(word, "headphones") ||
	       spa_streq(word, "headset");
}

static void on_sink_info(void *data, const struct pw_node_info *info) {
	struct object *object = data;
	if (!(info->change_mask & PW_NODE_CHANGE_MASK_PROPS)) {
		return;
	}
	const char *name = spa_dict_lookup(info->props, PW_KEY_NODE_NAME);
	const char *description = spa_dict_lookup(info->props, PW_KEY_NODE_DESCRIPTION);
	struct output_device *device = &object->sink.device;
	output_name_copy(device->name, name ? name : "");
	output_name_copy(device->description, description ? description : device->name);
	device->headphones =
		means_headphones(spa_dict_lookup(info->props, PW_KEY_DEVICE_FORM_FACTOR));
	object->sink.card_id = id_property(info->props, PW_KEY_DEVICE_ID);
	object->sink.card_device = id_property(info->props, "card.profile.device");
}

static void on_sink_ports(void *data, int sequence SPA_UNUSED, uint32_t id SPA_UNUSED,
			  uint32_t index SPA_UNUSED, uint32_t next SPA_UNUSED,
			  const struct spa_pod *param) {
	struct object *object = data;
	uint32_t direction;
	struct spa_pod *format;
	if (spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamPortConfig, NULL,
				 SPA_PARAM_PORT_CONFIG_direction, SPA_POD_Id(&direction),
				 SPA_PARAM_PORT_CONFIG_format, SPA_POD_Pod(&format)) >= 0 &&
	    direction == SPA_DIRECTION_INPUT) {
		output_device_wire(&object->sink.device, positions_from_format(format));
		object->sink.to_name = positions_to_name(format);
	}
}

static void on_card_info(void *data, const struct pw_device_info *info) {
	struct object *object = data;
	if (info->change_mask & PW_DEVICE_CHANGE_MASK_PROPS) {
		object->card.headphones =
			means_headphones(spa_dict_lookup(info->props, PW_KEY_DEVICE_FORM_FACTOR));
	}
}

// A route's info is a count, then keys and values in turn.
static const char *route_port_type(const struct spa_pod *info) {
	const char *previous = NULL, *text;
	const struct spa_pod *item;
	SPA_POD_STRUCT_FOREACH(info, item) {
		if (spa_pod_get_string(item, &text) < 0) {
			continue;
		}
		if (spa_streq(previous, "port.type")) {
			return text;
		}
		previous = text;
	}
	return NULL;
}

// Plugging into a card's headphone jack changes the route, and leaves the sink as it was.
static void on_card_route(void *data, int sequence SPA_UNUSED, uint32_t id SPA_UNUSED,
			  uint32_t index SPA_UNUSED, uint32_t next SPA_UNUSED,
			  const struct spa_pod *param) {
	struct object *object = data;
	int32_t device;
	struct spa_pod *info = NULL;
	if (spa_pod_parse_object(param, SPA_TYPE_OBJECT_ParamRoute, NULL, SPA_PARAM_ROUTE_device,
				 SPA_POD_Int(&device), SPA_PARAM_ROUTE_info,
				 SPA_POD_OPT_PodStruct(&info)) >= 0 &&
	    device >= 0 && device < CARD_DEVICES_MAX) {
		object->card.routed_to_headphones[device] =
			info && means_headphones(route_port_type(info));
	}
}

// The value is {"name": "..."}. No key means that every key is gone.
static int on_default(void *data, uint32_t subject, const char *key, const char *type SPA_UNUSED,
		      const char *value) {
	struct sinks *sinks = ((struct object *)data)->sinks;
	if (subject != PW_ID_CORE || (key && !spa_streq(key, "default.audio.sink"))) {
		return 0;
	}
	struct pw_properties *fields = pw_properties_new_string(value ? value : "");
	const char *name = fields ? pw_properties_get(fields, "name") : NULL;
	output_name_copy(sinks->default_name, name ? name : "");
	pw_properties_free(fields);
	return 0;
}

static struct object *add_object(struct sinks *sinks, enum object_kind kind, uint32_t id) {
	struct object *object = calloc(1, sizeof(*object));
	if (object) {
		object->sinks = sinks;
		object->kind = kind;
		object->id = id;
		list_append(&sinks->objects, &object->link);
	}
	return object;
}

static void remove_object(struct object *object) {
	if (object->proxy) {
		spa_hook_remove(&object->listener);
		pw_proxy_destroy(object->proxy);
	}
	list_remove(&object->link);
	free(object);
}

static void *bind_object(struct object *object, const char *type, uint32_t version,
			 const void *events) {
	if (!object) {
		return NULL;
	}
	object->proxy = pw_registry_bind(object->sinks->registry, object->id, type, version, 0);
	if (object->proxy) {
		pw_proxy_add_object_listener(object->proxy, &object->listener, events, object);
	}
	return object->proxy;
}

static void watch_sink(struct sinks *sinks, uint32_t id) {
	static const struct pw_node_events events = {PW_VERSION_NODE_EVENTS, .info = on_sink_info,
						     .param = on_sink_ports};
	struct pw_node *node = bind_object(add_object(sinks, OBJECT_SINK, id),
					   PW_TYPE_INTERFACE_Node, PW_VERSION_NODE, &events);
	if (node) {
		pw_node_subscribe_params(node, &(uint32_t){SPA_PARAM_PortConfig}, 1);
	}
}

static void watch_card(struct sinks *sinks, uint32_t id) {
	static const struct pw_device_events events = {
		PW_VERSION_DEVICE_EVENTS, .info = on_card_info, .param = on_card_route};
	struct pw_device *card = bind_object(add_object(sinks, OBJECT_CARD, id),
					     PW_TYPE_INTERFACE_Device, PW_VERSION_DEVICE, &events);
	if (card) {
		pw_device_subscribe_params(card, &(uint32_t){SPA_PARAM_Route}, 1);
	}
}

static void watch_defaults(struct sinks *sinks, uint32_t id) {
	static const struct pw_metadata_events events = {PW_VERSION_METADATA_EVENTS,
							 .property = on_default};
	sinks->on_new_manager(sinks->context); // each makes this object anew
	bind_object(add_object(sinks, OBJECT_DEFAULTS, id), PW_TYPE_INTERFACE_Metadata,
		    PW_VERSION_METADATA, &events);
}

static void note_link(struct sinks *sinks, uint32_t id, const struct spa_dict *properties) {
	struct object *object = add_object(sinks, OBJECT_LINK, id);
	if (object) {
		object->nodes.from = id_property(properties, PW_KEY_LINK_OUTPUT_NODE);
		object->nodes.to = id_property(properties, PW_KEY_LINK_INPUT_NODE);
	}
}

static void on_global(void *data, uint32_t id, uint32_t permissions SPA_UNUSED, const char *type,
		      uint32_t version SPA_UNUSED, const struct spa_dict *properties) {
	if (!properties) {
		return;
	}
	const char *class = spa_dict_lookup(properties, PW_KEY_MEDIA_CLASS);
	if (spa_streq(type, PW_TYPE_INTERFACE_Node) &&
	    (spa_streq(class, "Audio/Sink") || spa_streq(class, "Audio/Duplex"))) {
		watch_sink(data, id);
	} else if (spa_streq(type, PW_TYPE_INTERFACE_Device) && spa_streq(class, "Audio/Device")) {
		watch_card(data, id);
	} else if (spa_streq(type, PW_TYPE_INTERFACE_Metadata) &&
		   spa_streq(spa_dict_lookup(properties, PW_KEY_METADATA_NAME), "default")) {
		watch_defaults(data, id);
	} else if (spa_streq(type, PW_TYPE_INTERFACE_Link)) {
		note_link(data, id, properties);
	}
}

static void on_global_remove(void *data, uint32_t id) {
	struct sinks *sinks = data;
	list_for_each(link, &sinks->objects) {
		if (object_of(link)->id == id) {
			remove_object(object_of(link));
		}
	}
}

struct sinks *sinks_create(struct pw_core *core, void (*on_new_manager)(void *context),
			   void *context) {
	static const struct pw_registry_events events = {
		PW_VERSION_REGISTRY_EVENTS, .global = on_global, .global_remove = on_global_remove};
	struct sinks *sinks = calloc(1, sizeof(*sinks));
	if (!sinks) {
		return NULL;
	}
	sinks->registry = pw_core_get_registry(core, PW_VERSION_REGISTRY, 0);
	if (!sinks->registry) {
		free(sinks);
		return NULL;
	}
	sinks->on_new_manager = on_new_manager;
	sinks->context = context;
	list_init(&sinks->objects);
	pw_registry_add_listener(sinks->registry, &sinks->listener, &events, sinks);
	return sinks;
}

void sinks_destroy(struct sinks *sinks) {
	if (!sinks) {
		return;
	}
	list_for_each(link, &sinks->objects) {
		remove_object(object_of(link));
	}
	spa_hook_remove(&sinks->listener);
	pw_proxy_destroy((struct pw_proxy *)sinks->registry);
	free(sinks);
}

// A sink has no speakers until the session manager has set its ports up.
static bool is_usable_sink(const struct object *object) {
	return object && object->kind == OBJECT_SINK && object->sink.device.speakers;
}

static struct output_device describe(const struct object *sink) {
	struct output_device device = sink->sink.device;
	device.is_default = spa_streq(device.name, sink->sinks->default_name);
	const struct object *card = find(sink->sinks, OBJECT_CARD, sink->sink.card_id);
	if (card) {
		uint32_t index = sink->sink.card_device;
		device.headphones |=
			card->card.headphones ||
			(index < CARD_DEVICES_MAX && card->card.routed_to_headphones[index]);
	}
	return device;
}

size_t sinks_list(const struct sinks *sinks, struct output_device *devices, size_t capacity) {
	size_t count = 0;
	list_for_each(link, &sinks->objects) {
		if (is_usable_sink(object_of(link)) && count < capacity) {
			devices[count++] = describe(object_of(link));
		}
	}
	return count;
}

bool sinks_find(const struct sinks *sinks, const char *name, struct output_device *device) {
	bool wants_default = spa_streq(name, OUTPUT_DEFAULT_DEVICE);
	list_for_each(link, &sinks->objects) {
		const struct object *sink = object_of(link);
		if (is_usable_sink(sink) &&
		    spa_streq(sink->sink.device.name, wants_default ? sinks->default_name : name)) {
			*device = describe(sink);
			return true;
		}
	}
	return wants_default && sinks_list(sinks, device, 1);
}

struct positions sinks_positions_to_name(const struct sinks *sinks, const char *name) {
	list_for_each(link, &sinks->objects) {
		const struct object *sink = object_of(link);
		if (is_usable_sink(sink) && spa_streq(sink->sink.device.name, name)) {
			return sink->sink.to_name;
		}
	}
	return (struct positions){0};
}

bool sinks_find_fed_by(const struct sinks *sinks, uint32_t node_id, struct output_device *device) {
	list_for_each(link, &sinks->objects) {
		const struct object *object = object_of(link);
		if (object->kind != OBJECT_LINK || object->nodes.from != node_id) {
			continue;
		}
		const struct object *sink = find(sinks, OBJECT_SINK, object->nodes.to);
		if (is_usable_sink(sink)) {
			*device = describe(sink);
			return true;
		}
	}
	return false;
}
