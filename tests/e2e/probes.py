"""Sounds whose render shows the mixer's gains and timing directly."""

import numpy as np
from harness import RATE, wav_bytes

STEADY = 0.5     # the level of the sound "steady"
SETTLED = 240    # frames; a change without a ramp is over within 5 ms
LEFT = {"pan": -1}  # where a mono sound is at full level in FL alone


def load(client, name, samples, rate=RATE, **options):
    client.call("sound.load", sound=name, data=wav_bytes(samples, rate, **options))


def load_steady(client, name="steady", level=STEADY):
    """A constant that loops by itself, so each rendered sample is that level times a gain."""
    load(client, name, np.full(1000, level), loop=(0, 1000))


def counting(frames):
    """No two samples are alike, and none is 0."""
    return (np.arange(frames, dtype=np.float32) + 1) / np.float32(2**17)


def play(client, sound="steady", **parameters):
    return client.call("voice.play", sound=sound, **parameters)["voice"]


def render(daemon, client, frames):
    client.advance(frames)
    return daemon.finish()


def gains(sample):
    """The gain of "steady" into each speaker that has any, at the end of a recording."""
    return {speaker: sample[speaker][-1] / STEADY for speaker in sample[-1:].sounding(1e-6)}


def try_each(daemon, client, cases, sound="steady", frames=640):
    """Plays the sound once for each set of parameters, and gives the recordings.

    A case may set the listener first, under the key "listener".
    """
    starts = []
    for case in cases:
        case = dict(case)
        if "listener" in case:
            client.call("listener.set", case.pop("listener"))
        voice = play(client, sound, **case)
        starts.append(client.advance(frames) - frames)
        client.call("voice.stop", voice=voice)
        client.advance(320)
    heard = daemon.finish()
    return [heard[start:start + frames] for start in starts]


def endings(client):
    """The reason for each voice that has ended since the last call."""
    events = client.take_events("voice.ended")
    reasons = {event["voice"]: event["reason"] for event in events}
    assert len(reasons) == len(events), f"a voice ended twice: {events}"
    return reasons


def facts(client, event, *fields):
    """Takes the events of one name, as a tuple of these fields for each."""
    return [tuple(taken[field] for field in fields) for taken in client.take_events(event)]


def matches(samples, expected, tolerance=1e-6):
    np.testing.assert_allclose(samples, expected, rtol=0, atol=tolerance)
    return True


def slots(client):
    return {voice["slot"]: voice["voice"] for voice in client.call("status")["voices"]}


def largest_step(samples):
    return float(np.max(np.abs(np.diff(samples, axis=0))))
