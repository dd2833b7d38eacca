#include "server/state/speaker_choice.h"

#include <stdarg.h>
#include <string.h>

#include "mixer/spatial/fold.h"

#define BASS SPEAKER_BIT(SPEAKER_LFE)

enum layout speaker_choice_suggest(const struct output_device *device) {
	enum layout layout = layout_for_speakers(device->speakers);
	return layout == LAYOUT_STEREO && device->headphones ? LAYOUT_HEADPHONES : layout;
}

static struct setting_value setting_of(const struct speaker_facts *facts, enum setting setting) {
	return settings_get(facts->settings, setting_key_on(facts->owner, setting));
}

static struct wiring wiring_wanted(const struct speaker_facts *facts) {
	if (!facts->tested_channel) {
		return setting_wiring(setting_of(facts, SETTING_CHANNELS).text);
	}
	struct wiring wiring = {WIRING_TEST, *facts->tested_channel + 1};
	memset(wiring.speakers, SPEAKER_NONE, wiring.count);
	wiring.speakers[*facts->tested_channel] = SPEAKER_FC;
	return wiring;
}

// A setting may have been made for a profile of the card with more channels, or with fewer.
struct output_device speaker_choice_wire(const struct speaker_facts *facts) {
	struct output_device device = *facts->device;
	struct wiring wiring = wiring_wanted(facts);
	memset(wiring.speakers + wiring.count, SPEAKER_NONE, DEVICE_CHANNELS_MAX - wiring.count);
	wiring.count = device.wiring.count;
	if (wiring_speakers(&wiring) & ~BASS) {
		output_device_wire(&device, wiring);
	}
	return device;
}

static enum layout choose_layout(const struct speaker_facts *facts,
				 const struct output_device *wired) {
	enum layout layout = (enum layout)setting_of(facts, SETTING_LAYOUT).number;
	return layout == LAYOUT_AUTO || wired->wiring.source == WIRING_TEST
		       ? speaker_choice_suggest(wired)
		       : layout;
}

// Two ears' signals summed into one speaker would be comb-filtered.
bool speaker_choice_wants_hrtf(const struct speaker_facts *facts) {
	struct output_device wired = speaker_choice_wire(facts);
	return choose_layout(facts, &wired) == LAYOUT_HEADPHONES &&
	       layout_for_speakers(wired.speakers) != LAYOUT_MONO;
}

PRINTF_LIKE(2) static void say(struct speaker_choice *choice, const char *format, ...) {
	size_t length = strlen(choice->reason);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(choice->reason + length, sizeof(choice->reason) - length, format, arguments);
	va_end(arguments);
}

static void explain_layout(struct speaker_choice *choice, const struct speaker_facts *facts) {
	static const char *const setters[] = {[SOURCE_CONFIG] = "ffsnd.conf",
					      [SOURCE_SAVED] = "the operator",
					      [SOURCE_FLAG] = "--layout"};
	enum layout layout = choice->setup.layout;
	const struct output_device *device = &choice->device;
	struct setting_key key = setting_key_on(facts->owner, SETTING_LAYOUT);
	if (settings_get(facts->settings, key).number != LAYOUT_AUTO) {
		say(choice, "%s asks for %s", setters[settings_source(facts->settings, key)],
		    layout_name(layout));
	} else if (facts->kind != OUTPUT_PIPEWIRE) {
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

static void explain_wiring(struct speaker_choice *choice, const struct speaker_facts *facts) {
	const struct wiring *wiring = &choice->device.wiring;
	struct wiring wanted = wiring_wanted(facts);
	if (wiring->source == WIRING_WAVE_ORDER) {
		say(choice, "; the device does not say which speaker is on which channel, so WAVE "
			    "order is assumed until `channels` is set");
	}
	if (wiring_speakers(&wanted) & ~choice->device.speakers ||
	    (wanted.count && wiring->source != WIRING_SETTING)) {
		say(choice, "; `channels` lists %u, and the device has only %u", wanted.count,
		    wiring->count);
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

static void calibrate(struct speaker_setup *setup, const struct speaker_facts *facts) {
	setup->upmix = setting_of(facts, SETTING_UPMIX).number != 0;
	setup->crossover_hz = (float)setting_of(facts, SETTING_CROSSOVER_HZ).number;
	setup->disabled = (speaker_set)setting_of(facts, SETTING_DISABLED).number;
	for (enum speaker speaker = 0; speaker < SPEAKER_COUNT; speaker++) {
		setup->trim_db[speaker] =
			(float)setting_of(facts, SETTING_TRIM_DB + speaker).number;
		setup->delay_ms[speaker] =
			(float)setting_of(facts, SETTING_DELAY_MS + speaker).number;
	}
	fold_match_surrounds(setup);
}

void speaker_choice_make(struct speaker_choice *choice, const struct speaker_facts *facts) {
	const struct settings *settings = facts->settings;
	const struct output_device *device = &choice->device;
	*choice = (struct speaker_choice){.device = speaker_choice_wire(facts)};
	choice->setup = (struct speaker_setup){choose_layout(facts, device), device->speakers};
	if (device->wiring.source == WIRING_TEST) {
		say(choice, "everything plays on the device's channel %u, for a test",
		    *facts->tested_channel);
		return;
	}
	calibrate(&choice->setup, facts);
	if (speaker_choice_wants_hrtf(facts)) {
		choice->setup.hrtf = hrtf_store_find(facts->hrtfs, settings);
		choice->lacks_hrtf = !choice->setup.hrtf;
	}

	explain_layout(choice, facts);
	explain_path(choice, settings, facts->hrtfs);
	if (*device->name) {
		explain_wiring(choice, facts);
		explain_calibration(choice);
	}
	if (*device->name && facts->kind == OUTPUT_PIPEWIRE) {
		explain_device(choice, facts);
	}
}
