"""libfluidsynth playing a font that it has loaded itself: the reference for the wavetable."""

import ctypes
from ctypes import c_char_p, c_double, c_void_p

import numpy as np
from harness import RATE

BLOCK = 256


class FluidSynth:
    """It has the library's own defaults but for `numbers`, which are settings of that type."""

    def __init__(self, font, numbers=None):
        self.library = library = ctypes.CDLL("libfluidsynth.so.3")
        library.new_fluid_settings.restype = library.new_fluid_synth.restype = c_void_p
        library.fluid_audio_driver_register((c_char_p * 1)())  # none, so it looks for no devices
        self.settings = c_void_p(library.new_fluid_settings())
        for name, value in {"synth.sample-rate": RATE, **(numbers or {})}.items():
            assert library.fluid_settings_setnum(self.settings, name.encode(), c_double(value)) == 0
        self.synth = c_void_p(library.new_fluid_synth(self.settings))
        assert self.call("sfload", str(font).encode(), True) >= 0

    def close(self):
        self.library.delete_fluid_synth(self.synth)
        self.library.delete_fluid_settings(self.settings)

    def call(self, name, *arguments):
        return getattr(self.library, "fluid_synth_" + name)(self.synth, *arguments)

    def render(self, frames):
        stereo = np.zeros((frames, 2), np.float32)
        address = c_void_p(stereo.ctypes.data)
        for at in range(0, frames, BLOCK):
            self.call("write_float", min(BLOCK, frames - at), address, 2 * at, 2, address,
                      2 * at + 1, 2)
        return stereo

    def play_chord(self, chord, frames):
        """Holds each (key, velocity, channel) for that long."""
        for key, velocity, channel in chord:
            self.call("noteon", channel, key, velocity)
        stereo = self.render(frames)
        for key, _, channel in chord:
            self.call("noteoff", channel, key)
        return stereo
