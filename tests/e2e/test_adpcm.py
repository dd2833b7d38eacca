"""MS-ADPCM, against sox."""

import numpy as np
import pytest

from builders import recordings as build
from builders.ff8 import Effect, write_bank
from harness import RATE, tone
from decoding import assert_heard, hear_music, hear_sound, looped, noise, sox_decode


def chord(frames, channels):
    sines = np.column_stack([tone(hertz, frames, 0.4) for hertz in (331, 1207)[:channels]])
    return sines + noise(frames, channels) / 8


def save(folder, shape, data, *more_chunks):
    (folder / "adpcm.wav").write_bytes(build.plain_wave(shape, data, *more_chunks))
    return folder / "adpcm.wav"


def test_prediction_is_rounded_by_shifting(daemon, client):
    shape, _ = build.adpcm(np.zeros(8), block_size=10)
    client.call("sound.load", sound="s",
                data=build.plain_wave(shape, bytes.fromhex("05 1000 9cff ceff 1f 87 70")))
    take = hear_sound(client, "s", 64)
    # A decoder that divides gives -123 as the third value.
    assert_heard(daemon.finish()[take],
                 np.array([-50, -100, -124, -158, -312, -97, 884, 1667]) / 32768, 0)


@pytest.mark.parametrize("channels", [1, 2])
def test_starts_and_loops_at_the_edges_of_blocks(daemon, client, tmp_path, channels):
    block = build.adpcm_block_frames(512, channels)
    path = save(tmp_path, *build.adpcm(chord(5 * block, channels)))
    reference, frames, takes = sox_decode(path), 8 * block, []
    for into in 0, 1, 2, block - 1:
        start, end = block + into, 3 * block + into
        loop, offset_ms = {"loop_start": start, "loop_end": end}, 1000 * start / RATE
        client.call("sound.load", sound="s", path=path, **loop)
        for heard in (hear_sound(client, "s", frames),
                      hear_music(client, frames, path=path, **loop)):
            takes.append((heard, 0, looped(reference, start, end, frames)))
        # A start from the middle fades in, over 5 ms at most.
        for heard in (hear_sound(client, "s", frames, loop=False, offset_ms=offset_ms),
                      hear_music(client, frames, path=path, loop=False, offset_ms=offset_ms)):
            takes.append((heard, 320, reference[start:]))
    render = daemon.finish()
    for heard, skip, expected in takes:
        assert_heard(render[heard][skip:], expected[skip:])


@pytest.mark.parametrize("channels", [1, 2])
def test_fact_trims_the_padding_unless_it_cannot_be_true(daemon, client, tmp_path, channels):
    shape, data = build.adpcm(chord(10200, channels), block_size=768)
    assert len(data) % 768
    reference = sox_decode(save(tmp_path, shape, data))
    assert len(reference) == 10200
    takes = []
    for claim, frames in (10001, 10001), (10201, 10200), (5100, 10200), (2**32 - 1, 10200):
        path = save(tmp_path, shape, data, build.fact(claim))
        assert client.call("sound.load", sound="s", path=path)["frames"] == frames
        takes.append((hear_sound(client, "s", 10500), frames))
    render = daemon.finish()
    for take, frames in takes:
        assert_heard(render[take], reference[:frames])


@pytest.mark.parametrize("channels", [1, 2])
def test_a_bank_uses_the_headers_coefficients_and_a_short_last_block(daemon, client, tmp_path,
                                                                     channels):
    pairs = [(first - 9, second + 5) for first, second in build.STANDARD_PAIRS] + [(300, -100)]
    shape, data = build.adpcm(chord(8900, channels), pairs=pairs)
    assert len(data) % 512
    client.call("bank.load", bank="b", path=write_bank(tmp_path, {1: Effect(shape, data)}))
    assert client.call("sound.info", sound="b/1")["frames"] == 8900
    take = hear_sound(client, "b/1", 9500)
    assert_heard(daemon.finish()[take], sox_decode(save(tmp_path, shape, data)), 0)
