ffsndd(1)

# NAME

ffsndd - game audio daemon

# SYNOPSIS

*ffsndd* [_OPTION_...]

# DESCRIPTION

*ffsndd* mixes games' effects and music, and plays them through PipeWire. Games
reach it through *libffsnd*(3), or by speaking *ffsnd-protocol*(7) on its socket.
An operator uses *ffsndctl*(1), which also launches unchanged OpenAL, SDL\_mixer
and DirectSound games.

It follows the default sink and that sink's speakers as they change. While there
is no sink, or no PipeWire, it keeps answering and its sounds keep time. After
two seconds of silence it stops its stream, so that the device can be suspended.

Without *--autostart* it stays in the foreground, and logs to standard error or the journal.

# OPTIONS

*--socket* _PATH_
	Listen at _PATH_. The default is *$FFSND_SOCKET*, else
	*$XDG_RUNTIME_DIR/ffsnd.sock*. The path may have 107 bytes. A socket that a
	dead daemon left there is replaced; one in use is refused. Only the
	daemon's own user may connect. A socket passed by systemd comes before all
	of these.

*--config* _FILE_
	Read _FILE_, which must exist, in place of the system's and the user's
	*ffsnd.conf*(5) and their ffsnd.conf.d folders.

*--output* *pipewire* | *none* | _FILE.wav_
	Where the mix goes. The default is *pipewire*. The other two run on a timer,
	and neither read nor write saved settings. A file's name must end in .wav or
	have a slash in it.

	The file is 32-bit float in WAVE channel order, with its channel mask, and
	RF64 past 4 GiB. Its frame N is frame N of the daemon's clock. It is
	complete once the daemon has exited.

*--manual-clock*
	With *none* or a file: start the clock at 0, and move it only as far as
	*clock.advance* says. The same calls on the same frames then give the same
	bytes, as fast as they can be mixed.

*--skip-frames* _N_
	Leave the clock's first _N_ frames out of the file.

*--autostart*
	Go into the background once the socket listens, and exit half a second after
	the last connection has closed, or after five seconds if none comes. This is
	how *libffsnd*(3) starts a daemon for a game that asks for _autostart_. Paths
	must be absolute. The log goes only to _log_file_ of *ffsnd.conf*(5) and to
	*ffsndctl monitor*.

*--check*
	Only read the settings, and exit: with 0 if they are good, else with 1 and each
	bad line, or a *log_file* that cannot be written. A running daemon is not disturbed.

*-h*, *--help*
	Show the options, and exit.

*--version*
	Show the version, and exit.

These override the settings of the same names in *ffsnd.conf*(5), which gives
their ranges, and what the operator has saved:

*--layout* *auto* | *mono* | *stereo* | *headphones* | *2.1* | *quad* | *4.1* | *5.1* | *7.1*
	The speakers to mix for. The default, *auto*, is the sink's own, or stereo
	with *none* or a file.

*--rate* _HZ_
	Frames a second, fixed for the daemon's life. The default is 48000.

*--quantum* _FRAMES_
	The period to ask PipeWire for, or that of the timer. The default is 256.
	PipeWire rounds it down to a power of two and keeps it within its own
	limits; *ffsndctl status* shows the period in use.

*--voices* _N_
	How many voice slots games share, up to 1024. The default is 32. Private
	clients, such as launched games, have their own.

*--hrtf* _FILE_
	The SOFA file that places sounds on headphones.

# RUNNING UNDER SYSTEMD

The user unit *ffsnd.socket* starts *ffsnd.service* when the first game connects:

	systemctl --user enable --now ffsnd.socket

The service is restarted after a crash, however often that happens, and by a
watchdog if its control thread or its audio thread hangs. Games that use
*libffsnd*(3) then restore their sounds by themselves. If a mistake in the
settings keeps it from starting, it is tried again until that is fixed. To read
the log, and to load a changed *ffsnd.conf*(5):

	journalctl --user --unit ffsnd.service++
systemctl --user reload ffsnd.service

# REAL-TIME PRIORITY

The audio thread gets its priority as any PipeWire client's does: from rtkit, or
from the user's *RLIMIT_RTPRIO* (on Debian, by joining the group *pipewire*).
Without either it runs at normal priority, and a busy machine can make it miss
periods. *ffsndctl doctor* says which is the case.

# SIGNALS

*SIGHUP*
	Read the settings again. If that fails, the log says why and the old ones
	stay.

*SIGTERM*, *SIGINT*
	Complete the output file, remove the socket, and exit.

# ENVIRONMENT

*FFSND_SOCKET*, *XDG_RUNTIME_DIR*
	See *--socket*.

*FFSND_SYSTEM_CONFIG*
	A file to read in place of /etc/ffsnd/ffsnd.conf.

*FFSND_ISA*
	*scalar*, *avx2*, *avx512* or *neon*: the instruction set to mix with, in place
	of the best that the processor has.

*FFSND_CHIP*, *FFSND_OPL*, *FFSND_SYNTH*, *FFSND_TRACKER*
	The chip, OPL, synthesiser or tracker module to use, in place of the installed one.

*XDG_DATA_DIRS*
	Where to look for the system's General MIDI font and OPL bank.

*PIPEWIRE_REMOTE*, *PIPEWIRE_RUNTIME_DIR*
	Which PipeWire server to play on.

# FILES

*/etc/ffsnd/ffsnd.conf*, *$XDG_CONFIG_HOME/ffsnd/ffsnd.conf*
	The settings, each with its *ffsnd.conf.d/*; the second is under ~/.config by
	default. None need exist.

*$XDG_STATE_HOME/ffsnd/*
	The volumes, output and routes that the operator has set; under
	~/.local/state by default.

# EXIT STATUS

0 after *quit*, *SIGTERM* or *SIGINT*. 1 if it could not start, or could not
complete the output file. 2 for a mistake on the command line.

# EXAMPLE

Record what a game plays, in 5.1, beside the user's own daemon:

```
export FFSND_SOCKET=$XDG_RUNTIME_DIR/recorder.sock
ffsndd --output game.wav --layout 5.1 &
sleep 1
./game
ffsndctl quit
```

# SEE ALSO

*ffsndctl*(1), *libffsnd*(3), *ffsnd.conf*(5), *ffsnd-protocol*(7), *pipewire*(1)
