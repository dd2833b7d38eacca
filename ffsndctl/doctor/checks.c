#include "ffsndctl/doctor/checks.h"

#include <stdlib.h>

#include "ffsndctl/support/text.h"

const char *const verdict_names[] = {"ok", "note", "warning", "fault", NULL};

static json_t *format_string(const char *format, va_list arguments) {
	char *text = text_vformat(format, arguments);
	json_t *string = json_mended_string(text, strlen(text));
	free(text);
	return string;
}

void doctor_find(struct doctor *doctor, const char *check, enum verdict verdict, const char *format,
		 ...) {
	va_list arguments;
	va_start(arguments, format);
	json_array_append_new(doctor->findings,
			      json_pack("{ss ss so sn}", "check", check, "verdict",
					verdict_names[verdict], "message",
					format_string(format, arguments), "advice"));
	va_end(arguments);
}

void doctor_advise(struct doctor *doctor, const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	json_object_set_new(json_array_get(doctor->findings, json_array_size(doctor->findings) - 1),
			    "advice", format_string(format, arguments));
	va_end(arguments);
}
