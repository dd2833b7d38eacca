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


def ffmpeg(*arguments, data=b""):
    """Gives what it writes to its standard output."""
    return run("ffmpeg", "-v", "error", "-y", *arguments, input=data, text=False).stdout


def ffmpeg_encode(samples, path, *options, rate=48000):
    """Writes the file, and gives its bytes."""
    ffmpeg("-f", "f32le", "-ar", rate, "-ac", samples.shape[1], "-i", "-", *options, "-fflags",
           "+bitexact", path, data=samples.astype("<f4").tobytes())
    return path.read_bytes()


def ffmpeg_decode(path, channels):
    raw = ffmpeg("-i", path, "-vn", "-f", "f32le", "-")
    return np.frombuffer(raw, "<f4").reshape(-1, channels).astype(float)


def check_plays(daemon, path, expected, warning=None, tolerance=1e-4, rate=48000):
    """As a sound, from a bank, as music, and as music that starts late and loops.

    `warning` is a part of what every answer must say. Without it, none may have a warning.
    """
    client, frames = daemon.connect(), len(expected)
    client.call("bank.load", bank="b", path=path.parent)
    answers = [client.call("sound.load", sound="s", path=path),
               client.call("sound.info", sound=f"b/{path.stem}")]
    assert [answer["frames"] for answer in answers] == [frames, frames], (answers, frames)
    for answer in *answers, client.call("music.info", path=path):
        assert warning in answer["warning"] if warning else "warning" not in answer, answer

    # At half the level, to stay clear of the limiter.
    wholes = [hear_sound(client, "s", frames + 100, gain=0.5),
              hear_music(client, frames + 100, path=path, loop=False, gain=0.5)]
    offset, start, end = frames * 3 // 4, frames // 3 + 1, frames - 7
    looping = hear_music(client, 2 * frames, path=path, gain=0.5, loop_start=start, loop_end=end,
                         offset_ms=1000 * offset / rate)
    render = daemon.finish()
    for take in wholes:
        assert_heard(render[take], expected / 2, tolerance / 2)
    fade = 320  # a start from the middle fades in
    assert_heard(render[looping][fade:],
                 looped(expected / 2, start, end, offset + 2 * frames)[offset + fade:],
                 tolerance / 2)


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
