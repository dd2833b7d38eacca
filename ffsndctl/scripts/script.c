#include "ffsndctl/scripts/script.h"

#include <libgen.h>
#include <stdlib.h>
#include <strings.h>

#include "ffsndctl/scripts/words.h"
#include "ffsndctl/support/value.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define WAIT_MS_MAX 86400000

bool script_prefix_line(const struct script *script, unsigned line, struct fault *fault) {
	if (line == 0) {
		return false;
	}
	fault->code = FAULT_IO;
	return fault_prefix(fault, "%s:%u", script->name, line);
}

// The unit may be a word of its own.
static bool read_wait(struct step *step, size_t count, char *const *words, struct fault *fault) {
	char *unit = "";
	double number = count == 1 || count == 2 ? strtod(words[0], &unit) : -1;
	bool has_number = number >= 0 && unit != words[0] && (count == 1 || !*unit);
	unit = has_number && count == 2 ? words[1] : unit;
	bool in_seconds = strcasecmp(unit, "s") == 0;
	if (!has_number || (!in_seconds && strcasecmp(unit, "ms") != 0)) {
		return fault_set(fault, FAULT_CORRUPT,
				 "wait: expected a time with its unit, as in 500ms or 0.5s");
	}
	step->kind = STEP_WAIT;
	step->wait_ms = in_seconds ? 1000 * number : number;
	return step->wait_ms <= WAIT_MS_MAX ||
	       fault_set(fault, FAULT_LIMIT, "wait: the longest is 24 hours");
}

static bool fill_step(struct step *step, const struct request *request, struct fault *fault) {
	const struct command *command = request->command;
	step->json = request_wants_json(request);
	if (json_object_size(request->common) > (size_t)json_has(request->common, "json")) {
		return fault_set(
			fault, FAULT_CORRUPT,
			"of the options of every command, a script's lines take only --json");
	}
	if (text_is(command->name, "play")) {
		step->kind = STEP_PLAY;
		step->params = json_incref(request->params);
	} else if (text_is(command->name, "call")) {
		step->method = must(strdup(json_text_at(request->params, "method")));
		step->params =
			value_read_params(step->method, json_text_at(request->params, "params"),
					  request->folder, fault);
	} else if (command->method) {
		step->method = must(strdup(command->method->name));
		step->params = json_incref(request->params);
	} else {
		return fault_set(fault, FAULT_CORRUPT, "%s cannot be used in a script",
				 command->name);
	}
	return step->params;
}

static bool read_step(struct step *step, size_t count, char *const *words, const char *folder,
		      struct fault *fault) {
	if (count > 1 && text_is(words[0], "ffsndctl")) {
		count--;
		words++;
	}
	if (strcasecmp(words[0], "wait") == 0) {
		return read_wait(step, count - 1, words + 1, fault);
	}
	if (strcasecmp(words[0], "sleep") == 0) {
		return fault_set(fault, FAULT_CORRUPT, "no command 'sleep'; did you mean 'wait'?");
	}
	struct request request;
	bool read = request_read(&request, count, words, folder, fault) &&
		    request_check(&request, fault) && fill_step(step, &request, fault);
	request_release(&request);
	return read;
}

// Word processors and web pages swap these in, and they are hard to see. A file's name may hold
// them, so they are only mentioned once a line has failed.
static void mention_lookalike(const struct words *words, struct fault *fault) {
	static const struct {
		const char *text, *advice;
	} lookalikes[] = {
		{"\u201c", "a curly quote; use \""}, {"\u2018", "a curly quote; use '"},
		{"\u2013", "a long dash; use --"},   {"\u2014", "a long dash; use --"},
		{"\u2212", "a minus sign; use -"},   {"\u00a0", "a no-break space; use a space"},
	};
	for (size_t word = 0; word < words->count; word++) {
		for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
			if (strstr(words->list[word], lookalikes[i].text)) {
				struct fault cause = *fault;
				fault_set(fault, cause.code, "%s (the line has %s)", cause.message,
					  lookalikes[i].advice);
				return;
			}
		}
	}
}

struct step *script_add_step(struct script *script, unsigned line) {
	if (script->count == script->capacity) {
		script->capacity = 2 * script->capacity + 16;
		script->steps =
			must(reallocarray(script->steps, script->capacity, sizeof(*script->steps)));
	}
	script->steps[script->count] = (struct step){STEP_CALL, line};
	return &script->steps[script->count++];
}

// A hello is no step: it says which client the script runs as.
static bool take_hello(struct script *script, struct fault *fault) {
	struct step *last = &script->steps[script->count - 1];
	if (!last->method || !text_is(last->method, "hello")) {
		return true;
	}
	if (script->count > 1 || script->hello) {
		return fault_set(fault, FAULT_CORRUPT, "hello must be a script's first command");
	}
	script->hello = last->params;
	free(last->method);
	script->count = 0;
	return true;
}

static bool read_line(struct script *script, struct words *words, const char *folder,
		      struct fault *fault) {
	// Concatenated files may have a byte-order mark at the start of any line.
	words->next += text_starts_with(words->next, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
	unsigned line = words->line;
	if (!words_read_line(words, fault)) {
		return script_prefix_line(script, line, fault);
	}
	if (words->count > 0 &&
	    !(read_step(script_add_step(script, line), words->count, words->list, folder, fault) &&
	      take_hello(script, fault))) {
		mention_lookalike(words, fault);
		return script_prefix_line(script, line, fault);
	}
	return true;
}

bool script_parse(struct script *script, const char *text, size_t size, const char *folder,
		  struct fault *fault) {
	if (memchr(text, 0, size)) {
		return fault_set(fault, FAULT_UNSUPPORTED,
				 "%s: not a script, or one saved as UTF-16; save scripts as UTF-8",
				 script->name);
	}
	char *copy = must(strndup(text, size));
	struct words words = {.next = copy, .line = 1, .storage = must(malloc(size + 1))};
	bool read = true;
	while (read && *words.next) {
		read = read_line(script, &words, folder, fault);
	}
	free(words.storage);
	free(copy);
	return read;
}

bool script_load(struct script *script, const char *path, struct fault *fault) {
	*script = (struct script){.name = text_is(path, "-") ? "standard input" : path};
	size_t size = 0;
	char *text = text_read_file(path, SCRIPT_BYTES_MAX, &size, fault);
	char *absolute = text_absolute_path(path, NULL);
	bool loaded = text && script_parse(script, text, size, dirname(absolute), fault);
	free(absolute);
	free(text);
	return loaded &&
	       (script->count > 0 ||
		fault_set(fault, FAULT_CORRUPT, "%s: empty: it has no commands", script->name));
}

void script_release(struct script *script) {
	for (size_t i = 0; i < script->count; i++) {
		free(script->steps[i].method);
		json_decref(script->steps[i].params);
	}
	free(script->steps);
	json_decref(script->hello);
}
