#include "output/midi_ports.h"

#include "common/list.h"

struct object {
	struct list link;
	uint32_t id;
	char *name;

	// Of a port.
	uint32_t node_id;
	bool receives;
	char *alias;

	// Of a node.
	struct pw_proxy *proxy;
	struct spa_hook listener;
	bool is_running;
};

struct midi_ports {
	struct pw_registry *registry;
	struct spa_hook listener;
	struct list nodes, ports;
};

#define object_of(pointer) CONTAINER_OF(pointer, struct object, link)

static struct object *find(const struct list *objects, uint32_t id) {
	list_for_each(link, objects) {
		if (object_of(link)->id == id) {
			return object_of(link);
		}
	}
	return NULL;
}

static void remove_object(struct object *object) {
	if (!object) {
		return;
	}
	if (object->proxy) {
		spa_hook_remove(&object->listener);
		pw_proxy_destroy(object->proxy);
	}
	list_remove(&object->link);
	free(object->name);
	free(object->alias);
	free(object);
}

static struct object *add_object(struct list *objects, uint32_t id, const char *name) {
	struct object *object = name ? calloc(1, sizeof(*object)) : NULL;
	if (!object || !(object->name = strdup(name))) {
		free(object);
		return NULL;
	}
	object->id = id;
	list_append(objects, &object->link);
	return object;
}

static void add_port(struct midi_ports *ports, uint32_t id, const struct spa_dict *properties) {
	const char *format = spa_dict_lookup(properties, PW_KEY_FORMAT_DSP);
	if (!spa_streq(format, "8 bit raw midi") && !spa_streq(format, "32 bit raw UMP") &&
	    !spa_streq(format, "8 bit raw control")) {
		return;
	}
	struct object *port =
		add_object(&ports->ports, id, spa_dict_lookup(properties, PW_KEY_PORT_NAME));
	if (port) {
		const char *alias = spa_dict_lookup(properties, PW_KEY_PORT_ALIAS);
		port->alias = alias ? strdup(alias) : NULL;
		// An audio node may have a port of this format too, for its volume.
		port->receives =
			spa_streq(spa_dict_lookup(properties, PW_KEY_PORT_DIRECTION), "in") &&
			!spa_atob(spa_dict_lookup(properties, PW_KEY_PORT_CONTROL));
		spa_atou32(spa_dict_lookup(properties, PW_KEY_NODE_ID), &port->node_id, 10);
	}
}

static void on_global(void *data, uint32_t id, uint32_t permissions SPA_UNUSED, const char *type,
		      uint32_t version SPA_UNUSED, const struct spa_dict *properties) {
	struct midi_ports *ports = data;
	if (properties && spa_streq(type, PW_TYPE_INTERFACE_Node)) {
		add_object(&ports->nodes, id, spa_dict_lookup(properties, PW_KEY_NODE_NAME));
	} else if (properties && spa_streq(type, PW_TYPE_INTERFACE_Port)) {
		add_port(ports, id, properties);
	}
}

static void on_global_remove(void *data, uint32_t id) {
	struct midi_ports *ports = data;
	remove_object(find(&ports->nodes, id));
	remove_object(find(&ports->ports, id));
}

struct midi_ports *midi_ports_create(struct pw_core *core) {
	static const struct pw_registry_events events = {
		PW_VERSION_REGISTRY_EVENTS, .global = on_global, .global_remove = on_global_remove};
	struct midi_ports *ports = calloc(1, sizeof(*ports));
	if (!ports || !(ports->registry = pw_core_get_registry(core, PW_VERSION_REGISTRY, 0))) {
		free(ports);
		return NULL;
	}
	list_init(&ports->nodes);
	list_init(&ports->ports);
	pw_registry_add_listener(ports->registry, &ports->listener, &events, ports);
	return ports;
}

void midi_ports_destroy(struct midi_ports *ports) {
	if (!ports) {
		return;
	}
	list_for_each(link, &ports->nodes) {
		remove_object(object_of(link));
	}
	list_for_each(link, &ports->ports) {
		remove_object(object_of(link));
	}
	spa_hook_remove(&ports->listener);
	pw_proxy_destroy((struct pw_proxy *)ports->registry);
	free(ports);
}

// Gives its node, or NULL if it is no port to play on.
static const struct object *describe(const struct midi_ports *ports, const struct object *object,
				     struct midi_port *port) {
	const struct object *node = find(&ports->nodes, object->node_id);
	if (!node || !object->receives) {
		return NULL;
	}
	char name[OUTPUT_NAME_MAX + 1];
	snprintf(name, sizeof(name), "%s:%s", node->name, object->name);
	*port = (struct midi_port){.id = object->id, .node_id = node->id};
	output_name_copy(port->name, name);
	output_name_copy(port->description, object->alias ? object->alias : name);
	return node;
}

size_t midi_ports_list(const struct midi_ports *ports, struct midi_port *list, size_t capacity) {
	size_t count = 0;
	list_for_each(link, &ports->ports) {
		count += count < capacity && describe(ports, object_of(link), &list[count]);
	}
	return count;
}

bool midi_ports_find(const struct midi_ports *ports, const char *name, struct midi_port *port) {
	bool is_found = false;
	list_for_each(link, &ports->ports) {
		struct midi_port other;
		const struct object *node = describe(ports, object_of(link), &other);
		if (node && spa_streq(other.name, name)) {
			*port = other;
			return true;
		}
		if (node && !is_found &&
		    (spa_streq(other.description, name) || spa_streq(node->name, name))) {
			*port = other;
			is_found = true;
		}
	}
	return is_found;
}

uint32_t midi_ports_output_of(const struct midi_ports *ports, uint32_t node_id) {
	list_for_each(link, &ports->ports) {
		if (object_of(link)->node_id == node_id) {
			return object_of(link)->id;
		}
	}
	return SPA_ID_INVALID;
}

static void on_node_info(void *data, const struct pw_node_info *info) {
	((struct object *)data)->is_running = info->state == PW_NODE_STATE_RUNNING;
}

bool midi_ports_node_is_running(struct midi_ports *ports, uint32_t node_id) {
	static const struct pw_node_events events = {PW_VERSION_NODE_EVENTS, .info = on_node_info};
	struct object *node = find(&ports->nodes, node_id);
	if (node && !node->proxy) {
		node->proxy = pw_registry_bind(ports->registry, node_id, PW_TYPE_INTERFACE_Node,
					       PW_VERSION_NODE, 0);
		if (node->proxy) {
			pw_proxy_add_object_listener(node->proxy, &node->listener, &events, node);
		}
	}
	return node && node->is_running;
}
