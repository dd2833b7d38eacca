"""Final Fantasy VIII's songs: streams, segments, the two channels and the concert."""

import numpy as np
import pytest

from builders import dls, segments
from builders.ff8 import AMBIENT_IDS, EFFECT_VOLUMES, SONG_VOLUMES, akao, program
from builders.segments import QUARTER, note
from ff8_game import (KEYS, PART_KEYS, QUARTER_FRAMES, STEADY_SONG, VALUE, held, key_level,
                      keys_heard, open_game, segment, table_gain)
from harness import RATE, onset, peak, refused, wav_bytes
from decoding import assert_heard, hear, looped, noise

MS = RATE // 1000
BATTLE, FIELD, SEA = 5, 41, 44
SEA_SAMPLES = noise(RATE, 2) / 2


@pytest.fixture
def game(client, tmp_path):
    open_game(client, tmp_path, exe=program(), segments={"007s-end.sgt": b"RIFF junk"},
              streams={"044-sea.wav": wav_bytes(SEA_SAMPLES, loop=(1000, 40000))})
    return client


def hear_settled(client):
    client.advance(50 * MS)
    return hear(client, 200 * MS)


def test_an_akao_blob_names_its_song(daemon, game, tmp_path):
    takes = {}
    for song, name in (0, "000s-Lose"), (BATTLE, "005s-battle"), (99, "099-joriku2"):
        assert game.call("ff8.music_play", akao=akao(song)) == {
            "song": song, "kind": "segment", "channel": 0,
            "path": f"{tmp_path}/Data/Music/dmusic/{name}.sgt"}
        takes[name] = hear_settled(game)
    assert game.call("ff8.music_play", akao=b"AKAO\x0c")["song"] == 11
    for blob in b"", b"AKAO", b"OKAA\6\0\0\0", b"akao\6", b"AKAO\0\1":
        with refused("bad_argument", "akao"):
            game.call("ff8.music_play", akao=blob)
    render = daemon.finish()
    for name, take in takes.items():
        assert keys_heard(render[take]) == {name}


def test_the_ambient_ids_stream_and_all_others_are_segments(client, tmp_path):
    ids = set(range(100)) - {43}
    open_game(client, tmp_path, segments={f"{id:03}s-song.sgt": held(60) for id in ids},
              streams={f"{id:03}-song.wav": wav_bytes(noise(1000)) for id in ids})
    kinds = {}
    for id in ids:
        kinds[id] = client.call("ff8.music_play", song=id)["kind"]
        client.advance(256)
        assert client.call("music.status")["state"] == "playing"
    assert kinds == {id: "stream" if id in AMBIENT_IDS else "segment" for id in ids}


def test_a_stream_loops_by_its_sampler_chunk_or_whole(daemon, game):
    game.call("ff8.music_play", song=SEA)
    sea = hear(game, 2 * RATE)
    game.call("ff8.music_play", song=STEADY_SONG)
    wind = hear_settled(game)
    render = daemon.finish()
    assert_heard(render[sea], looped(SEA_SAMPLES, 1000, 40000, 2 * RATE))
    assert_heard(render[wind], np.full(200 * MS, VALUE))


@pytest.mark.parametrize("repeats, expected", [
    (0, "intro loop - - -"), (2, "intro loop loop loop -"),
    (segments.FOREVER, "intro loop loop loop loop")])
def test_a_segment_loops_as_its_header_says(daemon, client, tmp_path, repeats, expected):
    song = segment(note(0, QUARTER // 2, 60), note(QUARTER, QUARTER // 2, 72), quarters=2,
                   repeats=repeats, loop=(QUARTER, 2 * QUARTER))
    open_game(client, tmp_path, segments={"004s-run.sgt": song})
    client.call("ff8.music_play", song=4)
    takes = [hear(client, QUARTER_FRAMES) for _ in range(5)]
    render = daemon.finish()
    heard = [keys_heard(render[take][:QUARTER_FRAMES // 2], {"intro": 60, "loop": 72}) or {"-"}
             for take in takes]
    assert heard == [{name} for name in expected.split()]


def test_a_segment_has_its_own_table_and_no_master(daemon, game):
    game.call("ff8.music_play", song=FIELD)
    full = hear_settled(game)
    game.call("ff8.sfx_master", volume=10)
    game.call("ff8.music_volume", volume=80)
    lowered = hear_settled(game)
    render, key = daemon.finish(), KEYS["041s-field"]
    assert key_level(render[lowered], key) / key_level(render[full], key) == pytest.approx(
        table_gain(SONG_VOLUMES, 80), rel=1e-3)


def test_a_stream_takes_the_effects_table_and_master(daemon, game):
    game.call("ff8.music_play", song=STEADY_SONG, volume=80)
    game.call("ff8.sfx_master", volume=30)
    take = hear_settled(game)
    assert_heard(daemon.finish()[take],
                 np.full(200 * MS, VALUE * 0.3 * table_gain(EFFECT_VOLUMES, 80)))


def test_a_channel_keeps_its_last_volume(daemon, game):
    def start(channel, **volume):
        game.call("music.stop")
        game.call("ff8.music_play", song=STEADY_SONG, channel=channel, **volume)
        return game.advance(512) - 1

    frames = [start(0, volume=100), start(0), start(1)]
    game.call("ff8.music_volume", channel=1, volume=50, steps=100)
    frames += [start(1), start(0)]
    game.call("ff8.music_volume", volume=70)
    frames += [start(0), start(1)]
    np.testing.assert_allclose(daemon.finish()["FL"][frames] / VALUE, table_gain(
        EFFECT_VOLUMES, [100, 100, 127, 50, 100, 70, 70]), rtol=1e-5)


@pytest.mark.parametrize("start", [{}, {"from": 20}])
def test_the_volume_ramps_through_the_table(daemon, game, start):
    game.call("ff8.music_play", song=STEADY_SONG)
    game.advance(640)
    game.call("ff8.music_volume", start, volume=90, steps=15)
    take = hear(game, 400 * MS)
    volumes = np.interp(range(400 * MS), [0, 300 * MS], [start.get("from", 127), 90])
    gains = daemon.finish()[take]["FL"] / VALUE
    np.testing.assert_allclose(gains[320:], table_gain(EFFECT_VOLUMES, volumes[320:]), rtol=0.01)
    assert peak(np.diff(gains, prepend=1)) < 0.03


@pytest.mark.parametrize("steps, milliseconds", [(1, 50), (3, 60), (16, 320), (50, 1000)])
@pytest.mark.parametrize("method", ["ff8.music_volume", "ff8.music_cross"])
def test_a_music_step_is_20_ms(daemon, game, method, steps, milliseconds):
    """A cross to the song that is playing only ramps its volume."""
    game.call("ff8.music_play", song=STEADY_SONG)
    game.advance(640)
    song = {"song": STEADY_SONG} if method == "ff8.music_cross" else {}
    game.call(method, song, volume=60, steps=steps)
    take = hear(game, 1100 * MS)
    gains = daemon.finish()[take]["FL"] / VALUE
    arrival = np.argmax(gains <= table_gain(EFFECT_VOLUMES, 60) * (1 + 1e-5))
    assert arrival == pytest.approx(milliseconds * MS, abs=2 * MS)


def test_the_song_already_on_the_channel_plays_on(daemon, game):
    game.call("ff8.music_play", song=SEA)
    for method in "ff8.music_play", "ff8.music_cross":
        game.advance(5000)
        assert game.call(method, akao=akao(SEA))["channel"] == 0
    unbroken = slice(0, game.advance(5000))
    game.call("music.stop")
    game.advance(512)
    game.call("ff8.music_play", song=SEA)
    afresh = hear(game, 5000)
    game.call("ff8.music_play", song=SEA, volume=0)
    silenced = hear_settled(game)
    render = daemon.finish()
    assert_heard(render[unbroken], SEA_SAMPLES[unbroken])
    assert_heard(render[afresh], SEA_SAMPLES[:5000])
    assert peak(render[silenced].samples) == 0


def test_a_song_that_has_ended_starts_again(client, tmp_path):
    open_game(client, tmp_path, segments={"001s-win.sgt": segment(note(0, 100), quarters=1)})
    for _ in range(2):
        client.call("ff8.music_play", song=1)
        client.advance(100 * MS)
        assert client.call("music.status")["state"] == "playing"
        client.advance(4 * RATE)
        assert [ended["reason"] for ended in client.take_events("music.ended")] == ["finished"]


def test_a_song_that_cannot_play_changes_nothing(daemon, game, tmp_path):
    game.call("ff8.music_play", song=SEA)
    game.advance(3000)
    for method in "ff8.music_play", "ff8.music_cross":
        with refused("not_found", "008s-*.sgt", tmp_path / "Data/Music/dmusic"):
            game.call(method, song=8, volume=3)
        with refused("not_found", "003-*.wav", tmp_path / "Data/Music/stream"):
            game.call(method, song=3, volume=3)
        with refused("not_found", "ff8.concert"):
            game.call(method, song=43, volume=3)
        with refused("unsupported", "007s-end.sgt"):
            game.call(method, song=7, volume=3)
    game.call("ff8.music_play", song=SEA)
    unbroken = slice(0, game.advance(3000))
    game.call("ff8.music_play", song=STEADY_SONG)
    game.call("ff8.music_play", song=STEADY_SONG, channel=1)
    both = hear_settled(game)
    render = daemon.finish()
    assert_heard(render[unbroken], SEA_SAMPLES[unbroken])
    assert_heard(render[both], np.full(200 * MS, 2 * VALUE))


def test_two_segments_play_at_once_and_stop_singly_or_together(daemon, game):
    game.call("ff8.music_play", song=FIELD)
    game.call("ff8.music_play", song=BATTLE, channel=1)
    takes = [hear_settled(game)]
    game.call("music.stop", channel=0)
    takes.append(hear_settled(game))
    game.call("ff8.music_play", song=FIELD)
    game.advance(1000)
    game.call("music.stop")
    takes.append(hear_settled(game))
    render = daemon.finish()
    assert [keys_heard(render[take]) for take in takes] == [
        {"041s-field", "005s-battle"}, {"005s-battle"}, set()]


def test_a_cross_trades_the_channels(daemon, client, tmp_path):
    open_game(client, tmp_path, streams={"003-left.wav": wav_bytes(np.full((999, 2), (VALUE, 0))),
                                         "006-right.wav": wav_bytes(np.full((999, 2), (0, VALUE)))})
    client.call("ff8.music_play", song=3)
    client.advance(640)
    assert client.call("ff8.music_cross", song=6, volume=100, steps=10)["channel"] == 1
    take = hear(client, 300 * MS)
    assert [music["state"] for music in client.call("status")["music"]] == ["stopped", "playing"]
    assert client.call("ff8.music_cross", song=3)["channel"] == 0
    angle = np.interp(range(300 * MS), [0, 200 * MS], [0, np.pi / 2])
    assert_heard(daemon.finish()[take],
                 VALUE * np.column_stack([np.cos(angle), np.sin(angle) * 100 / 127]), 1e-3)


def test_a_stream_resumes_after_a_battle(daemon, game):
    game.call("ff8.music_play", song=SEA, offset_ms=100)
    before = hear(game, 6400)
    game.call("ff8.music_play", song=BATTLE)
    game.advance(6400)
    game.call("music.stop")
    game.advance(640)
    game.call("ff8.music_play", song=SEA, resume=True)
    after = hear(game, 6400)
    render = daemon.finish()
    assert_heard(render[before][320:], SEA_SAMPLES[4800:][320:6400])
    assert_heard(render[after][320:], SEA_SAMPLES[4800 + 6400:][320:6400])


def test_a_segment_resumes_after_a_battle(daemon, client, tmp_path):
    field = segment(note(0, 100, 60), note(2 * QUARTER, 400, 72))
    open_game(client, tmp_path, segments={"041s-field.sgt": field})
    client.call("ff8.music_play", song=FIELD)
    client.advance(QUARTER_FRAMES)
    client.call("ff8.music_play", song=BATTLE)
    client.advance(3 * QUARTER_FRAMES)
    client.call("ff8.music_play", song=FIELD, resume=True)
    client.advance(10 * MS)
    take = hear(client, 2 * QUARTER_FRAMES)
    render = daemon.finish()[take]
    assert onset(render["FL"], 1e-3) == pytest.approx(QUARTER_FRAMES - 10 * MS, abs=3 * MS)
    assert keys_heard(render[QUARTER_FRAMES:][:200 * MS], {"first": 60, "second": 72}) == {"second"}


def test_xg_substitutes_four_songs(daemon, client, tmp_path):
    open_game(client, tmp_path, options={"xg": True})
    takes = {}
    for song, name in ((1, "001xg-win"), (5, "005xg-battle"), (13, "013xg-battle2"),
                       (47, "047xg-kaiso"), (41, "041s-field")):
        client.call("ff8.music_play", song=song)
        takes[name] = hear_settled(client)
    render = daemon.finish()
    for name, take in takes.items():
        assert keys_heard(render[take]) == {name}


@pytest.mark.parametrize("xg, sounding", [(False, {"FL", "FR"}), (True, {"FL"})])
def test_xg_plays_the_reset_segment_first(daemon, client, tmp_path, xg, sounding):
    xg_on = segments.sysex_track((0, bytes.fromhex("f043104c00007e00f7")))
    pan_left = segments.message(10, 0xB0, 10, 0)
    open_game(client, tmp_path, segments={"Xgon.sgt": segment(pan_left, tracks=[xg_on])},
              options={"xg": xg})
    client.call("ff8.music_play", song=FIELD)
    take = hear(client, 200 * MS)
    render = daemon.finish()[take]
    assert onset(render["FL"], 1e-3) < 5 * MS
    assert render.sounding(0.2 * peak(render.samples)) == sounding


def test_other_instruments(daemon, client, tmp_path):
    octave_up = dls.bank([dls.instrument(0, dls.region())], [dls.wave(unity=dls.UNITY - 12)])
    (tmp_path / "other.dls").write_bytes(octave_up)
    takes = []
    for options in {}, {"instruments": tmp_path / "OTHER.dls"}:
        open_game(client, tmp_path, options=options)
        client.call("ff8.music_play", song=FIELD)
        takes.append(hear_settled(client))
    render = daemon.finish()
    assert [keys_heard(render[take], {"own": 69, "other": 81}) for take in takes] == [
        {"own"}, {"other"}]


def test_the_concerts_mask_chooses_its_parts(daemon, game):
    masks = {0x2: "a", 0x4: "b", 0x8: "c", 0xFF0: "d", 0x1000: "e", 0x7E000: "f", 0x380000: "g",
             0x400000: "h", 0x7FF000: "efgh", 0x3FFFFFF: "abcdefgh", 0x180F0A: "ac"}
    takes = []
    for mask, parts in masks.items():
        assert game.call("ff8.concert", mask=mask) == {"parts": list(parts), "channel": 0}
        takes.append(hear_settled(game))
    with refused("bad_argument", "mask"):
        game.call("ff8.concert", mask=0x7F1)
    render = daemon.finish()
    assert [keys_heard(render[take], PART_KEYS) for take in takes] == list(map(set, masks.values()))


def test_the_concerts_parts_keep_in_step(daemon, client, tmp_path):
    def part(pan):
        return segment(segments.message(0, 0xB0, 10, pan), note(333, 200), quarters=1,
                       repeats=segments.FOREVER)

    open_game(client, tmp_path, segments={"043a-concert-parta.sgt": part(0),
                                          "043h-concert-parth.sgt": part(127)})
    client.call("ff8.concert", mask=0x400002)
    takes = [hear(client, QUARTER_FRAMES) for _ in range(4)]
    render = daemon.finish()
    for take in takes:
        left, right = (onset(render[take][side], 0.3 * peak(render[side])) for side in ("FL", "FR"))
        assert left == pytest.approx(right, abs=2)
        assert left == pytest.approx(333 * QUARTER_FRAMES / QUARTER, abs=3 * MS)
