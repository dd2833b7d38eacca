#include "server/state/writable.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/prefault.h"
#include "dsp/sinc.h"
#include "formats/audio/pcm.h"
#include "server/state/banks.h"
#include "server/state/pending.h"

#define PAGE_BYTES_MIN 4096
// The resampler reads behind the playhead, into buffers that the game may have removed.
#define HISTORY_FRAMES (SINC_TAPS_MAX / 2)
#define BUFFER_BYTES (2 * sizeof(struct queued_buffer)) // with the allocator's share

// What a change has put out of use.
struct change_garbage {
	struct list link;
	struct sound *sound;
	size_t count;
	void *blocks[];
};

static size_t page_bytes(const struct pages *pages) {
	return (size_t)pages->frame_size << pages->shift;
}

// How many pages the table needs to reach that frame.
static size_t pages_up_to(const struct pages *pages, uint64_t end) {
	return end ? ((end - 1) >> pages->shift) + 1 - pages->first_page : 0;
}

static void fill_silence(const struct pages *pages, uint8_t *bytes, size_t size) {
	memset(bytes, pages->format == PCM_U8 ? 128 : 0, size);
}

static void store(const struct pages *pages, uint64_t frame, struct span data) {
	while (data.size > 0) {
		struct page_run run = pages_run(pages, frame, data.size / pages->frame_size);
		size_t size = run.frames * pages->frame_size;
		memcpy(run.bytes, data.bytes, size);
		data = (struct span){data.bytes + size, data.size - size};
		frame += run.frames;
	}
}

void writable_read(const struct writable *writable, uint64_t frame, size_t count, uint8_t *bytes) {
	const struct pages *pages = &writable->pages;
	for (size_t done = 0; done < count;) {
		struct page_run run = pages_run(pages, frame + done, count - done);
		uint8_t *to = bytes + done * pages->frame_size;
		if (run.bytes) {
			memcpy(to, run.bytes, run.frames * pages->frame_size);
		} else {
			fill_silence(pages, to, run.frames * pages->frame_size);
		}
		done += run.frames;
	}
}

static void free_pages(uint8_t **table, size_t count) {
	for (size_t i = 0; i < count; i++) {
		free(table[i]);
	}
}

static void garbage_free(void *what) {
	struct change_garbage *garbage = what;
	for (size_t i = 0; i < garbage->count; i++) {
		free(garbage->blocks[i]);
	}
	free(garbage);
}

static void destroy(void *what) {
	struct writable *writable = what;
	list_for_each(link, &writable->dropped) {
		garbage_free(CONTAINER_OF(link, struct change_garbage, link));
	}
	list_for_each(link, &writable->buffers) {
		free(CONTAINER_OF(link, struct queued_buffer, link));
	}
	free_pages(writable->pages.table, writable->page_count);
	free(writable->storage);
	free(writable);
}

static void on_returned(struct command *command) {
	struct change_garbage *garbage = command->subject;
	struct sound *sound = garbage->sound;
	if (command->is_sent && command->mix.ending != MIX_FINISHED) {
		list_append(&sound->writable->dropped, &garbage->link);
	} else {
		sound_dispose(sound->engine, garbage_free, garbage,
			      garbage->count * page_bytes(&sound->writable->pages));
	}
	sound_release(sound);
}

// The call cannot be refused after this but for lack of memory. `blocks` is how many the change
// may put out of use.
static struct command *begin_change(struct call *call, struct sound *sound, size_t blocks) {
	static const struct command_hooks hooks = {on_returned};
	struct command *command = call_command(call, MIX_PAGES);
	if (!command || !call_has_room(call)) {
		return NULL;
	}
	struct change_garbage *garbage = malloc(sizeof(*garbage) + blocks * sizeof(void *));
	if (!garbage) {
		fault_no_memory(&call->fault);
		return NULL;
	}
	*garbage = (struct change_garbage){.sound = sound_hold(sound)};
	command->hooks = &hooks;
	command->subject = garbage;
	return command;
}

static void retire(struct command *command, void *block) {
	struct change_garbage *garbage = command->subject;
	if (block) {
		garbage->blocks[garbage->count++] = block;
	}
}

// Garbage is outside the budget, so that a write never fails for lack of it. Its weight holds back
// a client that makes it faster than the mixer returns it.
static bool end_change(struct command *command) {
	const struct change_garbage *garbage = command->subject;
	const struct sound *sound = garbage->sound;
	size_t bytes = garbage->count * page_bytes(&sound->writable->pages);
	command->weight += bytes / PAGE_BYTES_MIN;
	command->mix.urgent = bytes > QUICK_FREE_BYTES;
	command->mix.pages = (struct mix_pages){sound->sample, sound->writable->pages};
	return true;
}

static bool reserve(struct call *call, struct sound *sound, size_t bytes) {
	if (!banks_reserve(call->engine, bytes, &call->fault)) {
		return false;
	}
	sound->reserved += bytes;
	return true;
}

static void unreserve(struct sound *sound, size_t bytes) {
	budget_release(&sound->engine->budget, bytes);
	sound->reserved -= bytes;
}

static bool allocate(struct call *call, struct sound *sound, const struct writable *plan) {
	const struct pages *pages = &plan->pages;
	struct audio_shape shape = {plan->layout.rate, channel_map_default(plan->layout.channels),
				    pages->end - pages->first};
	if (!reserve(call, sound,
		     sample_paged_size() + sizeof(*plan) + plan->page_count * sizeof(uint8_t *) +
			     shape.frames * pages->frame_size)) {
		return false;
	}
	struct writable *writable = malloc(sizeof(*writable));
	uint8_t **table = prefault_calloc(plan->page_count + 1, sizeof(*table));
	if (!writable || !table) {
		free(writable);
		free(table);
		return fault_no_memory(&call->fault);
	}
	*writable = *plan;
	writable->pages.table = writable->storage = table;
	list_init(&writable->buffers);
	list_init(&writable->dropped);
	sound->writable = writable;
	sound->destroy_writable = destroy;
	sound->state = SOUND_READY;
	sound->sample =
		sample_create_paged(&shape, &writable->pages, plan->is_queue, call->engine->rate);
	return sound->sample || fault_no_memory(&call->fault);
}

static bool add(struct call *call, const char *name, const struct writable *plan) {
	struct sound *sound = sound_create(call->engine, name, &call->fault);
	if (!sound || !allocate(call, sound, plan) ||
	    !names_put(&call->client->names, NAME_OF_SOUND, &sound->item, &call->fault)) {
		sound_release(sound);
		return false;
	}
	return true;
}

// A write copies the table and the pages that it touches, so neither is much larger than the other.
static struct writable plan_for(struct pcm_layout layout, uint64_t frames) {
	unsigned sample_size = (unsigned)pcm_sample_size(layout.format);
	struct pages pages = {layout.format, sample_size, sample_size * layout.channels,
			      .end = frames};
	while (page_bytes(&pages) < MAX(PAGE_BYTES_MIN, (frames >> pages.shift) * sizeof(void *))) {
		pages.shift++;
	}
	return (struct writable){layout, .pages = pages, .page_count = pages_up_to(&pages, frames)};
}

bool writable_create(struct call *call, const char *name, struct pcm_layout layout,
		     uint64_t frames) {
	struct writable plan = plan_for(layout, frames);
	return add(call, name, &plan);
}

bool writable_open_queue(struct call *call, const char *name, struct pcm_layout layout,
			 uint64_t first_frame) {
	struct writable plan = plan_for(layout, 0);
	plan.is_queue = true;
	plan.pages.first = plan.pages.end = first_frame;
	plan.pages.first_page = first_frame >> plan.pages.shift;
	return add(call, name, &plan);
}

// A page that the frames from `first` to `end` are to be stored in, with the rest of the old one.
static uint8_t *copy_page(const struct writable *writable, size_t number, uint64_t first,
			  uint64_t end) {
	const struct pages *pages = &writable->pages;
	uint64_t start = (uint64_t)number << pages->shift;
	size_t frames = MIN((size_t)1 << pages->shift, pages->end - start);
	uint8_t *page = malloc(frames * pages->frame_size);
	if (page && (first > start || end < start + frames)) {
		writable_read(writable, start, frames, page);
	}
	return page;
}

bool writable_write(struct call *call, struct sound *sound, uint64_t first_frame,
		    struct span data) {
	struct writable *writable = sound->writable;
	struct pages *pages = &writable->pages;
	uint64_t end = first_frame + data.size / pages->frame_size;
	if (!sound_check_frames(data, pages->frame_size, &call->fault)) {
		return false;
	}
	if (end > pages->end) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "data: \"%s\" has %" PRIu64
				 " frames, and these would end at %" PRIu64,
				 sound->name, pages->end, end);
	}
	if (data.size == 0) {
		return true;
	}
	size_t from = first_frame >> pages->shift, to = pages_up_to(pages, end);
	struct command *command = begin_change(call, sound, to - from + 1);
	if (!command) {
		return false;
	}
	uint8_t **table = malloc(writable->page_count * sizeof(*table));
	if (!table) {
		return fault_no_memory(&call->fault);
	}
	memcpy(table, pages->table, writable->page_count * sizeof(*table));
	for (size_t number = from; number < to; number++) {
		if (!(table[number] = copy_page(writable, number, first_frame, end))) {
			free_pages(table + from, number - from);
			free(table);
			return fault_no_memory(&call->fault);
		}
	}
	for (size_t number = from; number < to; number++) {
		retire(command, pages->table[number]);
	}
	retire(command, writable->storage);
	pages->table = writable->storage = table;
	store(pages, first_frame, data);
	return end_change(command);
}

// Makes the table `count` pages long. On failure nothing changes.
static bool add_pages(struct writable *writable, struct command *command, size_t count) {
	struct pages *pages = &writable->pages;
	bool fits = (size_t)(pages->table - writable->storage) + count <= writable->capacity;
	uint8_t **table = fits ? pages->table : malloc(2 * count * sizeof(*table));
	if (!table) {
		return false;
	}
	size_t made = writable->page_count;
	while (made < count && (table[made] = malloc(page_bytes(pages)))) {
		made++;
	}
	if (made < count) {
		free_pages(table + writable->page_count, made - writable->page_count);
		free(fits ? NULL : table);
		return false;
	}
	if (!fits) {
		memcpy(table, pages->table, writable->page_count * sizeof(*table));
		retire(command, writable->storage);
		pages->table = writable->storage = table;
		writable->capacity = 2 * count;
	}
	if (writable->page_count == 0) {
		fill_silence(pages, table[0], page_bytes(pages)); // the queue may begin inside it
	}
	writable->page_count = count;
	return true;
}

bool writable_append(struct call *call, struct sound *sound, struct span data) {
	struct writable *writable = sound->writable;
	struct pages *pages = &writable->pages;
	uint64_t frames = data.size / pages->frame_size;
	size_t added = frames ? pages_up_to(pages, pages->end + frames) - writable->page_count : 0;
	size_t bytes = added * page_bytes(pages) + BUFFER_BYTES;
	struct command *command = NULL;
	if (!sound_check_frames(data, pages->frame_size, &call->fault) ||
	    !(command = begin_change(call, sound, 1)) || !reserve(call, sound, bytes)) {
		return false;
	}
	struct queued_buffer *buffer = malloc(sizeof(*buffer));
	if (!buffer || (added && !add_pages(writable, command, writable->page_count + added))) {
		free(buffer);
		unreserve(sound, bytes);
		return fault_no_memory(&call->fault);
	}
	buffer->frames = frames;
	list_append(&writable->buffers, &buffer->link);
	writable->buffer_count++;
	store(pages, pages->end, data);
	pages->end += frames;
	return end_change(command);
}

bool writable_remove(struct call *call, struct sound *sound, uint64_t buffers) {
	struct writable *writable = sound->writable;
	struct pages *pages = &writable->pages;
	if (buffers > writable->buffer_count) {
		return fault_set(&call->fault, FAULT_BAD_ARGUMENT,
				 "buffers: \"%s\" holds %" PRIu64 ", so %" PRIu64
				 " cannot be removed",
				 sound->name, writable->buffer_count, buffers);
	}
	uint64_t first = pages->first;
	struct list *kept = writable->buffers.next;
	for (uint64_t i = 0; i < buffers; i++, kept = kept->next) {
		first += CONTAINER_OF(kept, struct queued_buffer, link)->frames;
	}
	uint64_t first_page = (first - MIN(first, HISTORY_FRAMES)) >> pages->shift;
	size_t unused = first_page - MIN(first_page, pages->first_page);
	struct command *command = begin_change(call, sound, unused);
	if (!command) {
		return false;
	}
	list_for_each(link, &writable->buffers) {
		if (link == kept) {
			break;
		}
		list_remove(link);
		free(CONTAINER_OF(link, struct queued_buffer, link));
	}
	for (size_t i = 0; i < unused; i++) {
		retire(command, pages->table[i]);
	}
	writable->buffer_count -= buffers;
	writable->page_count -= unused;
	pages->table += unused;
	pages->first_page += unused;
	pages->first = first;
	unreserve(sound, unused * page_bytes(pages) + buffers * BUFFER_BYTES);
	return end_change(command);
}
