libffsnd(3)

# NAME

libffsnd - play a game's sound through ffsndd

# SYNOPSIS

```
#include <ffsnd.h>

struct ffsnd *audio = ffsnd_connect("my game", NULL);
ffsnd_sound_load(audio, "laser", "laser.wav", NULL, NULL);
ffsnd_voice_play(audio, "laser", NULL);
ffsnd_drain(audio, FFSND_FOREVER);
ffsnd_disconnect(audio);
```

Build with *cc game.c $(pkg-config --cflags --libs ffsnd)*.

# DESCRIPTION

*ffsnd_NOUN_VERB*() is the method _NOUN.VERB_ of *ffsnd-protocol*(7), which has every unit, range
and default. *ffsnd.h*, which compiles as C99 and as C++, has the exact declarations. The library
makes paths absolute and chooses voice ids itself.

It needs only the C library. It has no threads, signal handlers or globals, and prints nothing. Use
a handle from one thread at a time, and after *fork*(2) in only one of the two processes. A child
that merely holds the socket does not keep a dead game sounding; see *ffsnd-protocol*(7).

## The game loop

Call *ffsnd_update*() once a frame. It sends commands, reconnects, and calls the event handler,
which no other call does. The handler may make any call but *ffsnd_update*() and
*ffsnd_disconnect*(). The daemon's last events reach the handler before *ffsnd_update*() returns
*FFSND_ERROR_OFFLINE*.

```
static void on_event(void *user, const struct ffsnd_event *event) {
	if (event->type == FFSND_EVENT_ERROR) {
		fprintf(stderr, "%s\\n", event->text);
	}
}

ffsnd_set_event_handler(audio, on_event, NULL);
```

A program with an event loop of its own polls *ffsnd_fd*() for reading instead, calls
*ffsnd_update*() when it is ready, and *ffsnd_flush*() before it sleeps. The descriptor is the same
for the handle's life.

Every voice id that a play returns gets exactly one *FFSND_EVENT_VOICE_ENDED*, even if the play
fails or there is no daemon. Past 4 MiB of undelivered events, all but endings are dropped and
counted in *FFSND_EVENT_OVERFLOW*; past 8 MiB, commands other than stops are refused as busy.

## Commands and calls that wait

A *command* never blocks, except for a write to a stream that may be full. It is buffered until the
next *ffsnd_update*(), *ffsnd_flush*() or call that waits. It allocates nothing unless it carries
bulk data, adds to a table that is full, or finds the buffer full. An error from the daemon comes back as
*FFSND_EVENT_ERROR*.

With 1 MiB unsent, commands fail with *FFSND_ERROR_BUSY*; stops and *ffsnd_reset*() have as much
room again. One other command of over 512 KiB may wait besides.

The sets of every frame are the cheapest commands: a voice's _position_, _velocity_, _direction_,
_gain_ and _pitch_, and the listener's _position_, _velocity_, and _forward_ together with _up_. A
frame that has only these, with no _at_, _ramp_ms_ or batch, passes through shared memory and does
not wake the daemon. That needs a local daemon and a handle that has not joined a client, and stops
while a trace or a monitor is running. The sound is the same either way.

A call that *waits* sends all that is buffered, then waits for its answer: 10 s, unless the connect
options or *ffsnd_set_timeout*() say otherwise. After *FFSND_ERROR_TIMEOUT* the daemon may still
carry it out.

## Options and results

Start every options struct from zero, or pass NULL. A field left zero is not given: it keeps its
default or, in a setter, its present value. Where zero is a value that one might mean, fill the
field with *ffsnd_float*(), *ffsnd_int*(), *ffsnd_bool*() or *ffsnd_vector*(). An _at_ of 0 is now.

```
struct ffsnd_voice_options fade = {.gain = ffsnd_float(0), .ramp_ms = 500};
ffsnd_voice_set(audio, engine, &fade);
```

Results go to a struct of the caller's, which may be NULL and is zeroed by a failure. Its strings
and values belong to the handle, and last until the next call that waits or *ffsnd_hello*().

## Structs that grow

Structs grow only at the end, and a program keeps working with later libraries. Each struct that
the caller supplies begins with _size_: set it to the struct's *sizeof*. The library reads and
writes no further, and takes the options beyond as not given.

A _size_ of 0 stands for the fields that the struct was first released with. Those that *ffsnd.h*
marks *FFSND_ADDED* are then neither read nor written, so set _size_ to use one.

An earlier library refuses options that give a field that it lacks, with
*FFSND_ERROR_BAD_ARGUMENT*, and leaves such a field of a result as it was. *struct ffsnd_event* is
the library's own and has no _size_: a program that reads an added field of it needs a library that
has the field, or can look in _fields_ instead.

## Peeks

*ffsnd_voice_peek*(), *ffsnd_music_peek*() and *ffsnd_track_peek*() read a table that the daemon
keeps in shared memory. They neither wait nor make a system call, and never fail for want of a
daemon. Set the result's _size_ to get _frame_ and _track_.

- They agree with the handle's own calls, sent or not. A voice just played is playing, or waiting if
  it is scheduled; one just stopped, paused or moved by a seek says so. If the daemon refuses the call, they
  follow the daemon.
- A position is the one that is heard now, so it trails the _position_ms_ of a status call by the
  output's latency. It is exact to the frame at a steady pitch, and goes back only at a loop or a
  seek. A paused voice gives the frame that it will resume from.
- A sound has ended once it is mixed to its end, which is when its event is sent.
- They tell only of the client's own music.

With no daemon, through a forwarded socket, and for a handle that has joined the operator, there is
no table. The answer is then worked out from the handle's calls, the time, and the events that
*ffsnd_update*() has read. To correct it, *ffsnd_update*() asks the daemon about the voices that
were peeked at, up to 20 times a second and without waiting. Music is corrected by its events, and a
pause of it that was scheduled or is another client's goes unseen.

## Bulk data

The bytes of a load or of music from memory are copied once during the call, and follow the call to
the daemon: through shared memory, or through a forwarded socket in pieces of 128 KiB. Later commands
do not wait for them. A play of such a sound starts when the sound is ready, as with a file.

They do not count towards the 1 MiB, and nor does a write or an append of 8 KiB or more. A call with
such data is refused as busy only with 1 GiB unanswered.

Up to 6 MiB goes with the next flush. The rest moves on in each *ffsnd_update*(), *ffsnd_flush*()
or call that waits, for a quarter of a millisecond at a time, and *ffsnd_fd*() is readable while
there is more. A call with bulk data may send the commands before it.

Later commands do wait for the data of a write or an append, and for any data in a batch, on a manual
clock, or past 4,096 loads that have yet to be sent.

# FUNCTIONS

Those marked (w) wait.

## The connection

*ffsnd_connect* (w), *ffsnd_disconnect*
	Create a client, or with _join_ act as another, such as "operator". Connecting gives NULL,
	with _errno_, only if memory or descriptors run out, or for options that were not zeroed.
	Without a daemon it gives a handle that is offline. With _once_ the handle never reconnects,
	and every call fails while it is offline.

	The options below need _size_ to be set; see *Structs that grow*.

	With _is_private_ the client has _voices_ slots, two music channels and two reverb units that
	no other can take, and with _layout_ "headphones" its sounds alone are mixed for headphones.
	If the daemon refuses, the handle is offline and *ffsnd_hello*() says why.

	With _forget_sets_, sets of voices and of the listener outside a batch are not restored. They
	need no answer then, which makes them cheaper. It is for a game that starts its voices and
	places its listener again by itself on *FFSND_EVENT_RECONNECTED*.

	With _autostart_, if nothing listens at the socket, it starts *ffsndd --autostart* and waits
	for that. The daemon gets the game's environment less the *LD\_* variables, and none of its
	descriptors or signal settings. It exits after its last client. One that dies is started again
	by *ffsnd_update*(), which does not wait for it. If it cannot start, the error message says
	why, and the next try comes after 0.5 s, backing off to 32 s. For a few milliseconds the game
	has a child process, which the library reaps.

*ffsnd_hello*
	What the daemon said when the connection was made, or why there is none.

*ffsnd_update*, *ffsnd_flush*, *ffsnd_fd*, *ffsnd_set_event_handler*, *ffsnd_set_timeout*
	See above.

*ffsnd_sync* (w), *ffsnd_drain* (w)
	Wait until earlier commands are done, or until the sounds that do not loop have been heard.

*ffsnd_batch_begin*, *ffsnd_batch_end*
	The commands between them, up to 256, take effect on one frame. If one is bad none does,
	and the plays end as failed.

*ffsnd_reset*, *ffsnd_subscribe*, *ffsnd_status* (w), *ffsnd_describe* (w), *ffsnd_clock_get* (w),
*ffsnd_clock_advance* (w)

## Sounds

*ffsnd_sound_load* (w), *ffsnd_sound_load_data* (w)
	From a file, or from its bytes, of which the library keeps a copy. With _background_ they are
	commands, and plays of the sound start when it is ready.

*ffsnd_sound_info* (w), *ffsnd_sound_list* (w), *ffsnd_sound_unload*, *ffsnd_bank_load* (w),
*ffsnd_bank_unload*

*ffsnd_stream_open* (w), *ffsnd_stream_write*, *ffsnd_stream_status* (w), *ffsnd_stream_flush*,
*ffsnd_stream_close*
	A stream queues 2 s at most. A write that does not fit fails with *FFSND_ERROR_LIMIT* and
	writes nothing, so it can be tried again. To know, a write to a stream that may be full waits
	up to 100 ms for the daemon. With no answer by then it is sent, and an overflow comes back as
	an error event. A write or a close is sent at once, with the commands before it, so the
	stream needs only two periods queued beyond the time until the game's next write.

*ffsnd_sound_set*
	Gives a name limits on its voices, random spreads of pitch and gain, and variants to choose
	among. A variant that is not loaded is an error, and then nothing changes.

*ffsnd_sound_create*, *ffsnd_sound_write*
	A rewritable sound: of a fixed length, silent at first, whose frames the game replaces while
	it plays.

*ffsnd_queue_open*, *ffsnd_queue_append*, *ffsnd_queue_remove*
	A queue of buffers of any size, whose frames count from the first ever appended. A voice
	starts at the oldest buffer, or at its offset if that is later. When it runs dry it ends as
	finished, or with _loop_ goes back to the oldest. If its buffer is removed it skips to the
	oldest one left.

	The calls on rewritable sounds and queues cannot be in a batch. The library keeps a copy of
	what each holds, and *ffsnd_sound_unload* frees it.

## Voices

*ffsnd_voice_play*
	Returns the voice's id. Ids of the game's own choosing are below 2^30. With _is_virtual_ it
	runs on unheard, in *FFSND_VOICE_STATE_VIRTUAL*, where it would be stolen or dropped.

*ffsnd_clock_peek*
	The clock without waiting, for an _at_ that is worked out from a playing sound's position. While
	the client plays nothing it may be out of date. It needs the
	memory that a local daemon shares, and otherwise gives *FFSND_ERROR_OFFLINE*.

*ffsnd_voice_peek*, *ffsnd_music_peek*, *ffsnd_track_peek*
	The status calls without a wait; see *Peeks*.

*ffsnd_voice_set_many*, *ffsnd_voice_stop_many*
	The same as the calls for one voice, with slots, a group, a bus or all as the target.

*ffsnd_voice_seek*, *ffsnd_voice_seek_frame*
	Move a voice to a time or a frame of its sound, without a click.

*ffsnd_voice_set*, *ffsnd_voice_stop*, *ffsnd_voice_status* (w), *ffsnd_group_set*,
*ffsnd_listener_set*

## Music and the mix

*ffsnd_music_play*, *ffsnd_music_crossfade*, *ffsnd_music_set*, *ffsnd_music_seek*,
*ffsnd_music_seek_branch*, *ffsnd_music_stop*, *ffsnd_music_status* (w), *ffsnd_music_info* (w)

*ffsnd_music_preload*
	Has the synthesiser and an instrument bank loaded in the background, now and after a restart
	of the daemon. Call it at start-up, so that the first sequence does not wait for them.

*ffsnd_track_set*, *ffsnd_track_seek*, *ffsnd_track_seek_branch*, *ffsnd_track_stop*,
*ffsnd_track_status* (w)
	The same for one track, by the _track_ of its options or its events. A play with an id of the
	game's own has exactly one *FFSND_EVENT_MUSIC_ENDED*: as failed if the daemon refuses it or
	cannot open it, now or after a restart. Only such an id is the same after a restart.

*ffsnd_decoder_open* (w), *ffsnd_decoder_read* (w), *ffsnd_decoder_close*
	Give the game the samples of anything that plays as music. A decoder is not restored.

*ffsnd_bus_create*
	Returns a number that serves as an *enum ffsnd_bus* for the handle's life, also across
	restarts of the daemon, in every call but *ffsnd_volume_set*(); C++ needs a cast. It is a
	command, but a bad name, a bad parent or a 33rd bus is refused at once. A handle that has
	joined a client gets the number of one of its buses by creating it again.

*ffsnd_bus_set*, *ffsnd_bus_duck*, *ffsnd_reverb_set*, *ffsnd_output_list* (w),
*ffsnd_midi_port_list* (w)

For the operator, and all waiting: *ffsnd_volume_set*, *ffsnd_output_set*, *ffsnd_settings_reset*,
*ffsnd_settings_reset_key*, *ffsnd_output_test*,
*ffsnd_output_route*, *ffsnd_record_start*, *ffsnd_record_stop*,
*ffsnd_trace_start*, *ffsnd_trace_stop*, *ffsnd_quit*

## Final Fantasy VIII

*ffsnd_ff8_sfx_play*, *ffsnd_ff8_music_play*, *ffsnd_ff8_music_cross*, *ffsnd_ff8_concert*
	Commands if their result is NULL; otherwise they wait.

*ffsnd_ff8_open* (w), *ffsnd_ff8_sfx_set*, *ffsnd_ff8_sfx_stop*, *ffsnd_ff8_sfx_master*,
*ffsnd_ff8_music_volume*

## For tools and bindings

*ffsnd_call* (w), *ffsnd_send*
	Any method, with a MessagePack map that is sent as it is. What they set up is restored like
	the rest, but for a voice whose id the daemon chose.

*ffsnd_value_get*, *ffsnd_value_count*, *ffsnd_value_item*, *ffsnd_value_next*, *ffsnd_value_key*,
*ffsnd_value_int*, *ffsnd_value_float* and *ffsnd_value_text* read the MessagePack of a result or
an event in place. They take a value of any type, or none, so lookups can be chained.

*ffsnd_version* gives the library's release.

# WHEN THE DAEMON IS AWAY

Whether it has crashed or not yet started, the game is silent and no call blocks. Commands succeed.
Calls that wait fail at once with *FFSND_ERROR_OFFLINE*, and a load that fails that way is
remembered all the same. *ffsnd_update*() tries to connect after 10 ms, backing off to 200 ms. The
game gets *FFSND_EVENT_DISCONNECTED* and later *FFSND_EVENT_RECONNECTED*, after which earlier clock
frames mean nothing.

The new daemon is given, with no code in the game, and in this order:

- groups, the listener, buses, ducks, reverbs, subscriptions, *ffsnd_ff8_open*() and the places
  that _resume_ starts from;
- music, where it would be by now. A track that takes over 60 ms to open is moved on to its place
  once the restore is over. A shorter delay stays until the next restore, which makes it up;
- looping voices, from the top, with their sounds, ids, FF8 channels and last parameters. One
  that had a seek, or started with _offset_frames_, comes back where it would be by now;
- scheduled calls and batches, for the same moment, and music that waits for a cue;
- all other banks, sounds and empty streams. A rewritable sound or a queue holds what it did, and
  a queue's frames keep their numbers.

What falls due while the daemon is away has happened, and an _at_ given meanwhile counts by the old
daemon's clock. A ramp or a fade-in of 250 ms or more goes on from where it had got to, a fade-in
as a linear ramp of the gain, and a cutoff to within a tenth of an octave.
Shorter ramps, and those of _speakers_ or on FF8 channel 29, come back
finished. What was fading out ends. A blocked bus keeps its sounds. Other voices end as lost, as
does whatever fails to come back, after an error event.

The first eight loads that were under way at a crash are restored one at a time, and later commands
wait for each. A load that was the only one under way at two crashes, with no success between, is
given up with *FFSND_ERROR_CORRUPT*.

A stream's voice is lost too, unless it was played with _loop_ true. Otherwise play the stream again
on *FFSND_EVENT_RECONNECTED*.

The library keeps only the latest load of each name. A looping voice comes back with the sound that
now has its name, and is lost if that was unloaded. A load made while the daemon is away takes the
name even if it later fails.

Some things only a daemon knows:

- Whether a file has a loop. The library asks when a bank's sound first plays. Until a daemon has
  said, a voice is kept only if its _loop_ is given as true.
- Which slot a voice was given. A set aimed at slots or a group is remembered for the voices
  that were played with a _slot_ or _group_ inside the target.
- Whether a value is in range. One that is given while the daemon is away is checked when it is
  back, and a bad one fails the whole voice or setting that it is a part of.
- How long music is. A track that runs out while the daemon is away ends when it is back.

Offline, the library keeps at most 1,024 looping voices, 65,536 names of each kind and 1 GiB of
sounds' bytes.

# RETURN VALUE

A call returns 0 or more on success, else a negative *enum ffsnd_error*. *ffsnd_error_name*() names
the code, and *ffsnd_error_message*() says why the handle's latest failed call failed. A NULL handle
is an error, never a crash.

Besides the codes of *ffsnd-protocol*(7) there are *FFSND_ERROR_OFFLINE*, *FFSND_ERROR_TIMEOUT* and
*FFSND_ERROR_NO_MEMORY*.

# ENVIRONMENT

The socket is the _socket_ of the connect options, else *$FFSND_SOCKET*, else
*$XDG_RUNTIME_DIR/ffsnd.sock*.

The daemon that _autostart_ runs is *$FFSND_DAEMON*, else the installed one, else *ffsndd* in *$PATH*.

# EXAMPLES

In _client-lib/examples_ of the source, and _/usr/share/doc/libffsnd-dev/examples_ on Debian:
_game_loop.c_ is the place to start, _pod.c_ is an arcade cabinet on four speakers, and _jukebox.c_
is a PlayStation 2 game's sound driver. _dungeon.c_ is a private client that starts its own daemon,
with buses, filters, variants, stems and peeks. _dos_sound.h_ is a DOS game's sound layer, and
_ff8_battle.c_ a battle of Final Fantasy VIII. _game_loop.py_ does without the library.

# SEE ALSO

*ffsndd*(1), *ffsndctl*(1), *ffsnd-protocol*(7)
