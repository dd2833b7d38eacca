"""Rewritable sounds and queues in a trace's replay, and after the daemon is killed."""

import json

import numpy as np
import pytest
from harness import read_wav, run_ctl
from probes import LEFT, SETTLED, counting, play
from writing import append, create, open_queue, remove, write


def replay(trace):
    again = trace.with_suffix(".wav")
    summary = json.loads(run_ctl("trace", "replay", trace, "--output", again, "--json").stdout)
    return summary["reasons"], read_wav(again).samples


def fill(client, random):
    create(client, 70000, format="u8", rate=22050, channels=2)
    write(client, 0, random.uniform(-0.3, 0.3, (69000, 2)), format="u8")
    open_queue(client, format="s16", rate=44100)
    append(client, *(random.uniform(-0.3, 0.3, size) for size in (5000, 0, 700, 3000)),
           format="s16")
    remove(client)


def change(client, random):
    write(client, int(random.integers(3000)), random.uniform(-0.3, 0.3, (900, 2)), format="u8")
    append(client, random.uniform(-0.3, 0.3, random.integers(1500)), format="s16")
    remove(client)


@pytest.mark.parametrize("manual_clock", [True, False])
def test_a_trace_replays_every_change_on_its_frame(start_daemon, tmp_path, manual_clock):
    daemon, random = start_daemon(manual_clock=manual_clock), np.random.default_rng(3)
    client, operator = daemon.connect(), daemon.operator()
    fill(client, random)
    operator.call("trace.start", path=tmp_path / "a.trace")
    play(client, "ring", loop=True)
    play(client, "queue", loop=True, pitch=1.3)
    for _ in range(20):
        change(client, random)
        if manual_clock:
            client.advance(int(random.integers(700)))
        else:
            client.call("status")
    client.call("voice.stop", all=True)
    client.advance(640) if manual_clock else client.wait_event("voice.ended")
    heard = np.trim_zeros(daemon.finish().samples.ravel())
    reasons, again = replay(tmp_path / "a.trace")
    assert not reasons and len(heard) > 2000
    assert np.array_equal(np.trim_zeros(again.ravel()), heard)


def test_a_trace_takes_up_voices_even_on_a_sound_that_has_lost_its_name(daemon, client, tmp_path):
    sound = counting(6000)
    create(client, len(sound))
    write(client, 0, sound)
    play(client, "ring", **LEFT)
    create(client, 10)
    open_queue(client, first_frame=2**33)
    append(client, *np.split(sound, 6))
    play(client, "queue", pan=1)
    client.advance(1280)
    remove(client)
    daemon.operator().call("trace.start", path=tmp_path / "a.trace")
    client.advance(1280)
    remove(client)
    client.advance(3200)
    daemon.finish()
    again = replay(tmp_path / "a.trace")[1]
    for side in again.T:
        assert np.array_equal(side[SETTLED:4000], sound[1280 + SETTLED:1280 + 4000])


# Every sample tells its own place. The queue holds several times what one message can.
STEPS = dict(
    definitions="""
        static float counting[1 << 20];
        #define FRAMES(first, count) counting + (first), (count) * sizeof(float)
        """,
    begin="""
        for (int i = 0; i < 1 << 20; i++) {
            counting[i] = (float)(i + 1) / (1 << 21);
        }
        OK(ffsnd_sound_create(audio, "ring", FFSND_FORMAT_F32, 48000, 1, 3000));
        OK(ffsnd_sound_write(audio, "ring", 1000, FRAMES(1000, 500)));
        OK(ffsnd_sound_write(audio, "ring", 2999, FRAMES(0, 2)));
        OK(ffsnd_queue_open(audio, "queue", FFSND_FORMAT_F32, 48000, 1));
        OK(ffsnd_queue_append(audio, "queue", FRAMES(0, 700)));
        OK(ffsnd_queue_append(audio, "queue", FRAMES(700, 300)));
        OK(ffsnd_queue_append(audio, "queue", NULL, 0));
        OK(ffsnd_queue_append(audio, "queue", FRAMES(1000, 500)));
        OK(ffsnd_queue_remove(audio, "queue", 9));
        OK(ffsnd_queue_remove(audio, "queue", 1));
        OK(ffsnd_queue_open(audio, "long", FFSND_FORMAT_F32, 48000, 1));
        for (int i = 0; i < 5; i++) {
            OK(ffsnd_queue_append(audio, "long", FRAMES(0, 1 << 20)));
        }
        OK(ffsnd_sync(audio));
        ffsnd_voice_play(audio, "ring", VOICE(.voice = 1, LOOPING, .pan = ffsnd_float(-1)));
        ffsnd_voice_play(audio, "queue", VOICE(.voice = 2, LOOPING, .pan = ffsnd_float(1)));
        ffsnd_voice_play(audio, "long", VOICE(.voice = 3));
        OK(ffsnd_sync(audio));""",
    away="""
        OK(ffsnd_sound_write(audio, "ring", 1400, FRAMES(1400, 600)));
        OK(ffsnd_queue_append(audio, "queue", FRAMES(1500, 900)));
        OK(ffsnd_queue_remove(audio, "queue", 1));""",
    sync="OK(ffsnd_sync(audio));")


def test_the_library_restores_what_they_hold_now(daemon, start_game):
    game = start_game(daemon.socket, **STEPS)
    game.run("begin")
    game.run("sync")
    assert [error["method"] for error in game.take_events("error")] == ["sound.write",
                                                                        "queue.remove"]
    for step in "away", "":
        daemon.kill()
        game.wait_event("disconnected")
        game.run(step)
        daemon.start()
        game.wait_event("reconnected")
        game.run("sync")
    assert [(event["voice"], event["fields"]["reason"])
            for event in game.take_events("voice.ended")] == [(3, "lost")]
    assert not game.take_events("error")

    joined = daemon.connect(join="game")
    for sound, extent in ("queue", (1000, 2400, 3)), ("long", (0, 5 << 20, 5)):
        info = joined.call("sound.info", sound=sound)
        assert (info["first_frame"], info["frames"], info["buffers"]) == extent
    joined.advance(6000)
    heard, sound = daemon.finish(), counting(2400) / 16
    assert np.array_equal(heard["FL"], np.tile(np.pad(sound[1000:2000], 1000), 2))
    assert np.array_equal(heard["FR"], np.resize(sound[1000:], 6000))


def test_small_calls_keep_their_place_behind_large_writes(daemon, start_game, tmp_path):
    game = start_game(daemon.socket, definitions=STEPS["definitions"], go="""
        for (int i = 0; i < 1 << 20; i++) {
            counting[i] = (float)(i + 1) / (1 << 21);
        }
        ffsnd_queue_open(audio, "queue", FFSND_FORMAT_F32, 48000, 1);
        ffsnd_sound_create(audio, "ring", FFSND_FORMAT_F32, 48000, 1, 1 << 20);
        for (int i = 0; i < 3; i++) {
            ffsnd_queue_append(audio, "queue", FRAMES(0, 1 << 20));
            ffsnd_sound_write(audio, "ring", 0, FRAMES(0, 1 << 20));
        }
        ffsnd_queue_append(audio, "queue", FRAMES(0, 100));
        ffsnd_queue_remove(audio, "queue", 2);
        ffsnd_voice_play(audio, "queue", VOICE(.voice = 1, .pan = ffsnd_float(-1)));
        ffsnd_voice_seek_frame(audio, 1, (3 << 20) - 900, 0);
        ffsnd_sound_write(audio, "ring", 10, FRAMES(500, 10));
        ffsnd_voice_play(audio, "ring", VOICE(.voice = 2, .pan = ffsnd_float(1)));
        OK(ffsnd_clock_advance(audio, 1280));""")
    daemon.operator().call("trace.start", path=tmp_path / "a.trace")
    game.run("go")
    assert not game.take_events("error")
    heard, sound = daemon.finish(), counting(1 << 20) / 16
    queued = np.concatenate([sound[-900:], sound[:100], np.zeros(280)])
    assert np.array_equal(heard["FL"][SETTLED:], queued[SETTLED:])
    assert np.array_equal(heard["FR"], np.concatenate([sound[:10], sound[500:510], sound[20:1280]]))
    assert np.array_equal(replay(tmp_path / "a.trace")[1][:1200], heard.samples[:1200])
