#include "ffsndctl/doctor/checks.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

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

// A plain restart would wait 90 s for it to stop. Both are restarted, because a new WirePlumber 0.4
// does not link to sinks that outlived the old one. Root's PipeWire is not systemd's.
void doctor_advise_restart(struct doctor *doctor, const char *program) {
	if (geteuid() == 0) {
		doctor_advise(doctor,
			      "End pipewire and wireplumber with SIGKILL, and start them again.");
	} else {
		doctor_advise(doctor,
			      "Run 'systemctl --user kill --signal KILL %s && " RESTART_PIPEWIRE
			      "'.",
			      program);
	}
}

char *doctor_quote(const char *text) {
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
	if (*text && !text[strspn(text, plain)]) {
		return must(strdup(text));
	}
	char *word = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&word, &size));
	fputc('"', out);
	for (; *text; text++) {
		// Inside double quotes nothing keeps "!" from an interactive shell.
		if (*text == '!') {
			fputs("\"\\!\"", out);
		} else {
			fprintf(out, "%s%c", strchr("\"\\$`", *text) ? "\\" : "", *text);
		}
	}
	fputc('"', out);
	fclose(out);
	return word;
}

struct label doctor_level(double gain) {
	return gain > 0 ? label_format("%.0f dB", 20 * log10(gain)) : label_format("0");
}

const char *doctor_setting(const struct doctor *doctor, const char *key) {
	return json_text_at(json_object_get(json_object_get(doctor->status, "settings"), key),
			    "value");
}
