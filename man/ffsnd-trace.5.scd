ffsnd-trace(5) "ffsnd"

# NAME

ffsnd-trace - recorded commands of the ffsnd game audio daemon

# DESCRIPTION

*ffsndctl trace start* _PATH_ makes *ffsndd*(1) record its present state, and
then every command with the frame it took effect on, until *ffsndctl trace stop*
or until the daemon ends. *ffsndctl trace dump* prints a trace, and *ffsndctl
trace replay* renders it on a private daemon. A trace holds all that games sent
as bytes, and only the paths and hashes of files. It replaces an earlier trace at
_PATH_, and no other file.

A worker writes the file, so the mixer never waits for it. If the disk is full
or falls 256 MiB behind, the trace ends there, the log says so, and
*trace.stop* fails with *io*. A trace that was cut short still opens. One of up
to 4 GiB can be read.

While a trace or *ffsndctl monitor* runs, the daemon takes about 1500 of one
client's commands in a period, and the rest wait for the next.

# REPLAY

The replay's first frame is the trace's first. It has the bytes that were mixed,
but for the last 64 frames, where the limiter had looked past the end. It says
so when that may not hold:

- The daemon was not idle at the start. Sounds that were playing are started
  again where they were, with their parameters, loop points, passes left and
  stem gains, but without their ramps, tails, FF8 volumes or a sequence's count
  of repeats. What was scheduled, pending or queued on a stream is lost.
- A file has changed or is gone.
- The release or the instruction set differs.
- The device's layout changed. The file keeps the first one.
- A music thread fell behind.
- The trace's *end* counts *overtaken* calls.
- The trace was cut short, or a call fails that had succeeded.

Sound that was routed to another device is replayed on the main one.

A call that waited for data is kept waiting for just as long, so a race between
a load and later calls has the same outcome.

# FORMAT

A trace is a stream of MessagePack maps. A reader skips the maps and keys that
it does not know. Every later release opens format 1.

The first map has *ffsnd_trace* (the format, 1), *version*, *isa*, *rate*,
*slots*, *memory_mib*, *hrtf*, *instruments* and *opl_bank*. The rest are told
apart by a key:

*method*
	A call by *client*; the next map is its parameters, as they were sent.
	*frame* is when it was accepted, and *number* counts the calls. With
	*pending* it waited for data. *voices* lists the ids of the voices that it
	started, *tracks* the ids that the daemon gave its music, and *choices* its
	other decisions that depend on timing, such as a crossfade's channel.
	*values* lists those that are larger numbers: the variant, gain and pitch that
	a play drew, and the passes that a seek had left. A play with
	_virtual_ has a last one: 0, but in the starting state its slot plus 2, or 1
	if it had none.

	Calls that change nothing are left out, and so are those that were refused
	at once. Four more are recorded: *hello* before a client's first call,
	*disconnect*, and *output.changed* and *volume.changed* with what the mixer
	was told, whatever caused it. A volume for the clients of one name has
	that name as *client*.

*start*
	The trace's first frame, and whether the daemon was *idle*. The calls
	before this map are the starting state, and have no frame. Those marked
	*under_way* are sounds that were playing.

*landed*
	The pending call of this number had its data on *frame*. *offsets_ms* has
	the position that each of its _resume_ starts began at.

*failed*
	The call of this number failed later on: on *frame*, if that is given.

*sent*
	The call of this number had to wait, and took effect on *frame*.

*file*
	The path of a file that was played, as bytes, with its *size* and its
	64-bit *fnv1a* hash in hexadecimal.

*end*
	The trace's last frame, and how many *underruns* it spans. *overtaken*, if
	present, counts races that the trace does not fully record. *routed*, if
	present, says that a bus was on another device for some of the time.

# SEE ALSO

*ffsndctl*(1), *ffsnd-protocol*(7)
