"""Rewritable sounds and queues, for their tests."""

import numpy as np
from harness import RATE

TYPES = {"u8": "u1", "s16": "<i2", "f32": "<f4"}


def pcm(samples, format="f32"):
    samples = np.asarray(samples, float)
    scaled = {"u8": samples * 128 + 128, "s16": samples * 32768, "f32": samples}[format]
    return (scaled if format == "f32" else np.round(scaled)).astype(TYPES[format]).tobytes()


def create(client, frames, sound="ring", format="f32", rate=RATE, channels=1):
    client.call("sound.create", sound=sound, format=format, rate=rate, channels=channels,
                frames=frames)


def write(client, first_frame, samples, sound="ring", format="f32"):
    client.call("sound.write", sound=sound, first_frame=first_frame, data=pcm(samples, format))


def open_queue(client, sound="queue", format="f32", rate=RATE, **options):
    client.call("queue.open", sound=sound, format=format, rate=rate, **options)


def append(client, *buffers, sound="queue", format="f32"):
    for samples in buffers:
        client.notify("queue.append", sound=sound, data=pcm(samples, format))


def remove(client, buffers=1, sound="queue"):
    client.call("queue.remove", sound=sound, buffers=buffers)


def frame_of(client, voice, rate=RATE):
    return client.call("voice.status", voice=voice)["position_ms"] * rate / 1000


def sound_bytes(client):
    client.advance(0)
    return client.call("status")["stats"]["sound_bytes"]
