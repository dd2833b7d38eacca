ffsnd.conf(5)

# NAME

ffsnd.conf - settings of the ffsnd game audio daemon

# SYNOPSIS

*/etc/ffsnd/ffsnd.conf*++
*/etc/ffsnd/ffsnd.conf.d/\*.conf*++
*$XDG_CONFIG_HOME/ffsnd/ffsnd.conf*, or ~/.config/ffsnd/ffsnd.conf++
*$XDG_CONFIG_HOME/ffsnd/ffsnd.conf.d/\*.conf*

# DESCRIPTION

No file is needed. Each setting comes from the last of these that gives it:

. its default
. the files above, in that order and within a folder by name; or only the one named by *ffsndd --config*
. what the operator has saved, with *ffsndctl volume set*, *output set* and *output route*
. a flag of *ffsndd*(1), until the operator sets the same thing

*ffsndctl doctor* says where each one came from. If a line of this file seems to
do nothing, a saved value is hiding it: *ffsndctl settings reset* _KEY_
forgets it. The variable *FFSND_SYSTEM_CONFIG* names a file to use in place of
/etc/ffsnd/ffsnd.conf.

To apply a change while sounds play, send the daemon *SIGHUP*, or:

	systemctl --user reload ffsnd.service

A bad line is logged with its file, its number and the nearest key. The daemon
starts without that line, and lists it under *settings_errors* in its status. A
reload keeps all of the old settings while there is one. *ffsndd --check* prints
each bad line and fails; it also fails if *log_file* cannot be written.
*systemctl reload* runs that check first.

# SYNTAX

The file is UTF-8, of at most 1 MiB, in lines of *[*_section_*]* and
_key_ *=* _value_. Names and words may be in any case, and *-* serves for *\_*.
If a key is repeated, the last one counts.

A key may be written anywhere as _section_*.*_key_. Before the first section, its
own name is enough if only one section has it.

A comment begins with *#* or *;*, at the start of a line or after a space. A value
that contains either goes in quotes, where *\\"* and *\\\\* stand for a quote
and a backslash.

A boolean is *true*, *yes*, *on* or *1*, or *false*, *no*, *off* or *0*. A number has
a decimal point and no unit. A path may begin with *~/*; a relative one starts from
the file's own folder, and an empty one is the default.

# [output]

*layout* = *auto* | *mono* | *stereo* | *headphones* | *2.1* | *quad* | *4.1* | *5.1* | *7.1*
	The speakers to mix for. The default, *auto*, follows the device, and is
	*headphones* if the device reports itself as such. A layout with speakers that the
	device lacks is folded down.

*device* = _name_
	A sink from *ffsndctl output list*, or *default*, which follows the system's
	choice. While the named sink is absent, the default one plays.

*rate* = _hertz_
	8000 to 192000; the default is 48000. Needs a restart.

*quantum* = _frames_
	The period to ask PipeWire for, 16 to 8192; the default is 256. Needs a
	restart.

*upmix* = _boolean_
	Spread stereo music to the rear speakers. Off by default.

*crossover_hz* = _hertz_
	Move what is below this frequency from the other speakers to the LFE, if the
	device has one. Up to 500; the default, 0, is off.

*disabled* = _speaker_*,* ...
	Speakers to leave silent and pan around, or *none*, the default.

*channels* = _speaker_*,* ...
	The speaker that is plugged into each of the device's channels, in the
	device's order, with *-* for none. Channels past the end of the list stay
	silent. The default, *auto*, takes the device's own labels, or WAVE order if it
	has none.

*midi_port* = _name_
	The MIDI port for music that asks for *synth* _port_ and names none, as
	*ffsndctl output list* shows it. The daemon silences it when it starts. A change
	applies to the music that is started afterwards. None by default.

*hrtf* = _path_
	The SOFA file, of the SimpleFreeFieldHRIR convention, that places sounds on
	headphones. The default is the one that comes with libmysofa. If it cannot be
	loaded, sounds are panned instead, and the log and *ffsndctl status* say why.
	A file that changes under the same name needs a restart.

# [trim_db] AND [delay_ms]

The keys are the speakers: *FL*, *FR*, *FC*, *LFE*, *RL*, *RR*, *SL* and *SR*. A trim
is -60 to 24 decibels, and a delay 0 to 50 milliseconds. Both are 0 by default.

Wherever a speaker is named, *L*, *R*, *C*, *SUB*, *BL*, *BR*, *Ls* and *Rs* stand for
those eight, in that order.

# [volume] AND [mute]

The keys are the buses: *master*, *sfx*, *music*, *speech*, *ui* and *movie*. A volume
is a linear gain on every game's sounds, 0 to 16, and 1 by default. A mute is a
boolean.

# [daemon]

*voices* = _count_
	How many voice slots games share, 1 to 1024; the default is 32. Private
	clients, such as launched games, have their own. Needs a restart.

*memory_mib* = _mebibytes_
	The most that sounds, music data and instruments may hold together; the
	default is 1024. Lowering it unloads nothing.

*log_file* = _path_
	Append the log here too, a line at a time. A reload opens it again, so it can
	be rotated. None by default.

*instruments* = _path_
	The SF2, SF3 or DLS file for sequences that name none. The default is the system's
	General MIDI font.

*preload_instruments* = _boolean_
	Load that file and the synthesiser in the background when the daemon starts, so
	that the first sequence does not wait for them. Off by default, because they
	take memory that a daemon with no sequences to play does not need.

*opl_bank* = _path_
	The AIL bank, GENMIDI lump or WAD for sequences on the OPL that name none. The
	default is an installed Freedoom's.

# [device NAME], [client NAME] AND [bus NAME]

These sections hold the settings of one device, or of the clients or buses of one
name. A name that has a *]* or spaces at its ends goes in quotes.

*[device* _name_*]*
	*layout*, *channels*, *crossover_hz*, *disabled*, *trim_db.*_speaker_ and
	*delay_ms.*_speaker_. Outside such a section they hold for every device that
	does not have its own.

*[client* _name_*]*
	*volume.*_bus_ and *mute.*_bus_, which multiply everyone's; and *route*.

*[bus* _name_*]*
	*route* = _device_ plays it on that device, as *ffsndctl output route* does.

# SAVED SETTINGS

With PipeWire output, and only then, the daemon keeps the operator's changes in
*$XDG_STATE_HOME/ffsnd/saved.conf*, or ~/.local/state/ffsnd/saved.conf. It is read
once, at start-up. It has the syntax above after a first line of *format = 2*, so
its other lines can be moved to ffsnd.conf.

Speaker settings are saved for the device that they were set on. Those in a file
of *format = 1*, or set before there was any device, hold for every device until
one takes them over: the chosen device, or else the first default one that plays.
A two-channel device does not take them if they involve other speakers.

*ffsndctl settings reset* forgets all that is saved. With a key from
*ffsndctl status --json* it forgets only that: *trim_db.RL*, *layout*, or a whole
section such as *trim_db*, all for the device in use; or *device/*_name_,
*client/*_name_ or *bus/*_name_, with or without */*_section_*.*_key_.

Only one daemon saves to the file. A second one reads it and applies its own
changes without saving them, and says so in its log and its status.

The file is replaced in one step, and a change takes effect only once it is on the
disk. If it cannot be read, the daemon logs why and starts without it; the next
save renames it to saved.conf.unread.

# EXAMPLE

```
# A four-speaker pod whose rear pair is close behind the seat.
[output]
layout = quad
upmix = true

[trim_db]
RL = -4
RR = -4

[delay_ms]
RL = 2.5
RR = 2.5

[volume]
music = 0.7

[daemon]
voices = 64
log_file = ~/ffsnd.log
```

# SEE ALSO

*ffsndd*(1), *ffsndctl*(1)
