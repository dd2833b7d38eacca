"""The PlayStation's ADPCM as sounds: .vag files, and the waves of an .hd bank."""

import numpy as np
import pytest
from builders.ps2 import BLOCK, SINE, adpcm, bank, program_of, sample, split, vag
from decoding import assert_heard, check_plays, ffmpeg_decode, hear_sound, looped, noise
from harness import refused

FILLER = b"\0\7" + b"\x77" * 14


def random_blocks(count):
    """With every filter, and too quiet to clip."""
    random = np.random.default_rng(1)
    blocks = random.integers(0, 256, (count, 16))
    blocks[:, 0] = random.integers(0, 5, count) << 4 | random.integers(5, 13, count)
    blocks[:, 1] = 0
    return blocks.astype(np.uint8)


def decode(client, **source):
    client.call("decoder.open", decoder="d", **source)
    return np.frombuffer(client.call("decoder.read", decoder="d", frames=20000)["data"], "<f4")


def test_a_vag_decodes_as_in_ffmpeg_and_ends_with_its_flag(daemon, tmp_path):
    blocks = random_blocks(120)
    blocks[99, 1] = 1
    path = tmp_path / "shot.vag"
    path.write_bytes(vag(blocks.tobytes()))
    check_plays(daemon, path, ffmpeg_decode(path, 1)[:100 * BLOCK], tolerance=1e-6)


@pytest.mark.parametrize("name, frames, loop", [("one-shot", 11088, (None, None)),
                                                ("looped", 10164, (2212, 10164))])
def test_an_outside_encoders_files(daemon, corpus, name, frames, loop):
    client, path = daemon.connect(), corpus / f"classic/vag/{name}.vag"
    info = client.call("sound.load", sound="s", path=path)
    assert (info["frames"], (info["loop_start"], info["loop_end"])) == (frames, loop)
    assert np.array_equal(decode(client, path=path), ffmpeg_decode(path, 1)[:frames, 0])


def test_the_flags_give_the_end_and_the_loop(daemon):
    client = daemon.connect()
    for flags, blocks, loop in [
        ((0, 6, 2, 3, 0), 4, (1, 4)), ((4, 0, 4, 3), 4, (2, 4)), ((2, 2, 3), 3, (0, 3)),
        ((0, 4, 1, 7), 3, ()), ((0, 0, 7, 3), 3, ()), ((0, 2, 0), 3, ()),
    ]:
        data = vag(b"".join(bytes([0, flag]) + bytes(14) for flag in flags))
        info = client.call("sound.load", sound="s", data=data)
        assert info["frames"] == BLOCK * blocks, flags
        assert [info["loop_start"], info["loop_end"]] == (
            [BLOCK * count for count in loop] or [None, None]), flags
        assert "warning" not in info


def test_loud_blocks_clip_and_the_filler_is_silent(daemon):
    rising = b"\x10\0" + b"\x77" * 14
    samples = decode(daemon.connect(), data=vag(rising + b"\x1c\0" + bytes(14) + FILLER)) * 32768
    assert list(samples[:3]) == [7 << 12, 32767, 32767]
    assert samples[BLOCK] == 32767 * 60 // 64
    assert list(samples[2 * BLOCK:]) == [0] * BLOCK


def test_bad_vags(daemon):
    client, whole = daemon.connect(), vag(random_blocks(20).tobytes())
    info = client.call("sound.load", sound="s", data=whole[:48 + 100])
    assert info["frames"] == 6 * BLOCK and "cut short" in info["warning"]
    stereo = bytearray(vag(SINE, version=0x20001))
    stereo[30] = 2
    for data, code, words in [(whole[:30], "corrupt", ""), (vag(SINE, rate=0), "corrupt", "rate"),
                              (b"VAGi" + whole[4:], "unsupported", "VAGp"),
                              (bytes(stereo), "unsupported", "one channel")]:
        with refused(code, words):
            client.call("sound.load", sound="s", data=data)


def test_the_waves_of_an_hd_are_a_bank_of_sounds(daemon, tmp_path):
    shot, hum = (np.round(noise(4 * BLOCK, seed=seed) * 8) / 16 for seed in (1, 2))
    hd, bd = bank([program_of(split(sample()))],
                  [adpcm(shot) + FILLER, None, adpcm(hum, BLOCK), (SINE, 22050), SINE])
    (tmp_path / "se.hd").write_bytes(hd)
    client = daemon.connect()
    with refused("not_found", "se.bd"):
        client.call("bank.load", bank="se", path=tmp_path / "se.hd")
    (tmp_path / "SE.BD").write_bytes(bd[:-len(SINE)])
    assert client.call("bank.load", bank="se", path=tmp_path / "se.hd") == {"sounds": 4}
    assert client.call("sound.info", sound="se/3")["rate"] == 22050
    for name, code in ("se/1", "not_found"), ("se/4", "corrupt"):
        with refused(code):
            client.call("sound.info", sound=name)
    once, repeated = hear_sound(client, "se/0", 512), hear_sound(client, "se/2", 512, loop=True)
    render = daemon.finish()
    assert_heard(render[once], shot)
    assert_heard(render[repeated], looped(hum, BLOCK, 4 * BLOCK, 512))
