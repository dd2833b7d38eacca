"""Renders a file to check its decoding. At the daemon's rate, samples are output unchanged."""

import subprocess

import numpy as np

from harness import run


def hear(client, frames):
    """Moves the clock, and gives the slice of the render that this made."""
    end = client.advance(frames)
    return slice(end - frames, end)


def hear_sound(client, sound, frames, **params):
    """Plays it at full level on both sides, and leaves silence after it."""
    voice = client.call("voice.play", sound=sound, pan_law="balance", **params)["voice"]
    heard = hear(client, frames)
    client.call("voice.stop", voice=voice)
    client.advance(512)
    return heard


def hear_music(client, frames, **params):
    client.call("music.play", **params)
    heard = hear(client, frames)
    client.call("music.stop")
    client.advance(512)
    return heard


def sox_decode(path):
    """Frames by channels."""
    channels = int(run("sox", "--info", "-c", path).stdout)
    raw = run("sox", path, "-t", "f32", "-", text=False, stdin=subprocess.DEVNULL).stdout
    return np.frombuffer(raw, "<f4").reshape(-1, channels).astype(float)


def looped(samples, start, end, frames):
    """The intro once, then the loop, for `frames` frames."""
    index = np.arange(frames)
    return samples[np.where(index < end, index, start + (index - start) % (end - start))]


def noise(frames, channels=1, seed=1):
    """No two stretches of it are alike. Its values are exact in 8 bits."""
    return np.random.default_rng(seed).integers(-64, 64, (frames, channels)) / 128


def assert_heard(render, expected, tolerance=1e-6):
    """A mono source is expected on both sides, and silence after the source's end."""
    expected = np.reshape(expected, (len(expected), -1))
    expected = np.pad(expected, ((0, len(render) - len(expected)), (0, 0)))
    np.testing.assert_allclose(render.samples, np.broadcast_to(expected, render.samples.shape),
                               rtol=0, atol=tolerance)
