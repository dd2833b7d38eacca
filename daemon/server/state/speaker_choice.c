#include "server/state/speaker_choice.h"

#include <stdarg.h>
#include <string.h>

#include "mixer/spatial/fold.h"

#define BASS SPEAKER_BIT(SPEAKER_LFE)

enum layout speaker_choice_suggest(const struct output_device *device) {
	enum layout layout = layout_for_speakers(device->speakers);
	return layout == LAYOUT_STEREO && device->headphones ? LAYOUT_HEADPHONES : layout;
}

static enum layout choose_layout(const struct settings *settings,
				 const struct output_device *device) {
	enum layout layout = settings_unsigned(settings, SETTING_LAYOUT);
	return layout == LAYOUT_AUTO ? speaker_choice_suggest(device) : layout;
}

// Two ears' signals summed into one speaker would be comb-filtered.
bool speaker_choice_wants_hrtf(const struct settings *settings,
			       const struct output_device *device) {
	return choose_layout(settings, device) == LAYOUT_HEADPHONES &&
	       layout_for_speakers(device->speakers) != LAYOUT_MONO;
}

PRINTF_LIKE(2) static void say(struct speaker_choice *choice, const char *format, ...) {
	size_t length = strlen(choice->reason);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(choice->reason + length, sizeof(choice->reason) - length, format, arguments);
	va_end(arguments);
}

static void explain_layout(struct speaker_choice *choice, const struct settings *settings,
			   enum output_kind kind, const struct output_device *device) {
	static const char *const setters[] = {[SOURCE_CONFIG] = "ffsnd.conf",
					      [SOURCE_SAVED] = "the operator",
					      [SOURCE_FLAG] = "--layout"};
	enum layout layout = choice->setup.layout;
	if (settings_unsigned(settings, SETTING_LAYOUT) != LAYOUT_AUTO) {
		say(choice, "%s asks for %s", setters[settings_source(settings, SETTING_LAYOUT)],
		    layout_name(layout));
	} else if (kind != OUTPUT_PIPEWIRE) {
		say(choice, "the output is %s", layout_name(layout));
	} else if (!*device->name) {
		say(choice, "%s until there is a device", layout_name(layout));
	} else if (layout == LAYOUT_HEADPHONES) {
		say(choice, "the device says that it is headphones");
	} else {
		say(choice, "the device is %s", layout_name(layout));
	}
	enum layout own = layout_for_speakers(device->speakers);
	if (*device->name && (layout_speakers(layout) & ~layout_speakers(own)) &&
	    layout != LAYOUT_MONO) {
		say(choice, ", which is folded down to the device's %s", layout_name(own));
		choice->falls_short = true;
	}
}

static void explain_path(struct speaker_choice *choice, const struct settings *settings,
			 const struct hrtf_store *hrtfs) {
	if (choice->setup.hrtf) {
		say(choice, "; points go through the HRTF %s", hrtf_store_path(settings));
	} else if (choice->lacks_hrtf && hrtfs->fault.code) {
		say(choice, "; points are only panned, as the HRTF failed: %s",
		    hrtfs->fault.message);
		choice->falls_short = true;
	} else if (choice->lacks_hrtf) {
		say(choice, "; points are panned until the HRTF has loaded");
	} else if (choice->setup.layout == LAYOUT_HEADPHONES) {
		say(choice, "; the HRTF needs two channels");
	} else {
		say(choice, "; points are panned over the speakers");
	}
}

static void note_shortfall(struct speaker_choice *choice, bool applies, const char *words) {
	if (applies) {
		say(choice, "; %s", words);
		choice->falls_short = true;
	}
}

static void explain_calibration(struct speaker_choice *choice) {
	const struct speaker_setup *setup = &choice->setup;
	speaker_set working = setup->device & ~setup->disabled;
	note_shortfall(choice, !(working & ~BASS), "every speaker is disabled");
	note_shortfall(choice, setup->crossover_hz > 0 && !(working & BASS),
		       "the crossover is off for want of an LFE");
	note_shortfall(choice,
		       setup->upmix && !(layout_speakers(setup->layout) & SPEAKER_BIT(SPEAKER_RL)),
		       "upmix is off for want of rear speakers");
}

// One that is present is usually just about to take over.
static void explain_device(struct speaker_choice *choice, const struct speaker_facts *facts) {
	const char *chosen = settings_text(facts->settings, SETTING_DEVICE);
	if (facts->is_diverted) {
		say(choice,
		    "; the chosen device is %s, but another program has linked the stream to %s",
		    chosen, facts->device->name);
		choice->falls_short = true;
	} else if (strcmp(chosen, OUTPUT_DEFAULT_DEVICE) != 0 &&
		   strcmp(chosen, facts->device->name) != 0) {
		say(choice, "; the chosen device %s is %s", chosen,
		    facts->chosen_device_is_present ? "not playing yet" : "absent");
		choice->falls_short |= !facts->chosen_device_is_present;
	}
}

void speaker_choice_make(struct speaker_choice *choice, const struct speaker_facts *facts) {
	const struct settings *settings = facts->settings;
	const struct output_device *device = facts->device;
	bool wants_hrtf = speaker_choice_wants_hrtf(settings, device);
	struct speaker_setup setup = {
		.layout = choose_layout(settings, device),
		.device = device->speakers,
		.hrtf = wants_hrtf ? hrtf_store_find(facts->hrtfs, settings) : NULL,
		.upmix = settings_unsigned(settings, SETTING_UPMIX),
		.crossover_hz = (float)settings_number(settings, SETTING_CROSSOVER_HZ),
		.disabled = settings_unsigned(settings, SETTING_DISABLED),
	};
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		setup.trim_db[speaker] =
			(float)settings_number(settings, SETTING_TRIM_DB + speaker);
		setup.delay_ms[speaker] =
			(float)settings_number(settings, SETTING_DELAY_MS + speaker);
	}
	fold_match_surrounds(&setup);
	*choice = (struct speaker_choice){setup, .lacks_hrtf = wants_hrtf && !setup.hrtf};

	explain_layout(choice, settings, facts->kind, device);
	explain_path(choice, settings, facts->hrtfs);
	if (*device->name) {
		explain_calibration(choice);
	}
	if (*device->name && facts->kind == OUTPUT_PIPEWIRE) {
		explain_device(choice, facts);
	}
}
