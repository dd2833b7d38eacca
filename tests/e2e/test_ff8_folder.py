"""Opening a Final Fantasy VIII folder: its files, its program, and packs of replacements."""

import numpy as np
import pytest

from builders.ff8 import EFFECT_VOLUMES, PANS, SONG_VOLUMES, pcm_effect, program, write_tree
from ff8_game import (PART_KEYS, STEADY, STEADY_SONG, VALUE, game_files, held, keys_heard,
                      open_game, table_gain)
from harness import RATE, refused, run, wait_until, wav_bytes, write_wav
from decoding import assert_heard, hear, looped, noise

MUSIC = "data/music/dmusic/ogg"
SAMPLES = noise(3000)


def hear_call(client, method, frames=8000, **params):
    client.call(method, params)
    take = hear(client, frames)
    client.call("reset")
    client.advance(1024)
    return take


@pytest.mark.parametrize("respell", [str, str.lower, str.upper])
def test_files_are_found_in_any_letter_case(daemon, client, tmp_path, respell):
    write_tree(tmp_path, {respell(name): data for name, data in game_files(exe=program()).items()})
    # Seven segments, one stream, and the concert.
    assert client.call("ff8.open", path=tmp_path) == {"sounds": 2, "songs": 9, "tables": "exe"}
    assert client.call("sound.list", bank="ff8")["sounds"] == ["ff8/1", "ff8/2"]
    effect = hear_call(client, "ff8.sfx_play", id=STEADY)
    stream = hear_call(client, "ff8.music_play", song=STEADY_SONG)
    song = hear_call(client, "ff8.music_play", song=5)
    render = daemon.finish()
    for take in effect, stream:
        assert_heard(render[take], np.full(8000, VALUE))
    assert keys_heard(render[song]) == {"005s-battle"}


def test_a_wrong_folder_says_what_was_looked_for_and_where(client, tmp_path):
    for method, params in (("ff8.sfx_play", {"id": 1}), ("ff8.music_play", {"song": 5}),
                           ("ff8.music_cross", {"song": 5}), ("ff8.concert", {"mask": 2})):
        with refused("not_found", "ff8.open"):
            client.call(method, params)
    open_game(client, tmp_path / "game")
    for folder in tmp_path, tmp_path / "missing", tmp_path / "game/Data":
        with refused("not_found", "Data/Sound/audio.fmt", folder):
            client.call("ff8.open", path=folder)
    gone = tmp_path / "gone"
    for name, value in ("exe", gone), ("instruments", gone), ("mods", [tmp_path, gone]):
        with refused("not_found", f"{name}: ", gone):
            client.call("ff8.open", {name: value}, path=tmp_path / "game")
    (tmp_path / "pack.zip").write_bytes(b"PK")
    with refused("bad_argument", "pack.zip", "folder"):
        client.call("ff8.open", path=tmp_path / "game", mods=[tmp_path / "pack.zip"])
    assert client.call("ff8.sfx_play", id=STEADY)["sound"] == "ff8/1"


def test_without_the_instruments_only_segments_fail(client, tmp_path):
    files = game_files()
    del files["Data/Music/dmusic/FF8.dls"]
    client.call("ff8.open", path=write_tree(tmp_path, files))
    with refused("not_found", tmp_path / "Data/Music/dmusic/FF8.dls"):
        client.call("ff8.music_play", song=5)
    assert client.call("ff8.music_play", song=STEADY_SONG)["kind"] == "stream"


def test_a_program_from_elsewhere_gives_the_tables(daemon, client, tmp_path):
    other = tmp_path / "other.exe"
    other.write_bytes(program())
    opened = open_game(client, tmp_path / "game", exe=b"MZ", options={"exe": other})
    assert opened["tables"] == "exe"
    take = hear_call(client, "ff8.sfx_play", id=STEADY, volume=64)
    assert_heard(daemon.finish()[take], np.full(8000, VALUE * table_gain(EFFECT_VOLUMES, 64)))


OTHER_BUILDS = {
    "none": None,
    "not a program": b"#!/bin/sh\n",
    "cut short": program()[:0x1000],
    "tables moved": program(effect_volumes=[0] + EFFECT_VOLUMES[:-1]),
    "a table that dips": program(effect_volumes=EFFECT_VOLUMES[:50] + [0] + EFFECT_VOLUMES[51:]),
    "pans reversed": program(pans=PANS[::-1]),
    "music above full level": program(song_volumes=SONG_VOLUMES[:-1] + [600]),
    "no music table": program(song_volumes=[0] * 128),
}


@pytest.mark.parametrize("build", OTHER_BUILDS)
def test_another_build_gets_approximate_tables(daemon, client, tmp_path, build):
    open_game(client, tmp_path / "first", exe=program())
    assert open_game(client, tmp_path / "next", exe=OTHER_BUILDS[build])["tables"] == "approximate"
    take = hear_call(client, "ff8.sfx_play", id=STEADY, volume=64)
    assert_heard(daemon.finish()[take], np.full(8000, VALUE * 64 / 127))
    assert any("FF8_EN.exe" in line and "approximate" in line for line in daemon.log().splitlines())


def test_the_programs_table_names_songs(daemon, client, tmp_path):
    open_game(client, tmp_path, segments={"Chocoworld.sgt": held(50), "_Missing.sgt": held(51)},
              exe=program(names={101: "chocoworld.SGT", 5: "013s-battle2.sgt"}))
    named, renamed, numbered = (hear_call(client, "ff8.music_play", song=id) for id in (101, 5, 41))
    with refused("not_found", "song 102"):
        client.call("ff8.music_play", song=102)
    render = daemon.finish()
    assert keys_heard(render[named], {"Chocoworld": 50})
    assert keys_heard(render[renamed]) == {"013s-battle2"}
    assert keys_heard(render[numbered]) == {"041s-field"}


def test_segments_that_a_mod_has_moved_are_found(client, tmp_path):
    write_tree(tmp_path, {"Data/Music/dmusic_backup/004s-run.sgt": held(60)})
    open_game(client, tmp_path)
    assert "dmusic_backup" in client.call("ff8.music_play", song=4)["path"]


def test_a_client_may_leave_while_its_game_opens(daemon, client, tmp_path):
    write_tree(tmp_path, game_files(exe=program()))
    for _ in range(30):
        with daemon.connect() as leaver:
            leaver.notify("ff8.open", path=tmp_path)
            leaver.notify("ff8.sfx_play", id=STEADY)
            leaver.notify("ff8.music_play", song=STEADY_SONG)

    def all_is_freed():
        client.advance(RATE // 5)
        status = client.call("status")
        return len(status["clients"]) == 2 and status["stats"]["sound_bytes"] == 0

    wait_until(all_is_freed, "the clients' memory to be freed")


def tagged_flac(folder, *tags):
    run("flac", "-f", *(f"--tag={tag}" for tag in tags),
        write_wav(folder / "source.wav", SAMPLES, bits=16))
    return (folder / "source.flac").read_bytes()


def test_a_pack_replaces_effects_by_id(daemon, client, tmp_path):
    original = noise(2000, seed=2)
    first = write_tree(tmp_path / "first", {
        "SFX/1.WAV": wav_bytes(SAMPLES), "SFX/10.wav": wav_bytes(SAMPLES),
        "SFX/11.flac": tagged_flac(tmp_path, "LOOPSTART=500", "LOOPLENGTH=1000"),
        "SFX/12.ogg": b"half a download", "SFX/battle_13.wav": wav_bytes(SAMPLES),
        "SFX/config.toml": b"[13]\nskip = true\n"})
    second = write_tree(tmp_path / "second", {
        "sfx/10.wav": wav_bytes(-SAMPLES), "sfx/7.wav": wav_bytes(-SAMPLES)})
    opened = open_game(client, tmp_path / "game", options={"mods": [first, second]},
                       effects={id: pcm_effect(original) for id in range(10, 14)})
    assert opened["sounds"] == 7
    expected = {
        1: looped(SAMPLES, 0, 3000, 8000),  # the game's entry loops
        7: -SAMPLES,  # the game's entry is empty
        10: SAMPLES,
        11: looped(SAMPLES, 500, 1500, 8000),
        12: original,
        13: original,
    }
    takes = {id: hear_call(client, "ff8.sfx_play", id=id) for id in expected}
    render = daemon.finish()
    for id, take in takes.items():
        assert_heard(render[take], expected[id])
    assert "12.ogg" in daemon.log()


def test_a_pack_replaces_songs_by_plain_name(daemon, client, tmp_path):
    first = write_tree(tmp_path / "first", {
        f"{MUSIC}/battle.flac": tagged_flac(tmp_path, "LOOPSTART=1000"),
        f"{MUSIC}/lose.wav": wav_bytes(SAMPLES), f"{MUSIC}/wind.wav": wav_bytes(SAMPLES),
        f"{MUSIC}/field_squall.wav": wav_bytes(SAMPLES)})
    second = write_tree(tmp_path / "second", {
        "Music/Battle.wav": wav_bytes(-SAMPLES), "Music/001s-win.wav": wav_bytes(-SAMPLES)})
    open_game(client, tmp_path / "game", exe=program(), options={"mods": [first, second]})
    client.call("ff8.sfx_master", volume=50)
    client.call("ff8.music_volume", volume=100)
    client.advance(512)
    whole, gain = looped(SAMPLES, 0, 3000, 8000), table_gain(SONG_VOLUMES, 100)
    expected = {5: gain * looped(SAMPLES, 1000, 3000, 8000), 0: gain * whole, 1: -gain * whole,
                STEADY_SONG: 0.5 * table_gain(EFFECT_VOLUMES, 100) * whole}
    takes = {song: hear_call(client, "ff8.music_play", song=song) for song in [*expected, 41]}
    assert client.call("ff8.music_play", song=5) == {
        "song": 5, "kind": "stream", "channel": 0, "path": f"{first}/{MUSIC}/battle.flac"}
    render = daemon.finish()
    for song, samples in expected.items():
        assert_heard(render[takes[song]], samples)
    assert keys_heard(render[takes[41]]) == {"041s-field"}


@pytest.mark.parametrize("replaced, original", [("a", "b"), ("b", "a")])
def test_a_pack_may_replace_some_parts_of_the_concert(daemon, client, tmp_path, replaced, original):
    steady = wav_bytes(np.full(20000, VALUE))
    pack = write_tree(tmp_path / "pack", {f"{MUSIC}/concert-part{replaced}.wav": steady})
    open_game(client, tmp_path / "game", options={"mods": [pack]})
    take = hear_call(client, "ff8.concert", mask=0b110)
    render = daemon.finish()[take]
    assert keys_heard(render, PART_KEYS) == {original}
    assert np.mean(render["FL"]) == pytest.approx(VALUE, abs=0.005)


def test_a_modder_needs_only_ffsndctl(daemon, tmp_path):
    write_tree(tmp_path / "game", game_files(effects={69: pcm_effect(SAMPLES)}))
    assert "approximate" in daemon.ctl("ff8", "open", "game", cwd=tmp_path).stdout
    operator = daemon.operator()
    daemon.ctl("ff8", "sfx-play", "69")
    effect = hear(operator, 4000)
    daemon.ctl("ff8", "music-play", "--song", "5")
    song = hear(operator, 8000)
    render = daemon.finish()
    assert_heard(render[effect], SAMPLES)
    assert keys_heard(render[song]) == {"005s-battle"}
