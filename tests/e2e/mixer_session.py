"""A daemon on the manual clock with one game and the operator, for measuring the mix."""

import numpy as np
from harness import RATE, tone, wav_bytes

IMPULSE = np.array([0.5])
SETTLE = 2400  # frames after which any smoothed change is over


def around(degrees, distance=2.0):
    """A position that many degrees clockwise from straight ahead."""
    angle = np.radians(degrees)
    return [distance * np.sin(angle), 0.0, distance * np.cos(angle)]


class MixerSession:
    def __init__(self, daemon):
        self.daemon = daemon
        self.game = daemon.connect(name="game")
        self.operator = daemon.operator()
        self.frame = 0

    def play(self, samples, **params):
        self.game.call("sound.load", sound="sound", data=wav_bytes(samples))
        return self.game.call("voice.play", sound="sound", **params)["voice"]

    def play_tone(self, hertz, amplitude=0.5, **params):
        """An endless tone, of a multiple of 10 Hz."""
        return self.play(tone(hertz, RATE // 10, amplitude), loop=True, **params)

    def set_output(self, **params):
        self.operator.call("output.set", **params)

    def output(self):
        return self.operator.call("status")["output"]

    def run(self, frames):
        """Moves the clock, and gives those frames as a slice of the render."""
        start, self.frame = self.frame, self.game.advance(frames)
        return slice(start, self.frame)

    def listen(self, frames=4800):
        """As run(), after skipping the frames in which a change is smoothed."""
        self.run(SETTLE)
        return self.run(frames)

    def finish(self):
        return self.daemon.finish()
