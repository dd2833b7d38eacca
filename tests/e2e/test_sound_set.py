"""sound.set: limits on a sound's voices, variants and random spreads."""

import numpy as np
import pytest
from harness import RATE, frequency, read_wav, refused, run_ctl, tone, wav_bytes, write_wav

STEP = 1000  # frames between plays


@pytest.fixture
def game(client):
    """Sounds a, b and c are told apart by their level."""
    for number, name in enumerate("abc", 1):
        client.call("sound.load", sound=name, data=wav_bytes(np.full((500, 2), number / 10)))
    return client


def play_many(client, count, sound="step"):
    for _ in range(count):
        client.notify("voice.play", sound=sound)
        client.advance(STEP)


def heard(daemon):
    return list(np.round(daemon.finish()["FL"][250::STEP] * 10).astype(int))


def endings(client):
    return [(event["voice"], event["reason"]) for event in client.take_events("voice.ended")]


def test_variants_never_repeat_and_follow_the_seed(daemon, game):
    for seed in 1, 1, 2:
        game.call("sound.set", sound="step", variants=["a", "b", "c"], seed=seed)
        play_many(game, 60)
    assert "step" in game.call("sound.list")["sounds"]
    first, again, other = np.reshape(heard(daemon)[:180], (3, 60)).tolist()
    assert first == again != other
    assert all(np.diff(first)) and all(10 < first.count(number) < 30 for number in (1, 2, 3))


def test_spreads_fill_their_range_and_outlast_a_set(daemon, client):
    client.call("sound.load", sound="s", data=wav_bytes(np.outer(tone(2000, RATE, 0.5), [1, 1])))
    client.call("sound.set", sound="s", pitch_spread=0.1)
    client.call("sound.set", sound="s", gain_spread=0.5)
    for _ in range(40):
        client.call("voice.play", sound="s", voice=1, gain=0.5)
        client.advance(2400)
        client.call("voice.set", voice=1, gain=1, pitch=2)
        client.advance(2400)
    parts = daemon.finish()["FL"][:192000].reshape(40, 2, 2400)[:, :, 400:]
    gains = parts.std(axis=2) * 2 ** 0.5 / [0.25, 0.5]
    pitches = np.array([[frequency(part) for part in pair] for pair in parts]) / [2000, 4000]
    for factors, spread in (gains, 0.5), (pitches, 0.1):
        assert np.allclose(factors[:, 0], factors[:, 1], rtol=0.005)
        assert -1.02 < (factors.min() - 1) / spread < -0.7
        assert 0.7 < (factors.max() - 1) / spread < 1.02


def test_a_play_over_the_limit_replaces_the_oldest_and_takes_its_slot(game):
    game.call("sound.set", sound="step", variants=["a", "b"], max_voices=2)
    for voice in range(100, 130):
        game.call("voice.play", sound="a", voice=voice, loop=True)
    for voice in 1, 2, 3, 4:
        game.call("voice.play", sound="step", voice=voice, loop=True)
        game.advance(STEP)
    assert endings(game) == [(1, "replaced"), (2, "replaced")]
    game.call("sound.set", sound="step", max_voices=1)
    game.call("voice.play", sound="step", voice=5, loop=True)
    game.advance(STEP)
    assert sorted(endings(game)) == [(3, "replaced"), (4, "replaced")]


def test_the_gap_is_between_the_frames_of_plays_that_started(game):
    game.call("sound.set", sound="a", min_gap_ms=20)
    for voice, at in (4, 1060 + 960), (1, 100), (2, 100 + 959), (3, 100 + 960):
        game.call("voice.play", sound="a", voice=voice, at=at)
    game.advance(4800)
    assert endings(game) == [(1, "finished"), (2, "dropped"), (3, "finished"), (4, "finished")]


def test_a_dropped_play_does_not_let_a_variant_repeat(daemon, game):
    game.call("sound.set", sound="step", variants=["a", "b"], min_gap_ms=30)
    play_many(game, 12)
    levels = heard(daemon)[:12]
    assert not any(levels[1::2]) and levels[::2] in ([1, 2] * 3, [2, 1] * 3)


def test_bad_settings_change_nothing(daemon, game):
    game.call("sound.set", sound="step", variants=["a"])
    with refused("not_found", "variants[1]", "nothing"):
        game.call("sound.set", sound="step", variants=["b", "nothing"], gain_spread=1)
    with refused("not_found", "variants[0]", "step"):
        game.call("sound.set", sound="walk", variants=["step"])
    with refused("not_found", "walk"):
        game.call("sound.set", sound="walk", max_voices=1)
    for bad in {"variants": ["b", "b"]}, {"variants": ["b"] * 65}, {"pitch_spread": 1.5}:
        with refused("bad_argument", *bad):
            game.call("sound.set", sound="step", **bad)
    play_many(game, 2)
    game.call("sound.unload", sound="a")
    with refused("not_found", "variant", "step", '"a"'):
        game.call("voice.play", sound="step")
    game.call("sound.unload", sound="step")
    assert game.call("sound.list")["sounds"] == ["b", "c"]
    assert heard(daemon)[:2] == [1, 1]


def test_ffsndctl_sets_variants_from_a_bank(daemon, tmp_path):
    (tmp_path / "bank").mkdir()
    for number in 1, 2:
        write_wav(tmp_path / f"bank/{number}.wav", np.full((500, 2), number / 10))
    operator = daemon.operator()
    operator.call("bank.load", bank="b", path=tmp_path / "bank")
    run_ctl("--socket", daemon.socket, "sound", "set", "step", "--variants", "b/1,b/2")
    play_many(operator, 4)
    assert heard(daemon)[:4] in ([1, 2, 1, 2], [2, 1, 2, 1])


def test_a_trace_that_begins_midway_replays_the_same_draws(daemon, game, tmp_path):
    operator = daemon.operator()
    game.call("sound.load", sound="gone", data=wav_bytes(np.zeros(10)))
    game.call("sound.set", sound="step", variants=["gone", "a", "b", "c"], max_voices=3,
              gain_spread=0.5, pitch_spread=0.2)
    game.call("sound.unload", sound="gone")
    for _ in range(6):
        game.notify("voice.play", sound="step", loop=True, gain=0.3)
    game.advance(6400)
    operator.call("trace.start", path=tmp_path / "trace")
    game.advance(640)
    game.call("voice.set", all=True, gain=0.5)
    play_many(game, 10)
    game.call("voice.stop", all=True)
    play_many(game, 10)
    operator.call("trace.stop")
    run_ctl("trace", "replay", tmp_path / "trace", "--output", tmp_path / "replay.wav")
    replayed, live = read_wav(tmp_path / "replay.wav")["FL"], daemon.finish()["FL"]
    assert np.allclose(replayed[500:20000], live[6900:26400], atol=1e-3)
    assert np.array_equal(replayed[12000:20000], live[18400:26400]) and live[18400:].any()


def test_the_library_restores_settings_and_their_loops(daemon, start_game, tmp_path):
    for name in "ab":
        write_wav(tmp_path / f"{name}.wav", tone(500, 4800, 0.1), loop=(0, 4800))
    game = start_game(daemon.socket, go="""
        OK(ffsnd_sound_load(audio, "a", "a.wav", NULL, NULL));
        OK(ffsnd_sound_load(audio, "b", "b.wav", NULL, NULL));
        const char *names[] = {"a", "b"};
        ffsnd_sound_set(audio, "hum", WITH(sound_set_options, .variants = names,
                                           .variant_count = 2, .min_gap_ms = ffsnd_float(10)));
        ffsnd_sound_set(audio, "hum", WITH(sound_set_options, .max_voices = ffsnd_int(2)));
        ffsnd_sound_set(audio, "idle", WITH(sound_set_options, .variants = names,
                                            .variant_count = 1));
        for (int voice = 1; voice <= 2; voice++) {
            ffsnd_voice_play(audio, "hum", VOICE(.voice = voice));
            OK(ffsnd_clock_advance(audio, 1000));
        }
        OK(ffsnd_sync(audio));""", more="""
        OK(ffsnd_clock_advance(audio, 1000));
        ffsnd_voice_play(audio, "hum", VOICE(.voice = 3));
        ffsnd_voice_play(audio, "hum", VOICE(.voice = 4));
        ffsnd_voice_play(audio, "idle", VOICE(.voice = 5));
        OK(ffsnd_clock_advance(audio, 1000));""")
    game.run("go")
    daemon.kill()
    game.wait_event("disconnected")
    daemon.start()
    game.wait_event("reconnected")
    game.run("more")
    assert not game.take_events("error")
    assert sorted((event["voice"], event["fields"]["reason"])
                  for event in game.take_events("voice.ended")) == [(1, "replaced"), (4, "dropped")]
