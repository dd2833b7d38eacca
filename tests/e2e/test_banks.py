"""Folders and audio.fmt as banks, and the memory budget that their sounds give way to."""

import os

import pytest

from builders.ff8 import Effect, adpcm_effect, audio_files, pcm_effect, write_bank, write_tree
from builders.recordings import plain_wave, u8, wave_format
from harness import RATE, refused, tone, wav_bytes
from decoding import assert_heard, hear, hear_sound, looped, noise, sox_decode

MONO, STEREO = noise(3000), noise(3000, 2, seed=2)
MIB = 1 << 20


def load_index(client, folder, effects, **options):
    return client.call("bank.load", bank="b", path=write_bank(folder, effects, **options))["sounds"]


def names(client):
    return client.call("sound.list", bank="b")["sounds"]


def sound_bytes(client):
    return client.call("status")["stats"]["sound_bytes"]


def test_a_folder_names_its_recordings_by_stem(daemon, client, tmp_path):
    write_tree(tmp_path, {
        "Door.WAV": wav_bytes(MONO), "step.left.wav": wav_bytes(STEREO), "broken.ogg": b"junk",
        "readme.txt": b"", "Thumbs.db": b"", "._Door.WAV": b"", "more.wav/inner.wav": b""})
    os.mkfifo(tmp_path / "pipe.wav")
    assert client.call("bank.load", bank="b", path=tmp_path) == {"sounds": 3}
    assert names(client) == ["b/broken", "b/Door", "b/step.left"]
    assert sound_bytes(client) == 0
    with refused("unsupported", "broken.ogg"):
        client.call("sound.info", sound="b/broken")
    with refused("not_found", "b/window"):
        client.call("voice.play", sound="b/window")
    door, step = hear_sound(client, "b/door", 3100), hear_sound(client, "b/step.left", 3100)
    render = daemon.finish()
    assert_heard(render[door], MONO)
    assert_heard(render[step], STEREO)


def test_of_two_files_with_one_stem_the_lossless_one_plays(client, tmp_path):
    write_tree(tmp_path, {"hit.mp3": wav_bytes(MONO), "hit.wav": wav_bytes(STEREO)})
    assert client.call("bank.load", bank="b", path=tmp_path) == {"sounds": 1}
    assert client.call("sound.info", sound="b/hit")["channels"] == 2


def test_stems_match_exactly_or_else_in_any_case(client, tmp_path):
    frames = {"Épée": 1, "ВЗРЫВ": 2, "hit": 3, "Hit": 4, os.fsdecode(b"Latin-1 \xe9"): 5}
    write_tree(tmp_path, {f"{stem}.wav": wav_bytes(noise(count)) for stem, count in frames.items()})
    assert client.call("bank.load", bank="b", path=tmp_path) == {"sounds": 5}
    assert [client.call("sound.info", sound=f"b/{stem}")["frames"]
            for stem in ("éPÉE", "взрыв", "hit", "Hit")] == [1, 2, 3, 4]


def test_a_voice_outlives_its_bank(daemon, client, tmp_path):
    client.call("bank.load", bank="b", path=write_tree(tmp_path, {"hit.wav": wav_bytes(MONO)}))
    client.call("voice.play", sound="b/hit", pan_law="balance")
    client.call("bank.unload", bank="b")
    with refused("not_found", "b/hit"):
        client.call("voice.play", sound="b/hit")
    take = hear(client, 4000)
    assert sound_bytes(client) == 0
    assert_heard(daemon.finish()[take], MONO)


@pytest.mark.parametrize("ff7", [False, True])
def test_an_index_keeps_its_ids_and_loops(daemon, client, tmp_path, ff7):
    adpcm = adpcm_effect(STEREO / 2, loop=(4 * 700, 4 * 2501))
    (tmp_path / "reference.wav").write_bytes(plain_wave(adpcm.shape, adpcm.data))
    effects = {
        1: (pcm_effect(MONO), MONO),
        4: (pcm_effect(STEREO, loop=(4 * 1000, 4 * 1500)), looped(STEREO, 1000, 1500, 7000)),
        5: (Effect(wave_format(bits=8), u8(MONO), (1000, 1500)), looped(MONO, 1000, 1500, 7000)),
        6: (adpcm, looped(sox_decode(tmp_path / "reference.wav"), 700, 2501, 7000)),
        9: (pcm_effect(MONO, loop=(0, 100)), looped(MONO, 0, 3000, 7000)),
    }
    entries = {number: effect for number, (effect, _) in effects.items()}
    assert load_index(client, tmp_path, entries, ff7=ff7, last=12) == len(effects)
    assert names(client) == [f"b/{number}" for number in effects]
    for empty in 0, 2, 12, 13:
        with refused("not_found", f"b/{empty}"):
            client.call("sound.info", sound=f"b/{empty}")
    takes = [hear_sound(client, name, 7000) for name in names(client)]
    render = daemon.finish()
    for take, (_, expected) in zip(takes, effects.values()):
        assert_heard(render[take], expected)


def test_the_shape_of_the_games_entry_69(client, tmp_path):
    effect = adpcm_effect(tone(440, 65 * 1012), 22050, loop=(47844, 130622))
    assert len(effect.data) == 33280
    load_index(client, tmp_path, {69: effect})
    assert client.call("sound.info", sound="b/69") == {
        "rate": 22050, "channels": 1, "frames": 65780, "loop_start": 23922, "loop_end": 65311}


def test_a_damaged_entry_fails_alone(daemon, client, tmp_path):
    adpcm = adpcm_effect(MONO)
    damaged = {
        1: pcm_effect(MONO, offset=2**32 - 2),
        2: Effect(adpcm.shape, b"\xff" + adpcm.data[1:]),
        3: Effect(wave_format(channels=0), bytes(100)),
        4: Effect(wave_format(tag=0x55), bytes(100)),
        5: pcm_effect(MONO, loop=(90000, 99000)),
    }
    load_index(client, tmp_path, {**damaged, 6: pcm_effect(MONO)})
    for number in damaged:
        with refused("corrupt", "Audio.Dat", f"entry {number}"):
            client.call("sound.info", sound=f"b/{number}")
    client.call("voice.play", sound="b/2", voice=1)
    assert "entry 2" in client.wait_event("error", code="corrupt")["message"]
    take = hear_sound(client, "b/6", 3100)
    assert client.wait_event("voice.ended", voice=1)["reason"] == "failed"
    assert_heard(daemon.finish()[take], MONO)


def test_a_bad_index_leaves_the_old_bank(client, tmp_path):
    load_index(client, tmp_path, {1: pcm_effect(MONO)})
    index, data = audio_files({number: adpcm_effect(MONO) for number in range(1, 4)})
    for code, word, files in (
        ("not_found", "audio.dat", {"audio.fmt": index}),
        ("corrupt", "entry 3", {"audio.fmt": index[:-5], "audio.dat": data}),
        ("corrupt", "audio.fmt", {"audio.fmt": b"", "audio.dat": data}),
        ("corrupt", "audio.fmt", {"audio.fmt": b"Not an index. " * 300, "audio.dat": data}),
        ("limit", "audio.fmt", {"audio.fmt": bytes(17 * MIB), "audio.dat": data}),
    ):
        with refused(code, word):
            client.call("bank.load", bank="b", path=write_tree(tmp_path / "bad", files))
    assert names(client) == ["b/1"]


BUDGET_MIB = 2
SECOND = noise(RATE)


@pytest.fixture
def daemon(start_daemon, tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "ffsnd.conf"
    config.write_text(f"memory_mib = {BUDGET_MIB}\n")
    return start_daemon(config=config)


def fill_budget(client, data):
    """Loads sounds until one is refused, and gives how many fitted."""
    with refused("limit", "memory"):
        for count in range(100):
            client.call("sound.load", sound=f"own{count}", data=data)
    return count


def test_idle_sounds_make_room_and_come_back(daemon, client, tmp_path):
    sounds = {number: noise(RATE, seed=number) / 2 for number in range(1, 41)}
    load_index(client, tmp_path, {number: pcm_effect(each) for number, each in sounds.items()})
    client.call("sound.info", sound="b/1")
    assert len(sounds) * sound_bytes(client) > 1.5 * BUDGET_MIB * MIB
    client.call("voice.play", sound="b/1", pan_law="balance", loop=True)
    client.call("sync")
    for number in sounds:
        client.call("sound.info", sound=f"b/{number}")
        client.advance(64)
        assert sound_bytes(client) <= BUDGET_MIB * MIB
    during = slice(0, client.advance(0))
    client.call("reset")
    client.advance(1024)
    again = hear_sound(client, "b/2", RATE)
    render = daemon.finish()
    assert_heard(render[during], sounds[1][during])
    assert_heard(render[again], sounds[2])


def test_the_sound_unused_for_longest_goes_first(client, tmp_path):
    write_tree(tmp_path, {f"{number}.wav": wav_bytes(SECOND) for number in range(40)})
    client.call("bank.load", bank="b", path=tmp_path)
    for number in range(1, 40):
        client.call("sound.info", sound=f"b/{number}")
        client.call("sound.info", sound="b/0")
        # Only a sound that is still in memory can do without its file.
        (tmp_path / "0.wav").unlink(missing_ok=True)
    (tmp_path / "1.wav").unlink()
    with refused("not_found", "1.wav"):
        client.call("sound.info", sound="b/1")


def test_loaded_sounds_push_a_banks_out_and_then_meet_the_limit(daemon, client, tmp_path):
    data = wav_bytes(SECOND, bits=16)
    alone = fill_budget(client, data)
    assert alone > 5
    for count in range(alone):
        client.call("sound.unload", sound=f"own{count}")
    assert sound_bytes(client) == 0

    other = daemon.connect(name="other")
    load_index(other, tmp_path, {number: pcm_effect(SECOND) for number in range(1, 11)})
    for name in names(other):
        other.call("sound.info", sound=name)
    assert fill_budget(client, data) == alone
    assert sound_bytes(client) <= BUDGET_MIB * MIB


def test_a_sound_plays_the_same_when_the_budget_has_no_room_for_its_copies(start_daemon, daemon):
    def play(daemon, prepare):
        client = daemon.connect()
        client.call("sound.load", sound="s", data=wav_bytes(SECOND, 44100, bits=16))
        prepare(client)
        before = sound_bytes(client)
        client.call("voice.play", sound="s", loop=True)
        client.advance(3 * RATE)
        return sound_bytes(client) - before, daemon.finish()["FL"]

    no_share, cramped = play(daemon, lambda client: fill_budget(client, wav_bytes(SECOND, bits=16)))
    share, roomy = play(start_daemon(), lambda client: None)
    assert no_share == 0 and 2 < share / (2 * RATE) < 2.5
    assert roomy.any() and (cramped == roomy).all()
