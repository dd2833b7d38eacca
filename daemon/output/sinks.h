// A live copy of what PipeWire's registry says about sinks: their names and speakers, which are
// headphones, which is the default, and what is linked to them.
#ifndef FFSND_SINKS_H
#define FFSND_SINKS_H

#include <pipewire/pipewire.h>

#include "output/device.h"
#include "output/positions.h"

struct sinks;

// `on_new_manager` is called when a session manager appears, before it is asked anything.
struct sinks *sinks_create(struct pw_core *core, void (*on_new_manager)(void *context),
			   void *context);
void sinks_destroy(struct sinks *sinks);

size_t sinks_list(const struct sinks *sinks, struct output_device *devices, size_t capacity);
// See positions_to_name().
struct positions sinks_positions_to_name(const struct sinks *sinks, const char *name);

// These give false, and leave `device` alone, if there is no such sink.
// "default" is the default sink, or any sink while none is the default.
bool sinks_find(const struct sinks *sinks, const char *name, struct output_device *device);
bool sinks_find_fed_by(const struct sinks *sinks, uint32_t node_id, struct output_device *device);

#endif
