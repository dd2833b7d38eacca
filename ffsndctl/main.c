// ffsndctl: parses the command line, runs the subcommand, and reports its error.
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "ffsndctl/commands/complete.h"
#include "ffsndctl/commands/help.h"
#include "ffsndctl/commands/list.h"
#include "ffsndctl/support/terminal.h"

#define EXIT_USAGE 2

static bool execute(const struct request *request, struct fault *fault) {
	if (json_true_at(request->common, "version")) {
		puts("ffsndctl " FFSND_VERSION);
		return true;
	}
	if (json_true_at(request->common, "help")) {
		help_print(stdout, request);
		return true;
	}
	return request_check(request, fault) && request->command->run(request, fault);
}

static int report(const struct request *request, const struct fault *fault) {
	fflush(stdout);
	if (fault->code != FAULT_NONE) {
		terminal_write(stderr, STYLE_RED, "ffsndctl:");
		terminal_line(stderr, " %s", fault->message);
	}
	if (fault->code != FAULT_BAD_ARGUMENT) {
		return EXIT_FAILURE;
	}
	const char *subject = request->command ? request->command->name : request->noun;
	terminal_line(stderr, "See 'ffsndctl %s%s--help'.", subject ? subject : "",
		      subject ? " " : "");
	return EXIT_USAGE;
}

int main(int argc, char **argv) {
	// The protocol's text is UTF-8, whatever locale a login over ssh has.
	setlocale(LC_CTYPE, "C.UTF-8");
	register_commands();
	if (argc > 1 && text_is(argv[1], "__complete")) {
		complete_print((size_t)argc - 2, argv + 2);
		return EXIT_SUCCESS;
	}
	if (argc < 2) {
		help_print(stderr, &(struct request){0});
		return EXIT_USAGE;
	}

	struct request request;
	struct fault fault = {0};
	bool done = request_read(&request, (size_t)argc - 1, argv + 1, NULL, &fault) &&
		    execute(&request, &fault);
	if (done && (fflush(stdout) != 0 || ferror(stdout))) {
		done = fault_from_errno(&fault, errno, "standard output");
	}
	int status = done ? EXIT_SUCCESS : report(&request, &fault);
	request_release(&request);
	return status;
}
