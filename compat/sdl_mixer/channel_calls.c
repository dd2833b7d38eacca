// The calls about channels and their groups.
#include "compat/sdl_mixer/channels.h"

#define ALL (-1)

static int reserved;

// The channels that `which` names: one, all, or none if it is out of range.
#define FOR_EACH_CHANNEL(each, which) \
	for (struct channel * (each) = channel_at((which) == ALL ? 0 : (which)); (each); \
	     (each) = (which) == ALL ? channel_at((each)->index + 1) : NULL)

int Mix_AllocateChannels(int numchans) {
	if (numchans < 0) {
		HOLD_STATE;
		return channels_count();
	}
	HOLD_AUDIO;
	for (int i = numchans; i < channels_count(); i++) {
		struct channel *channel = channel_at(i);
		effects_clear(&channel->effects, i);
		channel_halt(channel);
	}
	channels_resize(numchans);
	return channels_count();
}

int Mix_ReserveChannels(int num) {
	HOLD_STATE;
	reserved = SDL_max(0, SDL_min(num, channels_count()));
	return reserved;
}

void Mix_ChannelFinished(void (*channel_finished)(int channel)) {
	HOLD_AUDIO;
	channels_set_callback(channel_finished);
}

static void set_expiry(struct channel *channel, int ms) {
	double from = channel->is_paused ? channel->paused_at : mixer_now();
	channel->expiry = ms > 0 ? from + ms / 1000.0 : 0;
}

static struct channel *find_free(void) {
	for (int i = reserved; i < channels_count(); i++) {
		if (!channel_at(i)->is_playing) {
			return channel_at(i);
		}
	}
	return NULL;
}

int Mix_FadeInChannelTimed(int channel, Mix_Chunk *chunk, int loops, int ms, int ticks) {
	if (!chunk) {
		return mixer_fail(-1, "Tried to play a NULL chunk");
	}
	HOLD_AUDIO;
	if (!mixer_is_open()) {
		return -1;
	}
	if (chunk->alen % mixer.frame_size) {
		chunk->alen -= chunk->alen % mixer.frame_size;
	}
	if (!chunk->alen || !chunk->abuf) {
		return mixer_fail(-1, "Tried to play a chunk with a bad frame");
	}
	struct channel *chosen = channel == ALL ? find_free() : channel_at(channel);
	if (!chosen) { // the real library gives a number out of range back, and plays nothing
		return mixer_fail(channel, channel == ALL ? "No free channels available"
							  : "Invalid channel number");
	}
	channel_play(chosen, chunk, loops, ms);
	set_expiry(chosen, ticks);
	return chosen->index;
}

int Mix_PlayChannelTimed(int channel, Mix_Chunk *chunk, int loops, int ticks) {
	return Mix_FadeInChannelTimed(channel, chunk, loops, 0, ticks);
}

#if IS_SDL2

int Mix_PlayChannel(int channel, Mix_Chunk *chunk, int loops) {
	return Mix_FadeInChannelTimed(channel, chunk, loops, 0, -1);
}

int Mix_FadeInChannel(int channel, Mix_Chunk *chunk, int loops, int ms) {
	return Mix_FadeInChannelTimed(channel, chunk, loops, ms, -1);
}

int Mix_MasterVolume(int volume) {
	HOLD_STATE;
	return channels_set_master_volume(volume);
}

#endif

// The real library fades by this volume: so it shows a fade, and a fade undoes a change of it.
int Mix_Volume(int channel, int volume) {
	HOLD_STATE;
	int sum = 0, count = 0;
	FOR_EACH_CHANNEL(each, channel) {
		sum += (int)((float)each->volume * fade_level(&each->fade, mixer_now()));
		count++;
		if (volume >= 0) {
			each->next_volume = SDL_min(volume, MIX_MAX_VOLUME);
		}
		if (volume >= 0 && each->fade.kind == MIX_NO_FADING) {
			each->volume = each->next_volume;
			channel_update(each);
		}
	}
	return count ? sum / count : 0;
}

int Mix_HaltChannel(int channel) {
	HOLD_AUDIO;
	FOR_EACH_CHANNEL(each, channel) {
		channel_halt(each);
	}
	return 0;
}

int Mix_ExpireChannel(int channel, int ticks) {
	HOLD_STATE;
	int count = 0;
	FOR_EACH_CHANNEL(each, channel) {
		set_expiry(each, ticks);
		count++;
	}
	return count;
}

static bool fade_out(struct channel *channel, int ms) {
	bool fades =
		channel->is_playing && channel->volume > 0 && channel->fade.kind != MIX_FADING_OUT;
	if (fades) {
		channel_fade_out(channel, ms);
	}
	return fades;
}

int Mix_FadeOutChannel(int which, int ms) {
	HOLD_STATE;
	int count = 0;
	FOR_EACH_CHANNEL(each, which) {
		count += fade_out(each, ms);
	}
	return count;
}

Mix_Fading Mix_FadingChannel(int which) {
	HOLD_STATE;
	return channel_at(which) ? channel_at(which)->fade.kind : MIX_NO_FADING;
}

void Mix_Pause(int channel) {
	HOLD_STATE;
	FOR_EACH_CHANNEL(each, channel) {
		channel_pause(each, true);
	}
}

void Mix_Resume(int channel) {
	HOLD_STATE;
	FOR_EACH_CHANNEL(each, channel) {
		channel_pause(each, false);
	}
}

int Mix_Paused(int channel) {
	HOLD_STATE;
	int count = 0;
	FOR_EACH_CHANNEL(each, SDL_max(channel, ALL)) {
		count += each->is_paused;
	}
	return count;
}

int Mix_Playing(int channel) {
	HOLD_STATE;
	int count = 0;
	FOR_EACH_CHANNEL(each, channel) {
		count += each->is_playing;
	}
	return count;
}

Mix_Chunk *Mix_GetChunk(int channel) {
	HOLD_STATE;
	return channel_at(channel) ? channel_at(channel)->chunk : NULL;
}

int Mix_GroupChannels(int from, int to, int tag) {
	HOLD_STATE;
	int count = 0;
	for (int i = SDL_max(from, 0); i <= to && channel_at(i); i++, count++) {
		channel_at(i)->tag = tag;
	}
	return count;
}

int Mix_GroupChannel(int which, int tag) {
	return Mix_GroupChannels(which, which, tag);
}

static bool is_in_group(const struct channel *channel, int tag) {
	return tag == ALL || channel->tag == tag;
}

int Mix_GroupAvailable(int tag) {
	HOLD_STATE;
	FOR_EACH_CHANNEL(each, ALL) {
		if (is_in_group(each, tag) && !each->is_playing) {
			return each->index;
		}
	}
	return -1;
}

int Mix_GroupCount(int tag) {
	HOLD_STATE;
	int count = 0;
	FOR_EACH_CHANNEL(each, ALL) {
		count += is_in_group(each, tag);
	}
	return count;
}

static int find_by_age(int tag, bool newest) {
	HOLD_STATE;
	const struct channel *best = NULL;
	FOR_EACH_CHANNEL(each, ALL) {
		if (is_in_group(each, tag) && each->is_playing &&
		    (!best || (each->serial > best->serial) == newest)) {
			best = each;
		}
	}
	return best ? best->index : -1;
}

int Mix_GroupOldest(int tag) {
	return find_by_age(tag, false);
}

int Mix_GroupNewer(int tag) {
	return find_by_age(tag, true);
}

// For these two, -1 is the group of the channels that have no tag.
int Mix_HaltGroup(int tag) {
	HOLD_AUDIO;
	FOR_EACH_CHANNEL(each, ALL) {
		if (each->tag == tag) {
			channel_halt(each);
		}
	}
	return 0;
}

int Mix_FadeOutGroup(int tag, int ms) {
	HOLD_STATE;
	int count = 0;
	FOR_EACH_CHANNEL(each, ALL) {
		count += each->tag == tag && fade_out(each, ms);
	}
	return count;
}
