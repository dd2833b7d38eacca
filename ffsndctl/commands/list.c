#include "ffsndctl/commands/list.h"

#include "ffsndctl/commands/handlers.h"
#include "ffsndctl/doctor/doctor.h"
#include "ffsndctl/launch/launch.h"
#include "ffsndctl/scripts/handlers.h"
#include "ffsndctl/top/top.h"
#include "protocol/table.h"

// Each of the protocol's parameters once, and a subcommand's own.
#define PARAMS_MAX (KEY_COUNT + 16)

// clang-format off
static const struct command own_commands[] = {
	{"launch", "Run an unchanged OpenAL, SDL_mixer or DirectSound game on ffsnd", launch_command,
	 PARAMS(OPTION(program, PATH, "the game", .flags = PARAM_MAIN | OPTION_REST),
		OPTION(name, NAME, "the client's name; by default the program's"),
		OPTION(layout, CHOICE, "for this game alone", CHOICES("headphones")),
		OPTION(print, BOOLEAN, "print the environment instead of running the program")),
	 "It uses the daemon at the usual socket, or starts one. It passes signals on, and exits "
	 "as the program does."},

	{"play", "Play a sound or music file, and wait for its end", play_command,
	 PARAMS(OPTION(file, PATH, "a recording, a sequence, a module or chip music", SUBJECT)),
	 "A sequence, a recording over 5 minutes, or any file given an option that only music has, "
	 "plays on a music channel: a free one, unless --channel names it. Anything else plays as "
	 "a voice.", .plays_file = true},

	{"run", "Play a script", run_command,
	 PARAMS(OPTION(script, PATH, "a file of commands, or - for standard input",
		       .flags = PARAM_REQUIRED | PARAM_MAIN | OPTION_TEXT))},

	{"render", "Render a script, a sound or music into a WAV file", render_command,
	 PARAMS(OPTION(file, PATH, "a script, or any file that play takes",
		       .flags = PARAM_REQUIRED | PARAM_MAIN | OPTION_TEXT),
		OPTION(output, PATH, "the WAV file to write", REQUIRED),
		OPTION(layout, CHOICE, "the file's speakers", .choices = layout_choices, DEFAULT(1)),
		OPTION(rate, INTEGER, "the file's frames a second", RANGE(8000, 192000)),
		OPTION(voices, INTEGER, "the number of voice slots", RANGE(1, 1024)),
		OPTION(config, PATH, "a settings file; by default none is read"),
		OPTION(duration_ms, NUMBER, "make the file exactly this long", DURATION_RANGE)),
	 "It needs no running daemon, and disturbs none. A sound or music file also takes the "
	 "options of play.", .plays_file = true},

	{"trace dump", "Print a trace's commands as JSON lines", trace_dump_command,
	 PARAMS(OPTION(path, PATH, "the trace", .flags = PARAM_REQUIRED | PARAM_MAIN | OPTION_TEXT),
		OPTION(relative, BOOLEAN, "count frames from the trace's start"),
		OPTION(state, BOOLEAN, "begin with the starting state, as commands"))},

	{"trace replay", "Render a trace into a WAV file", trace_replay_command,
	 PARAMS(OPTION(path, PATH, "the trace", .flags = PARAM_REQUIRED | PARAM_MAIN | OPTION_TEXT),
		OPTION(output, PATH, "the WAV file to write", REQUIRED)),
	 "It needs no running daemon. If the file may differ from what was mixed, it says why."},

	{"doctor", "Find out why there is no sound", doctor_command,
	 PARAMS(OPTION(expect_layout, CHOICE, "any other layout is a fault",
		       CHOICES("mono", "stereo", "headphones", "2.1", "quad", "4.1", "5.1", "7.1"))),
	 "Exits with 1 if it finds a fault."},

	{"top", "Watch the voices, the music and the speakers", top_command, NO_PARAMS,
	 "The arrow and page keys scroll, and q quits."},

	{"speaker-test", "Name and sound each speaker in turn", speaker_test_command,
	 PARAMS(OPTION(speaker, CHOICE, "only this one", .choices = speaker_choices,
		       .flags = PARAM_MAIN | PARAM_RIVAL),
		OPTION(circle, BOOLEAN, "move a sound once round the listener, clockwise",
		       .flags = PARAM_RIVAL),
		OPTION(assign, BOOLEAN, "sound each of the device's channels, ask where it came "
		       "from, and save the answers", .flags = PARAM_RIVAL),
		OPTION(duration_ms, NUMBER, "for each speaker, or each quarter of the circle",
		       RANGE(50, 60000), DEFAULT(1000)),
		GAIN_PARAM)},

	{"monitor", "Print commands and events as they happen", monitor_command,
	 PARAMS(OPTION(client, NAME, "only this client's, by name or id"),
		OPTION(method, NAME, "only these methods or events: voice.play, voice, *.stop,log"),
		OPTION(topics, CHOICES, "what to listen to; by default voices, commands and log",
		       .choices = topic_choices))},

	{"call", "Call any method, with its parameters as JSON", call_command,
	 PARAMS(OPTION(method, NAME, "such as voice.play", SUBJECT),
		OPTION(params, NAME, "a JSON object, or - for standard input",
		       .flags = OPTION_SECOND | OPTION_TEXT))},
};
// clang-format on

// The methods for which calling and printing the answer is not enough.
static command_handler *handler_of(const struct method *method) {
	if (text_is(method->name, "hello")) {
		return hello_command;
	}
	return text_is(method->name, "subscribe") ? monitor_command : method_command;
}

static const struct param *with_play_params(const struct param *own, struct param *all) {
	static const char *const sources[] = {"voice.play", "music.play", "sound.load"};
	static const char *const left_out[] = {"sound", "voice",  "path", "data", "stems",
					       "group", "resume", "at",   "on",   NULL};
	size_t count = 0;
	for (; own->name; own++) {
		all[count++] = *own;
	}
	all[count++] = (struct param)OPTION(loop, BOOLEAN, "repeat until interrupted");
	for (size_t i = 0; i < COUNT_OF(sources); i++) {
		const struct param *param = method_find(sources[i], strlen(sources[i]))->params;
		for (; param->name && count < PARAMS_MAX - 1; param++) {
			if (choice_find(left_out, param->name, param->name_length) < 0 &&
			    !param_find(all, param->name, param->name_length)) {
				all[count++] = *param;
			}
		}
	}
	return all;
}

void register_commands(void) {
	static struct command commands[COUNT_OF(own_commands) + METHODS_MAX + 1];
	static struct param joined_params[COUNT_OF(own_commands)][PARAMS_MAX];
	static struct label names[METHODS_MAX];
	struct command *next = commands;
	for (size_t i = 0; i < COUNT_OF(own_commands); i++, next++) {
		*next = own_commands[i];
		if (next->plays_file) {
			next->params = with_play_params(next->params, joined_params[i]);
		}
	}
	const struct method *method = NULL;
	for (size_t i = 0; (method = method_at(i)); i++) {
		names[i] = label_of_name(method->name);
		*next++ = (struct command){names[i].text,  method->help,  handler_of(method),
					   method->params, method->notes, .method = method};
	}
	command_set_list(commands);
}
