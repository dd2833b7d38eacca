"""The wavetable sounds as FluidSynth does alone, down to the ends of its releases."""

import contextlib

import numpy as np
import pytest
from builders.scores import end, notes, program, smf
from fluidsynth_alone import FluidSynth
from harness import RATE, db, rms

FONT = "/usr/share/sounds/sf2/TimGM6mb.sf2"
SETTINGS = {
    "synth.gain": 0.4, "synth.reverb.room-size": 0.2, "synth.reverb.damp": 0,
    "synth.reverb.width": 0.5, "synth.reverb.level": 0.9, "synth.chorus.level": 2,
    "synth.chorus.speed": 0.3, "synth.chorus.depth": 8,
}
CHORD = [(40 + voice, 60, voice % 4) for voice in range(32)]


@pytest.mark.parametrize("number", [0, 48], ids=["piano", "strings"])
def test_a_chord_and_its_release_are_fluidsynths_own(music, number):
    events = [program(0, number, channel) for channel in range(4)] + [end(4800)]
    events += [event for note in CHORD for event in notes(0, 960, *note)]
    render = music.render(smf(events), 4, instruments=FONT)
    heard = np.column_stack([render["FL"], render["FR"]])
    with contextlib.closing(FluidSynth(FONT, SETTINGS)) as alone:
        for channel in range(4):
            alone.call("program_change", channel, number)
        wanted = np.vstack([alone.play_chord(CHORD, RATE), alone.render(3 * RATE)]).astype(float)
    # The daemon corrects the level of versions other than 2.3.
    gain = np.vdot(heard, wanted) / rms(wanted) ** 2 / wanted.size
    assert abs(db(gain)) < 0.5
    # Each quarter second against its own level, so that a cut tail shows.
    parts = zip(np.split(heard, 16), np.split(wanted, 16))
    errors = [db(rms(ours - gain * its) / rms(its)) for ours, its in parts if db(rms(its)) > -100]
    assert len(errors) > 6 and max(errors) < -80
