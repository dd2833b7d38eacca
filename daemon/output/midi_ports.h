// A live copy of what PipeWire's registry says about MIDI ports.
#ifndef FFSND_MIDI_PORTS_H
#define FFSND_MIDI_PORTS_H

#include <pipewire/pipewire.h>

#include "output/device.h"

struct midi_ports;

struct midi_ports *midi_ports_create(struct pw_core *core);
void midi_ports_destroy(struct midi_ports *ports);

// These two know only ports that receive.
size_t midi_ports_list(const struct midi_ports *ports, struct midi_port *list, size_t capacity);
// By its name; else the first with that description, or of the node with that name.
bool midi_ports_find(const struct midi_ports *ports, const char *name, struct midi_port *port);

// The id of the port that a node sends on, or SPA_ID_INVALID.
uint32_t midi_ports_output_of(const struct midi_ports *ports, uint32_t node_id);
// Follows the node's state from the first call on, which gives false.
bool midi_ports_node_is_running(struct midi_ports *ports, uint32_t node_id);

#endif
