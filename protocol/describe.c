#include "protocol/describe.h"

static void describe_default(struct pack *pack, const struct param *param) {
	const double *initial = param->initial;
	if (param->type == PARAM_BOOLEAN) {
		pack_boolean(pack, "default", initial[0] != 0);
	} else if (param->type == PARAM_INTEGER) {
		pack_integer(pack, "default", (int64_t)initial[0]);
	} else if (param->type == PARAM_CHOICE) {
		pack_text(pack, "default", param->choices[(size_t)initial[0]]);
	} else if (param->type == PARAM_VECTOR) {
		pack_vector(pack, "default",
			    (float[]){(float)initial[0], (float)initial[1], (float)initial[2]});
	} else {
		pack_number(pack, "default", initial[0]);
	}
}

static void describe_bound(struct pack *pack, const char *key, double bound) {
	if (bound <= 0x1p53 && bound == (double)(int64_t)bound) {
		pack_integer(pack, key, (int64_t)bound);
	} else {
		pack_number(pack, key, bound);
	}
}

// NOLINTNEXTLINE(misc-no-recursion): only as deep as the table's maps, which is one level
static void describe_params(struct pack *pack, const struct param *params) {
	pack_map(pack, "params");
	for (const struct param *param = params; param->name; param++) {
		pack_map(pack, param->name);
		pack_text(pack, "type", param_type_name(param->type));
		pack_text(pack, "help", param->help);
		pack_boolean(pack, "required", param->flags & PARAM_REQUIRED);
		if (param->min < param->max) {
			describe_bound(pack, "min", param->min);
			describe_bound(pack, "max", param->max);
		}
		if (param->flags & PARAM_HAS_DEFAULT) {
			describe_default(pack, param);
		}
		if (param->choices) {
			pack_list(pack, "choices");
			for (const char *const *choice = param->choices; *choice; choice++) {
				pack_text(pack, NULL, *choice);
			}
			pack_end(pack);
		}
		if (param->takes_created_bus) {
			pack_boolean(pack, "takes_created_bus", true);
		}
		if (param->members) {
			describe_params(pack, param->members);
		}
		pack_end(pack);
	}
	pack_end(pack);
}

static void describe_fields(struct pack *pack, const char *key, const struct field *fields) {
	pack_map(pack, key);
	for (const struct field *field = fields; field->name; field++) {
		pack_map(pack, field->name);
		pack_text(pack, "type", field->type);
		pack_text(pack, "help", field->help);
		pack_end(pack);
	}
	pack_end(pack);
}

void describe_method(struct pack *pack, const struct method *method) {
	pack_map(pack, method->name);
	pack_text(pack, "help", method->help);
	pack_boolean(pack, "operator", method->flags & METHOD_OPERATOR);
	pack_boolean(pack, "batch", method->flags & METHOD_BATCH);
	describe_params(pack, method->params);
	describe_fields(pack, "results", method->results);
	pack_end(pack);
}

void describe_events(struct pack *pack, const char *key, const struct event *events) {
	pack_map(pack, key);
	for (const struct event *event = events; event->name; event++) {
		pack_map(pack, event->name);
		pack_text(pack, "help", event->help);
		describe_fields(pack, "fields", event->fields);
		pack_end(pack);
	}
	pack_end(pack);
}
