// Describes a subcommand, and finds one by the words that were typed.
#ifndef FFSNDCTL_COMMAND_H
#define FFSNDCTL_COMMAND_H

#include "ffsndctl/support/json.h"
#include "ffsndctl/support/text.h"
#include "protocol/schema.h"

// A parameter of ffsndctl's own: a name, a type, a line of help, then any more of struct param.
#define OPTION(name, kind, ...) \
	{ #name, sizeof(#name) - 1, .type = PARAM_##kind, .help = __VA_ARGS__ }

// More values for the flags of struct param.
enum option_flag {
	OPTION_SECOND = 1 << 16, // may follow the main argument, without its option
	OPTION_TEXT = 1 << 17,   // kept as it was typed, at any length
	OPTION_REST = 1 << 18,   // it and all later words are another program's command line
};

struct request;

// A fault of FAULT_BAD_ARGUMENT is a mistake in usage. One of FAULT_NONE has been reported.
typedef bool command_handler(const struct request *request, struct fault *fault);

struct command {
	const char *name; // one word or two; NULL ends a list
	const char *help;
	command_handler *run;
	const struct param *params;
	const char *notes;           // may be NULL
	bool plays_file;             // also takes the parameters of a sound, a voice and music
	const struct method *method; // NULL for ffsndctl's own
};

// Sets the subcommands that the functions below search. The list is not copied.
void command_set_list(const struct command *list);
const struct command *command_list(void);
// NULL if there is none. `verb` is NULL for a command of one word.
const struct command *command_find(const char *noun, const char *verb);
// The second word of a command whose first is `noun`, else NULL.
const char *command_verb(const struct command *command, const char *noun);
// True if there are commands of two words that begin with this one.
bool command_is_noun(const char *word);
// What the first (0) or second (1) word without an option stands for, or NULL.
const struct param *command_argument(const struct command *command, unsigned position);

// The options that every command takes.
extern const struct param common_options[];

#endif
