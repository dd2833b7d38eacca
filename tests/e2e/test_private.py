"""Private clients: their own slots, groups, music channels, reverb units and headphones."""

import json

import numpy as np
import pytest
from harness import (RATE, level, peak, read_wav, refused, run_ctl, tone, wait_until, wav_bytes,
                     write_wav)
from probes import LEFT, SETTLED, endings, load, load_steady, matches, play


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(voices=2)


def connect(daemon, name, **hello):
    client = daemon.connect(name=name, **hello)
    load_steady(client, level=0.01)
    return client


def play_music(client, hertz, **params):
    client.call("music.play", data=wav_bytes(tone(hertz, RATE // 10, 0.1)), **params)


def leave(daemon, client):
    client.close()
    with daemon.operator() as operator:
        wait_until(lambda: client.hello["client"] not in
                   [other["id"] for other in operator.call("status")["clients"]])


def test_it_steals_from_nobody_and_nobody_from_it(daemon):
    shared = connect(daemon, "shared")
    one, two = (connect(daemon, name, private=True, voices=3) for name in ("one", "two"))
    assert [(client.hello["slots"], client.hello["private"]) for client in (shared, one)] == [
        (2, False), (3, True)]
    for client, priority in (shared, 0), (one, 100), (two, 255):
        for voice in range(1, 5):
            play(client, voice=voice, priority=priority, **LEFT)
    for client, stolen in (shared, [1, 2]), (one, [1]), (two, [1]):
        client.advance(SETTLED)
        assert endings(client) == dict.fromkeys(stolen, "stolen")
    with refused("bad_argument", "0 to 2", "hello"):
        play(one, slot=3)
    assert matches(daemon.finish()["FL"][-1], 8 * 0.01)


def test_its_groups_set_aside_only_its_own_slots(daemon):
    shared, own = connect(daemon, "shared"), connect(daemon, "own", private=True, voices=2)
    own.call("group.set", group="speech", first=0, last=0)
    play(own)
    play(shared)
    voices = shared.call("status")["voices"]
    assert [(voice["private"], voice["slot"]) for voice in voices] == [(False, 0), (True, 1)]


def test_each_has_two_music_channels_and_the_operator_reaches_all(daemon):
    shared, own = connect(daemon, "shared"), connect(daemon, "own", private=True)
    operator = daemon.operator()
    play_music(own, 500, channel=1)
    play_music(own, 700, channel=0)
    play_music(shared, 300, channel=0)
    play(own, slot=0)
    operator.call("voice.stop", slots=[0])
    operator.advance(9600)
    status = operator.call("status")
    assert [(music["channel"], music["client"], music["private"]) for music in status["music"]] == [
        (0, shared.hello["client"], False), (1, None, False),
        (0, own.hello["client"], True), (1, own.hello["client"], True)]
    assert [voice["client"] for voice in status["voices"]] == [own.hello["client"]]
    assert [client.call("music.status", channel=1)["state"] for client in (shared, own)] == [
        "stopped", "playing"]
    own.call("music.seek", channel=0, position_ms=50)
    own.call("sync")
    assert own.call("music.status", channel=0)["position_ms"] == pytest.approx(50, abs=2)
    operator.call("music.stop")
    operator.call("voice.stop", all=True)
    operator.advance(1000)
    assert len(operator.call("status")["music"]) == 2
    heard = daemon.finish()["FL"]
    for hertz in 300, 500, 700:
        assert level(heard[4800:9600], hertz) == pytest.approx(0.1, rel=0.02)
    assert peak(heard[-500:]) == 0


def test_music_starts_on_a_beat_of_its_own_channels(daemon):
    shared, own = connect(daemon, "shared"), connect(daemon, "own", private=True)
    silence = wav_bytes(np.zeros(RATE))
    shared.call("music.play", data=silence, bpm=600)
    own.call("music.play", data=silence, bpm=240)
    own.advance(1000)
    own.call("music.play", data=wav_bytes(np.full(RATE, 0.25)), on="beat")
    own.advance(RATE // 2)
    assert np.argmax(daemon.finish()["FL"] > 0) == RATE // 4


def test_its_reverb_is_its_own_and_fades_when_it_leaves(start_daemon):
    def tail(others):
        daemon = start_daemon()
        own = connect(daemon, "own", private=True)
        own.call("reverb.set", preset="eax.cave")
        load(own, "burst", tone(500, 2400))
        for hello in others:
            other = connect(daemon, "other", **hello)
            other.call("reverb.set", preset="spu.echo", clear=True)
        play(own, "burst", reverb=1)
        own.advance(12000)
        leave(daemon, own)
        daemon.operator().advance(6000)
        return daemon.finish()["FL"]

    alone = tail([])
    assert np.array_equal(alone, tail([{}, {"private": True}]))
    assert peak(alone[12000:13000]) > 0.003 and peak(alone[-1000:]) == 0
    assert 0 < peak(alone[15500:16000]) < peak(alone[12000:13000]) / 5


def test_there_are_4096_private_slots_and_leaving_frees_them(daemon):
    clients = [daemon.connect(private=True, voices=voices) for voices in (1024, 1024, 1024, 1000)]
    with refused("limit", "4096", "24 are left"):
        daemon.connect(private=True)
    clients.append(daemon.connect(private=True, voices=24))
    leave(daemon, clients[0])
    last = connect(daemon, "last", private=True, voices=1024)
    last.send_all([[2, "voice.play", [{"sound": "steady", "gain": 0.05, **LEFT}]]] * 1024)
    last.advance(SETTLED)
    assert not endings(last)
    assert daemon.finish()["FL"][-1] == pytest.approx(1024 * 0.01 * 0.05, rel=1e-4)


@pytest.mark.parametrize("hello, word", [
    ({"voices": 8}, "private"), ({"layout": "headphones"}, "private"),
    ({"private": True, "voices": 1025}, "voices"), ({"private": True, "join": 1}, "join"),
    ({"private": True, "layout": "5.1"}, "headphones")])
def test_a_bad_hello_founds_nothing(daemon, hello, word):
    with refused("bad_argument", word):
        daemon.connect(**hello)
    assert [client["name"] for client in daemon.operator().call("status")["clients"]] == [
        "operator"]


def test_a_connection_that_joins_it_has_its_slots(daemon):
    own = connect(daemon, "own", private=True, voices=5)
    guest = daemon.connect(join="own")
    assert (guest.hello["slots"], guest.hello["private"]) == (5, True)
    play(own, voice=1, slot=4)
    guest.call("voice.stop", slots=[4])
    own.advance(SETTLED)
    assert endings(own) == {1: "stopped"}


def test_its_headphones_are_its_own(start_daemon):
    def render(speakers, **hello):
        daemon = start_daemon(layout=speakers)
        game, other = daemon.connect(name="game", **hello), connect(daemon, "other")
        load(game, "burst", tone(2000, 1000))
        play(game, "burst", position=[1, 0, -2])
        game.advance(2000)
        play(other, position=[0, 0, -1])
        game.advance(1000)
        return game.hello["layout"], daemon.finish()

    layout, heard = render("quad", private=True, layout="headphones")
    expected = render("headphones")[1]
    assert layout == "headphones" and peak(expected["FR"][:2000]) > 0.05
    assert set(heard[:2000].sounding()) == {"FL", "FR"}
    assert all(np.array_equal(heard[ear][:2000], expected[ear][:2000]) for ear in ("FL", "FR"))
    assert set(heard[2000:].sounding()) == {"RL", "RR"}
    assert render("mono", private=True, layout="headphones")[0] == "mono"


def test_headphones_without_an_hrtf_are_refused(start_daemon, tmp_path):
    (tmp_path / "ffsnd.conf").write_text(f"[output]\nhrtf = {tmp_path}/absent.sofa\n")
    daemon = start_daemon(config=tmp_path / "ffsnd.conf")
    with refused("not_found", "layout", "absent.sofa"):
        daemon.connect(private=True, layout="headphones")
    assert len(daemon.operator().call("status")["clients"]) == 1


def test_a_trace_of_private_clients_replays_exactly(daemon, tmp_path):
    early = connect(daemon, "early", private=True, voices=3, layout="headphones")
    early.call("reverb.set", preset="eax.room")
    operator = daemon.operator()
    operator.call("trace.start", path=tmp_path / "run.trace")
    clients = [early, *(daemon.connect(private=True, voices=3) for _ in range(2))]
    for number, client in enumerate(reversed(clients), 1):
        client.call("reverb.set", preset="spu.hall", gain=0.1 * number)
        load(client, "tone", tone(310 * number, 9000, 0.05))
        play_music(client, 200 * number)
        for voice in range(1, 5):
            play(client, "tone", voice=voice, reverb=1, position=[voice, 0, number])
        client.advance(1000)
        client.call("voice.seek", voice=3, frame=5000)
    leave(daemon, clients[1])
    operator.advance(9000)
    operator.call("trace.stop")
    heard = daemon.finish()
    summary = json.loads(run_ctl("trace", "replay", tmp_path / "run.trace", "--output",
                                 tmp_path / "replay.wav", "--json").stdout)
    assert summary["exact"] and peak(heard.samples) > 0.1
    assert np.array_equal(read_wav(tmp_path / "replay.wav").samples, heard.samples)


def test_status_shows_it(daemon):
    own = connect(daemon, "own", private=True, voices=1, layout="headphones")
    own.call("reverb.set", preset="eax.cave")
    play(own, voice=1)
    play(own, voice=2, virtual=True, priority=0)
    play_music(own, 500, channel=1)
    own.advance(SETTLED)
    lines = [" ".join(line.split()) for line in daemon.ctl("status").stdout.splitlines()]
    assert {"Clients operator (id 1), own (id 2, 1 private slots, headphones)",
            "Reverb off, off, eax.cave for own", "Voices 0 of 2, 1 private, 1 virtual",
            "Music p1 playing data at 0:00.0, gain 1, for own",
            "p0 1 own steady playing 0:00.0 1 pan 0.00",
            "v 2 own steady virtual 0:00.0 1 pan 0.00"} <= set(lines)


def test_a_restore_keeps_it_private_and_its_voices_in_place(daemon, start_game, tmp_path):
    write_wav(tmp_path / "long.wav", np.zeros(20 * RATE))
    game = start_game(daemon.socket, sync="OK(ffsnd_sync(audio));", go="""
        ffsnd_disconnect(audio);
        audio = ffsnd_connect("own", WITH(connect_options, .is_private = true, .voices = 2,
                                          .layout = "headphones", .on_event = on_event,
                                          .timeout_ms = FFSND_FOREVER));
        ffsnd_sound_load(audio, "long", "long.wav", NULL, NULL);
        ffsnd_voice_play(audio, "long", VOICE(.voice = 1, LOOPING, .is_virtual = true));
        ffsnd_voice_play(audio, "long", VOICE(.voice = 2, LOOPING, .paused = ffsnd_bool(true)));
        ffsnd_voice_play(audio, "long", VOICE(.voice = 3, LOOPING, .offset_frames = 48000));
        OK(ffsnd_sync(audio));
        ffsnd_voice_seek_frame(audio, 2, 96000, 0);
        ffsnd_voice_seek(audio, 2, 20001, 0);
        struct ffsnd_voice_status_result status = {sizeof(status)};
        OK(ffsnd_voice_status(audio, 1, &status));
        SAY(status.state == FFSND_VOICE_STATE_VIRTUAL);""")
    assert game.run("go") == [1]
    assert "past the end" in game.wait_event("error")["text"]
    daemon.kill()
    daemon.start()
    wait_until(lambda: not game.run("") and game.take_events("reconnected"))
    game.run("sync")
    status = daemon.operator().call("status")
    own = next(client for client in status["clients"] if client["name"] == "own")
    assert (own["private"], own["slots"], own["layout"]) == (True, 2, "headphones")
    voices = {voice["voice"]: (voice["state"], voice["position_ms"]) for voice in status["voices"]}
    assert voices[1] == ("virtual", 0) and voices[2] == ("paused", 2000)
    assert voices[3][0] == "playing" and 1000 < voices[3][1] < 20000


def test_a_game_that_is_refused_is_told_why(daemon, start_game):
    game = start_game(daemon.socket, go="""
        struct ffsnd *own = ffsnd_connect("own", WITH(connect_options, .is_private = true));
        SAY(ffsnd_hello(own, NULL)), SAY(ffsnd_error_message(own));
        ffsnd_disconnect(own);""")
    others = [daemon.connect(private=True, voices=1024) for _ in range(4)]
    status, message = game.run("go")
    assert others and status < 0 and "4096" in message


def test_a_script_runs_as_the_client_of_its_hello(tmp_path):
    write_wav(tmp_path / "flat.wav", np.full(4800, 0.1))
    lines = ["sound load flat flat.wav", *["voice play flat --pan -1"] * 4]
    script, output = tmp_path / "script.ffsnd", tmp_path / "out.wav"
    script.write_text("\n".join(["hello game --private --voices 3", *lines]))
    run_ctl("render", script, "--voices", 1, "--output", output)
    assert matches(read_wav(output)["FL"][:4800], 0.3)
    script.write_text("\n".join([*lines, "hello game"]))
    assert "first" in run_ctl("render", script, "--output", output, status=1).stderr
