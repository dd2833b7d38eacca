// A trace is a stream of MessagePack maps. ffsnd-trace(5) describes them.
#ifndef FFSND_TRACE_FORMAT_H
#define FFSND_TRACE_FORMAT_H

#define TRACE_FORMAT 1
// The first key of the first map. Its value is the format.
#define TRACE_MAGIC "ffsnd_trace"

// Recorded as calls are, though no client can make them.
#define TRACE_DISCONNECT "disconnect"
#define TRACE_OUTPUT "output.changed"
#define TRACE_VOLUME "volume.changed"

// A play with `virtual` makes a last choice: 0, but in the opening its slot, or -1, plus this.
#define TRACE_SLOT_BIAS 2

#endif
