ffsndctl(1)

# NAME

ffsndctl - control, watch and test the ffsnd game audio daemon

# SYNOPSIS

*ffsndctl* _COMMAND_ [_ARGUMENT_] [_OPTION_...]

# DESCRIPTION

*ffsndctl* launches games, plays files and scripts, shows what *ffsndd*(1) is doing
and finds out why it is silent. It also has a subcommand for each of its methods.
*ffsndctl* _COMMAND_ *--help* lists a command's options with their ranges and
defaults.

It acts as the client *operator*, which always exists. What one command loads or
starts is therefore still there for the next.

# OPTIONS

These may stand anywhere on the line.

*--socket* _PATH_
	The daemon's socket. The default is *$FFSND_SOCKET*, else
	*$XDG_RUNTIME_DIR/ffsnd.sock*.

*--as* _NAME_
	Act as a game, named by its name or id, with its sounds, groups and listener.
	*doctor*, *top* and *render* ignore it.

*--json*
	Print each result as one line of JSON. Later versions may add fields, and
	will remove none. Errors stay text, on standard error.

*-h*, *--help*
	Explain the command, or list the commands.

*--version*
	Print the version.

# TOOLS

## launch [OPTION...] -- PROGRAM [ARGUMENT...]

*launch* runs an unchanged game on ffsnd's drop-in OpenAL and SDL_mixer (2 and
1.2), as a private client. The game uses the daemon at the usual socket, or starts
one that exits after its last client. All words from _PROGRAM_ on are the game's.

*launch* passes signals on, and ends as the game does: with its exit status, or of
its signal. The status is 127 for a program that is not found, and 126 for one
that cannot be run.

It warns of a program that will bypass the drop-ins because it is setgid, has an
RPATH or is of another word size, and of one that ends without connecting. A
drop-in reports each unsupported feature once on the game's standard error, in a
line that begins with "ffsnd:".

A Windows game gets the drop-in dsound.dll, with DirectSound3D and EAX, if a word
of the command is *wine* or ends in .exe, or if *WINEPREFIX* is set. For that
run the DLL takes the place of the prefix's own, which is kept as
dsound-displaced.dll and then put back. *launch* relays between the game and the
daemon, and so stays until all Windows programs that the command started have
ended.

*--name* _NAME_
	The client's name. The default is the program's, or that of the last argument
	that ends in .exe.

*--layout* headphones
	Place this game's sounds through the HRTF, whatever the output's layout.

*--print*
	Print the variables that the game would get, as a shell's assignments, and
	run nothing. With *--json* they are one object.

## play FILE

*play* plays a sound or music file once, as a client of its own, and returns
when it has been heard. With *--loop* it plays until it is interrupted, and
comes back after a restart of the daemon unless *--as* is given. It takes
the options of *voice play*, *music play* and *sound load*. An interrupt takes
effect once the file has loaded; a second one ends it at once.

A recording of up to 5 minutes plays as a voice, and can be placed. Any other
file plays on a music channel, a free one if there is one. So does a file given an
option that only music has, such as *--sequence* or *--channel*.

With *--json* it prints the _reason_ that the sound ended for. A sound that is
stolen, dropped or replaced is a failure.

## run SCRIPT

*run* plays a script on the running daemon; see *SCRIPTS*. It returns when the
last wait is over and the script's sounds that do not loop have ended. Loops play
on. If it fails or is interrupted, it stops the voices and music that it started.
On a manual clock, waiting moves the clock.

## render FILE --output FILE.wav

*render* plays a script, or a sound or music file, into a 32-bit float WAV
file, as fast as it can be mixed. It starts a private daemon, and disturbs no
other. A file of text is taken for a script; any other also takes the options of
*play*.

The render lasts until the last wait is over, the sounds that do not loop have
ended and fade-outs have finished, to within 128 frames. Loops are cut there. If
nothing loops and a reverb is on, it goes on until the tail has stayed
below -80 dB for 0.8 s, and for 30 s at most. An existing file is replaced only when
the render has succeeded, and an extension other than .wav is refused.

*--layout* _LAYOUT_, *--rate* _HZ_, *--voices* _N_
	As for *ffsndd*(1). The default is stereo at 48000 Hz.

*--config* _FILE_
	Use this *ffsnd.conf*(5). By default no settings are read, so that a render
	does not depend on who makes it.

*--duration-ms* _N_
	Make the file exactly this long. *--loop* needs it.

With *--json* it prints _output_, _frames_, _rate_ and _layout_.

## trace dump PATH

*trace start* _PATH_ and *trace stop* record what the daemon is told; see
*ffsnd-trace*(5). *trace dump* prints a trace as JSON lines of _frame_, _client_,
_method_ and _params_, in the order that the commands came. The frame is the one
that each took effect on. Data over 256 bytes is given as its size, and commands
that failed are left out.

*--relative*
	Count frames from the trace's start, so that two runs can be compared.

*--state*
	Begin with the starting state, as the commands that would set it up.

## trace replay PATH --output FILE.wav

*trace replay* renders a trace on a private daemon. If the trace began while the
daemon was idle, and the release and the files are the same, the WAV file has the
bytes that were mixed. Otherwise it says why not on standard error, and still
exits with 0. With *--json* it prints _output_, _frames_, _rate_, _layout_,
_exact_ and _reasons_.

*replay call* and *replay land* are the methods that it uses; see
*ffsnd-protocol*(7).

## doctor

*doctor* finds out why there is no sound, and works without a daemon. Each line
has a verdict, the name of a check and what was found. A *fault* means that
something that should be heard is not, and makes the exit status 1. A *warning*
means that there is sound, but not as it should be. Both are followed by what to
do. The other verdicts are *ok* and *note*.

[[ *Check*
:< *Looks at*
|  socket, daemon
:< whether it is this user's, listens, and answers within 3 s
|  units
:< the systemd user units: masked, inactive, failing
|  pipewire
:< whether it and its session manager answer within 3 s
|  links, sink
:< links, mutes and volumes, from each stream to its card
|  user
:< lingering, and the groups *audio* and *pipewire* that it needs
|  output, layout
:< absent devices; missing, disabled and trimmed speakers; channels
   taken in WAVE order
|  routes
:< whether each route's device is there and plays
|  volume
:< the operator's mutes and zero volumes
|  games
:< each game's own buses: at 0, paused or blocked
|  path
:< whether 3D goes through speakers or the HRTF, and why
|  priority, xruns
:< real-time priority, missed periods, load
|  synth, opl, tracker, chip
:< the modules that each kind of music needs
|  soundfont, hrtf
:< the files that sequences and headphones need
|  settings
:< bad lines, which are a fault if the daemon skipped them; each setting
   that is not at its default, and its source

*--expect-layout* _LAYOUT_
	It is a fault if another layout is mixed, or the device lacks its speakers.

With *--json* it prints the counts _faults_ and _warnings_, and _findings_, each
with _check_, _verdict_, _message_ and _advice_. Connecting starts a daemon that
is socket-activated.

## top

*top* shows the voice slots, the music, the speakers' levels, the load and the
xruns, live. It shows 32 slots at 80x24, and waits for a daemon that goes away.
The arrow and page keys scroll, and *q* quits.

Third line
	The limiter's gain reduction, a recording under way, and the buses that the
	operator has muted or set to 0.

Voices
	Private clients' come first, numbered p0, p1 and so on; then the shared slots;
	then virtual voices, marked v. Where room is short, a pan is a side and a
	percentage (L50), and a point is its distance to the right of and ahead of its
	listener (@-3,2).

Speakers
	A meter spans 60 dB. It ends with the speaker's trim in dB, or with off if that
	is disabled.

Map
	Each point is marked with its slot's number, moved a little if it would overlap
	another. The listener is the ^, facing up, and distance is logarithmic. +_N_ in
	the heading counts the points that did not fit.

Buses
	A line each for up to four clients, with the buses that they have created or
	set: the gain unless it is 1, the band that the filters pass (<600 Hz), and
	the switches.

Routes
	Up to three, with the level on their device.

Music
	The shared channels, then private ones, whose numbers begin with p.

*status* lists all buses and routes.

## speaker-test [SPEAKER]

*speaker-test* names each of the output's speakers and plays noise on it,
clockwise from the front left, with the subwoofer last. A _SPEAKER_ is one of FL,
FR, FC, LFE, RL, RR, SL and SR. It skips, with a note, those that the layout leaves
out, and fails if the master volume is muted or 0.

*--assign*
	Sound each of the device's channels in turn, ask where it came from, and save
	the answers as that device's *channels*. Answer with a speaker, *-* if nothing
	sounds, an empty line for the one in brackets, or *done* if no speaker is left.
	Nothing is saved until the last answer. Answers may be piped in, one to a line.

*--circle*
	Move a sound once round the listener instead, clockwise from the front.

*--duration-ms* _N_
	For each speaker, or each quarter of the circle. The default is 1000.

*--gain* _N_
	Scale the noise, which is at -22 dBFS.

With *--json* each line has _speaker_ and _name_.

## monitor

*monitor* prints every client's commands (>) and events (<) as they take effect,
with the daemon's clock in seconds. It fails when the daemon goes away.

*--client* _NAME_
	Only this client's, by name or id.

*--method* _PATTERN_,...
	Only these methods and events. A pattern is a name, a noun such as *voice*,
	or has the shell's wildcards.

*--topics* _TOPIC_,...
	As for *subscribe*. The default is voices,commands,log.

With *--json* each line has the event's fields, and its name as _event_.

## call METHOD [JSON]

*call* sends any method, with its parameters as a JSON object, or from standard
input for *-*. Paths are made absolute, and bytes are a list of numbers. Only the
daemon checks them.

# METHODS

The method _noun_._verb_ of *ffsnd-protocol*(7) is *ffsndctl* _noun_ _verb_, and each
of its parameters is an option, with a hyphen for every underscore. Its main
parameter needs no option, nor does the path after a sound's or bank's name.

The daemon
	*status*, *hello*, *describe*, *sync*, *batch*, *subscribe*, *reset*, *quit*,
	*clock get*, *clock advance*, *trace start*, *trace stop*

Sounds
	*sound load*, *sound set*, *sound info*,
	*sound unload*, *sound list*, *bank load*,
	*bank unload*, *stream open*, *stream write*, *stream status*, *stream flush*,
	*stream close*, *sound create*, *sound write*, *queue open*, *queue append*,
	*queue remove*

Voices
	*voice play*, *voice set*, *voice stop*, *voice seek*, *voice status*,
	*group set*,
	*listener set*

Music
	*music play*, *music crossfade*, *music set*, *music seek*, *music stop*,
	*music resume-set*, *music status*, *music info*, *music preload*,
	*decoder open*, *decoder read*, *decoder close*

The mix and the output
	*bus create*, *bus set*, *bus duck*, *reverb set*, *volume set*, *output set*,
	*output route*, *output test*, *output list*, *settings reset*, *record start*, *record stop*

Final Fantasy VIII
	*ff8 open*, *ff8 sfx-play*, *ff8 sfx-set*, *ff8 sfx-stop*, *ff8 sfx-master*,
	*ff8 music-play*, *ff8 music-cross*, *ff8 music-volume*, *ff8 concert*

*subscribe* prints events as *monitor* does, until it is interrupted.

## Values

A value follows its option as the next word, or after an equals sign. After *--*,
no word is an option.

[[ *Kind*
:< *Written as*
|  number
:< --gain 0.5, --mask 0x10
|  boolean
:< --loop, --no-loop, --loop false
|  vector
:< --position -1,0,2
|  list
:< --slots 0,1,2, or the option repeated; --disabled none
|  by speaker
:< --speakers FL=1,RR=0.5
|  headerless PCM
:< --raw format=u8,rate=11025,channels=1
|  bytes
:< --data FILE, or - for standard input
|  path
:< relative to the working folder, or to the script

Vectors, lists and maps may also be JSON, as the calls of *batch* must be.

# SCRIPTS

A script is a text file of up to 4 MiB, or *-* for standard input. Each line is a
method's subcommand, *call*, *play*, or *wait* with a time such as 500ms or 0.5s.

```
# A laser flies past.
sound load laser "sounds/big laser.wav"
music play theme.ogg --fade-ms 500
wait 0.5s
voice play laser --voice 1 --loop --position -5,0,1
voice set 1 --position 5,0,1 --ramp-ms 2000
wait 2s
voice stop 1
music stop --fade-ms 1000
```

Quotes, backslashes and # work as in a shell, but nothing is expanded except a
path's leading ~/. Paths are relative to the script. A line may begin with the
word ffsndctl. Windows line endings and a UTF-8 byte-order mark are accepted.

A script runs as the operator, unless its first command is *hello*: with
*hello game --private --voices 64* it is a private client.

Every line is checked before any is played. The first error ends the script, and
names the file and the line.

*play* waits for its sound's end, unless it has *--loop*. A query,
such as *status*, prints its answer, and so does any line with *--json*.

In a render, every wait is exact to the frame. Live, commands that take *--at* are
sent 100 ms early with their frame, so the gaps between them are exact too. A
slow load, or a command that has no *--at*, delays all that follows it.

# EXIT STATUS

0 on success, 1 on failure and 2 for a mistake in usage, which includes an option
out of range. Interrupting *play*, *run*, *top*, *monitor* or *speaker-test* is
a success. *launch* ends as its program does.

# ENVIRONMENT

*FFSND_SOCKET*, *XDG_RUNTIME_DIR*
	See *--socket*.

*NO_COLOR*
	If set and not empty, there is no colour, even on a terminal.

# EXAMPLES

Launch a Linux game and a Windows one:

```
ffsndctl launch -- openarena
ffsndctl launch -- wine MW4.exe
```

Play a file behind the listener, and the second song of an XMI:

```
ffsndctl play laser.wav --position 0,0,-2
ffsndctl play song.xmi --sequence 1
```

Turn every game's music down, as a saved setting:

```
ffsndctl volume set music --gain 0.5
```

Hear one of a game's own sounds:

```
ffsndctl --as racer sound list
ffsndctl --as racer voice play engine --pitch 2
```

# SEE ALSO

*ffsndd*(1), *libffsnd*(3), *ffsnd.conf*(5), *ffsnd-protocol*(7)
