"""Final Fantasy VIII's effects: channels, script numbers, tables and ramps."""

import numpy as np
import pytest

from builders.ff8 import EFFECT_VOLUMES, PANS, adpcm_effect, pcm_effect, program
from builders.recordings import plain_wave
from ff8_game import STEADY, TONE, TONE_HERTZ, VALUE, open_game, table_gain
from harness import RATE, frequency, onset, peak, refused, wait_until
from decoding import assert_heard, hear, looped, noise, sox_decode

MS = RATE // 1000
SETTLED = 512  # frames, by which a change without a ramp is over


@pytest.fixture
def game(client, tmp_path):
    open_game(client, tmp_path, exe=program())
    return client


def busy_channels(client):
    client.advance(SETTLED)
    return {voice["slot"] for voice in client.call("status")["voices"]}


def gains_at(render, frames):
    return render.samples[frames] / VALUE


def test_an_effect_plays_its_intro_and_then_its_loop(daemon, client, tmp_path):
    effect = adpcm_effect(noise(5000) / 2, loop=(2 * 1200, 2 * 3333))
    (tmp_path / "reference.wav").write_bytes(plain_wave(effect.shape, effect.data))
    open_game(client, tmp_path, effects={69: effect})
    started = client.call("ff8.sfx_play", id=69, mask=1, voice=7, at=1001)
    assert started == {"channel": 1, "voice": 7, "sound": "ff8/69"}
    client.advance(1001)
    take = hear(client, 12000)
    render = daemon.finish()
    assert onset(render["FL"]) == 1001
    assert_heard(render[take], looped(sox_decode(tmp_path / "reference.wav"), 1200, 3333, 12000))


def test_a_mask_picks_the_channel_of_its_lowest_bit(game):
    masks = {1: 1, 8: 4, 0x100: 9, 0x800000: 24, 0b110100: 3, 1 << 27: 28, 0xF0000010: 5}
    for mask, channel in masks.items():
        assert game.call("ff8.sfx_play", id=STEADY, mask=mask)["channel"] == channel
    with refused("bad_argument", "mask"):
        game.call("ff8.sfx_play", id=STEADY, mask=1 << 28)
    assert busy_channels(game) == set(masks.values())


def test_mask_0_takes_24_to_29_in_turn(game):
    channels = []
    for _ in range(8):
        channels.append(game.call("ff8.sfx_play", id=STEADY, volume=1)["channel"])
        game.call("ff8.sfx_play", id=STEADY, mask=1)
        with refused("not_found", "ff8/3"):
            game.call("ff8.sfx_play", id=3)
        with refused("bad_argument"):
            game.call("batch", calls=[["ff8.sfx_play", {"id": STEADY}], ["ff8.sfx_set", {}]])
    assert channels == [24, 25, 26, 27, 28, 29, 24, 25]
    assert busy_channels(game) == {1, *range(24, 30)}


def test_a_new_effect_replaces_the_one_on_its_channel(daemon, game):
    old = game.call("ff8.sfx_play", id=TONE, mask=4)["voice"]
    game.advance(1000)
    game.call("ff8.sfx_play", id=STEADY, mask=4)
    take = hear(game, 2000)
    assert game.wait_event("voice.ended", voice=old)["reason"] == "replaced"
    assert_heard(daemon.finish()[take][SETTLED:], np.full(2000 - SETTLED, VALUE))


def test_stop_acts_on_every_bit(game):
    game.call("voice.play", sound=f"ff8/{STEADY}", slot=0, gain=0)
    game.call("voice.play", sound=f"ff8/{STEADY}", slot=30, gain=0)
    for mask in 1, 2, 4, 1 << 27, *[0] * 6:
        game.call("ff8.sfx_play", id=STEADY, mask=mask, volume=1)
    game.call("ff8.sfx_stop", mask=0b101 | 1 << 27)
    game.call("ff8.sfx_stop", mask=0)
    assert busy_channels(game) == {0, 2, 24, 25, 26, 27, 29, 30}
    game.call("ff8.sfx_stop", all=True)
    assert busy_channels(game) == {0, 30}


def test_a_stop_with_steps_fades(daemon, game):
    game.call("ff8.sfx_play", id=STEADY, mask=1)
    game.advance(640)
    game.call("ff8.sfx_stop", mask=1, steps=10)
    take = hear(game, 120 * MS)
    render = daemon.finish()[take]
    assert gains_at(render, 50 * MS) == pytest.approx([0.5, 0.5], abs=0.02)
    assert peak(render[102 * MS:].samples) == 0


def test_set_takes_only_the_lowest_bit(daemon, game):
    game.call("ff8.sfx_play", id=STEADY, mask=2, pan=0)
    game.call("ff8.sfx_play", id=STEADY, mask=4, pan=127)
    frames = []
    for target in {"mask": 0}, {"mask": 6}, {"all": True}:
        game.call("ff8.sfx_set", target, volume=0)
        frames.append(game.advance(SETTLED) - 1)
    assert gains_at(daemon.finish(), frames).tolist() == [[1, 1], [0, 1], [0, 0]]


def test_script_numbers_map_to_ids(daemon, client, tmp_path):
    ids = {30: 30, 10228: 2378, 210001: 151, 220037: 217, 240002: 372, 300003: 713, 350004: 984,
           400005: 1235, 410006: 1516, 420007: 1927, 500006: 2790, 690000: 2060, 690001: 1961,
           230040: 40}
    open_game(client, tmp_path,
              effects={id: pcm_effect(np.full(100, id / 32768)) for id in ids.values()})
    for number, id in ids.items():
        assert client.call("ff8.sfx_play", number=number)["sound"] == f"ff8/{id}"
        client.advance(100)
    assert (daemon.finish()["FL"][50::100] * 32768).tolist() == list(ids.values())


@pytest.mark.parametrize("exact", [True, False])
def test_volume_goes_through_the_table_times_the_master(daemon, client, tmp_path, exact):
    open_game(client, tmp_path, exe=program() if exact else None)
    frames, expected = [], []
    for volume, master in (127, 100), (100, 100), (64, 100), (1, 100), (0, 100), (90, 40), (127, 0):
        client.call("ff8.sfx_master", volume=master)
        client.call("ff8.sfx_play", id=STEADY, mask=1, volume=volume)
        frames.append(client.advance(SETTLED) - 1)
        gain = table_gain(EFFECT_VOLUMES, volume) if exact else volume / 127
        expected.append([gain * master / 100] * 2)
    np.testing.assert_allclose(gains_at(daemon.finish(), frames), expected, rtol=1e-5)


@pytest.mark.parametrize("exact, expected", [
    (True, {0: (1, 0), 34: (1, 10 ** -0.6), 64: (1, 1), 114: (0.1, 1), 127: (0, 1)}),
    (False, {0: (1, 0), 32: (1, 0.5), 64: (1, 1), 106: (1 / 3, 1), 127: (0, 1)}),
])
def test_pan_is_a_balance(daemon, client, tmp_path, exact, expected):
    open_game(client, tmp_path, exe=program() if exact else None)
    frames = []
    for pan in expected:
        client.call("ff8.sfx_play", id=STEADY, mask=1, pan=pan)
        frames.append(client.advance(SETTLED) - 1)
    np.testing.assert_allclose(gains_at(daemon.finish(), frames), [*expected.values()], rtol=1e-5)


def test_pitch_is_in_percent(daemon, game):
    game.call("ff8.sfx_play", id=TONE, mask=1, pitch=150)
    faster = hear(game, 4800)
    game.call("ff8.sfx_set", mask=1, pitch=50, steps=20)
    ramp, slower = hear(game, 200 * MS), hear(game, 4800)
    render = daemon.finish()
    assert frequency(render[faster]["FL"]) == pytest.approx(1.5 * TONE_HERTZ, abs=0.1)
    assert frequency(render[ramp]["FL"][90 * MS:110 * MS]) == pytest.approx(TONE_HERTZ, abs=10)
    assert frequency(render[slower]["FL"]) == pytest.approx(0.5 * TONE_HERTZ, abs=0.1)


@pytest.mark.parametrize("steps, milliseconds", [(1, 50), (5, 50), (6, 60), (40, 400)])
def test_a_ramp_moves_the_volume_through_the_table(daemon, game, steps, milliseconds):
    game.call("ff8.sfx_play", id=STEADY, mask=1)
    game.advance(640)
    game.call("ff8.sfx_set", mask=1, volume=27, steps=steps)
    take = hear(game, 500 * MS)
    volumes = np.interp(range(500 * MS), [0, milliseconds * MS], [127, 27])
    np.testing.assert_allclose(daemon.finish()[take]["FL"] / VALUE,
                               table_gain(EFFECT_VOLUMES, volumes), rtol=0.025)


def test_volume_and_pan_have_a_ramp_each(daemon, game):
    game.call("ff8.sfx_play", id=STEADY, mask=1)
    game.advance(640)
    game.call("ff8.sfx_set", mask=1, volume=67, steps=40)
    game.call("ff8.sfx_set", mask=1, pan=24, steps=20, at=640 + 100 * MS)
    take = hear(game, 500 * MS)
    times = np.arange(500 * MS) / MS
    left = table_gain(EFFECT_VOLUMES, np.interp(times, [0, 400], [127, 67]))
    right = left * table_gain(PANS, np.interp(times, [100, 300], [64, 24]))
    np.testing.assert_allclose(daemon.finish()[take].samples / VALUE,
                               np.column_stack([left, right]), rtol=0.01)


def test_calls_need_not_wait_for_the_open_or_the_decoding(daemon, client, tmp_path):
    open_game(daemon.connect(), tmp_path, exe=program())
    client.notify("ff8.open", path=tmp_path)
    client.notify("ff8.sfx_play", id=STEADY, mask=1)
    client.notify("ff8.sfx_set", mask=1, volume=100)
    take = hear(client, 100)
    assert not client.take_events("error")
    assert_heard(daemon.finish()[take], np.full(100, VALUE * table_gain(EFFECT_VOLUMES, 100)))


def test_a_set_or_a_stop_reaches_an_effect_that_is_still_decoding(start_daemon, tmp_path):
    """On a running clock, unlike the manual one, commands overtake a start that waits."""
    daemon = start_daemon(manual_clock=False)
    client = daemon.connect()
    long = pcm_effect(np.full(9 * RATE, VALUE))
    open_game(client, tmp_path, effects={3: long, 4: long})
    client.notify("ff8.sfx_play", id=3, mask=1, pan=0)
    client.notify("ff8.sfx_set", mask=1, volume=64)
    client.notify("ff8.sfx_play", id=4, mask=2, pan=127, voice=2)
    client.notify("ff8.sfx_stop", mask=2)
    client.call("sync")
    assert client.wait_event("voice.ended", voice=2)["reason"] == "stopped"
    wait_until(lambda: any(voice["position_ms"] > 50 for voice in client.call("status")["voices"]),
               "the effect to play")
    render = daemon.finish()
    assert render.sounding() == {"FL"}
    assert peak(render["FL"]) == pytest.approx(VALUE * 64 / 127)


def test_each_client_has_its_own_tables_and_master(daemon, game, tmp_path):
    other = daemon.connect(name="other")
    open_game(other, tmp_path / "other")
    other.call("ff8.sfx_master", volume=50)
    other.call("ff8.sfx_play", id=STEADY, mask=2, volume=64, pan=127)
    game.call("ff8.sfx_play", id=STEADY, mask=1, volume=64, pan=0)
    frame = game.advance(SETTLED) - 1
    assert gains_at(daemon.finish(), frame) == pytest.approx(
        [table_gain(EFFECT_VOLUMES, 64), 0.5 * 64 / 127], rel=1e-5)


def test_values_outside_the_games_ranges_are_refused(game):
    for name, value in ("volume", 128), ("pan", 128), ("pan", -1), ("pitch", 0), ("number", 5):
        with refused("bad_argument", name):
            game.call("ff8.sfx_play", {name: value}, id=STEADY)
    with refused("bad_argument", "volume"):
        game.call("ff8.sfx_master", volume=101)
    with refused("bad_argument", "all"):
        game.call("ff8.sfx_stop", all=False)


def test_too_few_slots_for_a_channel(start_daemon, tmp_path):
    client = start_daemon(voices=8).connect()
    open_game(client, tmp_path)
    assert client.call("ff8.sfx_play", id=STEADY, mask=1 << 6)["channel"] == 7
    with refused("limit", "--voices"):
        client.call("ff8.sfx_play", id=STEADY, mask=1 << 7)
