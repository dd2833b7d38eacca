#include "ffsndctl/support/request.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/nearest.h"
#include "ffsndctl/support/value.h"

#define misuse(fault, ...) fault_set(fault, FAULT_BAD_ARGUMENT, __VA_ARGS__)

static bool refuse_command(const char *noun, const char *word, struct fault *fault) {
	struct label typed = label_format("%s%s%s", noun ? noun : "", noun ? " " : "", word);
	struct nearest nearest = nearest_begin(typed.text, strlen(typed.text));
	struct label best = {0};
	for (const struct command *command = command_list(); command->name; command++) {
		if (noun && !command_verb(command, noun)) {
			continue;
		}
		int length = (int)strcspn(command->name, noun ? "" : " ");
		struct label name = label_format("%.*s", length, command->name);
		size_t before = nearest.best ? nearest.distance : SIZE_MAX;
		nearest_offer(&nearest, name.text);
		best = nearest.distance < before ? name : best;
	}
	return misuse(fault, "no command '%s'; did you mean '%s'?", typed.text, best.text);
}

static bool read_command_word(struct request *request, const char *word, struct fault *fault) {
	if (!request->noun && text_is(word, "help")) {
		json_object_set_new(request->common, "help", json_true());
		return true;
	}
	request->command =
		request->noun ? command_find(request->noun, word) : command_find(word, NULL);
	if (request->command) {
		return true;
	}
	if (!request->noun && command_is_noun(word)) {
		request->noun = word;
		return true;
	}
	return refuse_command(request->noun, word, fault);
}

static bool is_common(const struct param *param) {
	return param == param_find(common_options, param->name, param->name_length);
}

// Takes ownership of the value. A list grows each time that its option is given.
static bool store(struct request *request, const struct param *param, json_t *value,
		  struct fault *fault) {
	json_t *object = is_common(param) ? request->common : request->params;
	json_t *earlier = json_object_get(object, param->name);
	bool grows = param->type == PARAM_PATHS || param->type == PARAM_NAMES ||
		     param->type == PARAM_INTEGERS || param->type == PARAM_CHOICES ||
		     param->type == PARAM_SPEAKER_MAP;
	if (!earlier) {
		json_object_set_new(object, param->name, value);
		return true;
	}
	if (grows) {
		(json_is_array(value) ? json_array_extend : json_object_update)(earlier, value);
	}
	json_decref(value);
	return grows || is_common(param) ||
	       misuse(fault, "--%s is given twice", label_of_name(param->name).text);
}

static bool read_value(struct request *request, const struct param *param, const char *word,
		       struct fault *fault) {
	json_t *value = value_read(param, word, request->folder, fault);
	if (!value) {
		return fault_prefix(fault, "--%s", label_of_name(param->name).text);
	}
	return store(request, param, value, fault);
}

static const struct param *find_option(const struct request *request, const char *name) {
	const struct param *param = param_find(common_options, name, strlen(name));
	if (!param && request->command) {
		param = param_find(request->command->params, name, strlen(name));
	}
	return param && (param->flags & OPTION_REST) ? NULL : param;
}

// A prefix of an option, such as -o, is a better match than any misspelling.
static void offer_options(struct nearest *nearest, const struct param *param) {
	for (; param->name && !(nearest->best && nearest->distance == 0); param++) {
		if (param->flags & OPTION_REST) {
			continue;
		}
		nearest_offer(nearest, param->name);
		if (strncasecmp(param->name, nearest->typed, nearest->length) == 0) {
			nearest->best = param->name;
			nearest->distance = 0;
		}
	}
}

static bool refuse_option(const struct request *request, const char *word, const char *name,
			  struct fault *fault) {
	struct nearest nearest = nearest_begin(name, strlen(name));
	if (request->command) {
		offer_options(&nearest, request->command->params);
	}
	offer_options(&nearest, common_options);
	return misuse(fault, "no option '%.*s'; did you mean '--%s'?", (int)strcspn(word, "="),
		      word, label_of_name(nearest.best).text);
}

// In "voice set --paused 1" the 1 is the voice, but in "voice set 7 --paused 1" it is the boolean.
static bool is_boolean_value(const struct request *request, const char *word) {
	if (!word || value_boolean(word) < 0) {
		return false;
	}
	const struct param *argument =
		request->command ? command_argument(request->command, 0) : NULL;
	if (!argument || json_has(request->params, argument->name)) {
		return true;
	}
	struct fault ignored;
	bool is_closed = argument->type == PARAM_INTEGER ||
			 (argument->type == PARAM_CHOICE && !argument->takes_created_bus);
	json_t *as_argument = is_closed ? value_read(argument, word, NULL, &ignored) : NULL;
	json_decref(as_argument);
	return !as_argument;
}

static bool read_option(struct request *request, const char *word, const char *next,
			struct fault *fault) {
	const char *start = text_is(word, "-h") ? "help" : word + strspn(word, "-");
	const char *equals = strchr(start, '=');
	struct label name = label_format("%.*s", (int)strcspn(start, "="), start);
	for (char *letter = name.text; *letter; letter++) {
		*letter = *letter == '-' ? '_' : (char)tolower((unsigned char)*letter);
	}
	const struct param *param = find_option(request, name.text);
	if (!param && !equals && text_starts_with(name.text, "no_")) {
		const struct param *denied = find_option(request, name.text + strlen("no_"));
		if (denied && denied->type == PARAM_BOOLEAN) {
			return store(request, denied, json_false(), fault);
		}
	}
	if (!param) {
		return refuse_option(request, word, name.text, fault);
	}
	if (equals) {
		return read_value(request, param, equals + 1, fault);
	}
	if (param->type == PARAM_BOOLEAN &&
	    (is_common(param) || !is_boolean_value(request, next))) {
		return store(request, param, json_true(), fault);
	}
	request->awaited = param;
	return true;
}

static bool read_word(struct request *request, char *const *here, const char *next,
		      struct fault *fault) {
	const char *word = *here;
	const struct param *param = request->awaited;
	request->awaited = NULL;
	if (param) {
		return read_value(request, param, word, fault);
	}
	if (!request->options_ended && text_is(word, "--")) {
		request->options_ended = true;
		return true;
	}
	if (!request->options_ended && word[0] == '-' &&
	    (word[1] == '-' || isalpha((unsigned char)word[1]))) {
		return read_option(request, word, next, fault);
	}
	if (!request->command) {
		return read_command_word(request, word, fault);
	}
	param = command_argument(request->command, request->arguments++);
	if (param && (param->flags & OPTION_REST)) {
		request->rest = here;
		return true;
	}
	return param ? read_value(request, param, word, fault)
		     : misuse(fault, "'%s' is one argument too many", word);
}

static bool prefix_command(const struct request *request, struct fault *fault) {
	return request->command && fault_prefix(fault, "%s", request->command->name);
}

bool request_read(struct request *request, size_t count, char *const *words, const char *folder,
		  struct fault *fault) {
	*request = (struct request){
		.params = must(json_object()), .common = must(json_object()), .folder = folder};
	for (size_t i = 0; i < count && !request->rest; i++) {
		if (!read_word(request, &words[i], i + 1 < count ? words[i + 1] : NULL, fault)) {
			return prefix_command(request, fault);
		}
	}
	return true;
}

static bool is_chosen(const struct request *request, const struct param *param) {
	const json_t *value = json_object_get(request->params, param->name);
	return value && !json_is_false(value);
}

// Of the parameters with this flag, at most one is given, and with PARAM_ONE_OF at least one.
static bool check_exclusive(const struct request *request, unsigned flag, struct fault *fault) {
	char names[256] = "";
	unsigned chosen = 0;
	for (const struct param *param = request->command->params; param->name; param++) {
		if (param->flags & flag) {
			size_t used = strlen(names);
			snprintf(names + used, sizeof(names) - used, "%s--%s", used ? ", " : "",
				 label_of_name(param->name).text);
			chosen += is_chosen(request, param);
		}
	}
	if (chosen > 1 || (chosen == 0 && *names && flag == PARAM_ONE_OF)) {
		return misuse(fault, "give %sone of %s", chosen ? "only " : "", names);
	}
	return true;
}

static bool check_params(const struct request *request, struct fault *fault) {
	for (const struct param *param = request->command->params; param->name; param++) {
		if ((param->flags & PARAM_REQUIRED) && !json_has(request->params, param->name)) {
			return misuse(fault, "%s%s is missing: %s",
				      param->flags & PARAM_MAIN ? "the " : "--",
				      label_of_name(param->name).text, param->help);
		}
	}
	// play and render combine the options of several methods, so their exclusions do not apply.
	return request->command->plays_file || (check_exclusive(request, PARAM_ONE_OF, fault) &&
						check_exclusive(request, PARAM_RIVAL, fault));
}

bool request_check(const struct request *request, struct fault *fault) {
	if (request->awaited) {
		misuse(fault, "--%s needs a value", label_of_name(request->awaited->name).text);
		return prefix_command(request, fault);
	}
	if (!request->command) {
		return request->noun ? misuse(fault, "'%s' needs a verb after it", request->noun)
				     : misuse(fault, "a command is missing");
	}
	return check_params(request, fault) || prefix_command(request, fault);
}

void request_release(struct request *request) {
	json_decref(request->params);
	json_decref(request->common);
}

bool request_wants_json(const struct request *request) {
	return json_true_at(request->common, "json");
}

double request_number(const struct request *request, const char *name) {
	return json_has(request->params, name)
		       ? json_number_at(request->params, name)
		       : param_find(request->command->params, name, strlen(name))->initial[0];
}

char *request_socket_path(const struct request *request) {
	const char *path = json_text_at(request->common, "socket");
	path = *path ? path : getenv("FFSND_SOCKET");
	if (path && *path) {
		return must(strdup(path));
	}
	const char *folder = getenv("XDG_RUNTIME_DIR");
	return folder && *folder ? text_format("%s/ffsnd.sock", folder) : NULL;
}
