"""The order in which libffsnd restores loads, and which it blames for a crash."""

import os
import signal
import time

import pytest
from harness import RATE, tone, write_wav
from harness.stand_in import SILENCE, agree

SYNC = "ffsnd_set_timeout(audio, FFSND_FOREVER); OK(ffsnd_sync(audio));"


def load_many(count):
    return f"""
        for (int i = 0; i < {count}; i++) {{
            char path[16];
            snprintf(path, sizeof(path), "/%d", i);
            OK(ffsnd_sound_load(audio, path + 1, path, WITH(sound_options, .background = true), 0));
        }}"""


def last_connection(server):
    start = max(index for index, (method, _) in enumerate(server.calls) if method == "hello")
    return server.calls[start + 1:]


def loaded(server):
    return [params["sound"] for method, params in last_connection(server) if method == "sound.load"]


def test_what_is_audible_comes_back_before_the_other_loads(stand_in, start_game):
    server = stand_in(lambda method, params: b"" if method == "quit" else agree(method, params))
    game = start_game(server.socket, sync=SYNC, go=load_many(3000) + """
        OK(ffsnd_bank_load(audio, "unused", "/unused"));
        OK(ffsnd_bank_load(audio, "used", "/used"));
        ffsnd_voice_play(audio, "2999", VOICE(LOOPING));
        ffsnd_voice_play(audio, "used/hum", VOICE(LOOPING));
        ffsnd_voice_play(audio, "2000", VOICE(.at = 600 * 48000));
        ffsnd_music_play(audio, "/song", NULL);
        ffsnd_bus_set(audio, FFSND_BUS_MUSIC, WITH(bus_options, .gain = ffsnd_float(0.5f)));
        ffsnd_quit(audio);""")
    game.run("go")
    game.wait_event("reconnected")
    game.run("sync")
    assert [(method, params.get("sound", params.get("bank")))
            for method, params in last_connection(server)[:10]] == [
        ("bus.set", None), ("music.play", None), ("sound.load", "2999"), ("voice.play", "2999"),
        ("bank.load", "used"), ("voice.play", "used/hum"), ("sound.load", "2000"),
        ("voice.play", "2000"), ("bank.load", "unused"), ("sound.load", "0")]
    assert sorted(map(int, loaded(server))) == list(range(3000))


def test_loads_that_were_only_caught_in_crashes_all_survive(stand_in, start_game):
    """Each daemon finishes 20 more loads than the last, and dies with all the others under way."""
    crashes = []

    def respond(method, params):
        if method != "sound.load" or len(crashes) == 5:
            return agree(method, params)
        if params["sound"] == "299":
            crashes.append(params)
            return b""
        return {} if int(params["sound"]) < 20 * len(crashes) else SILENCE

    server = stand_in(respond)
    game = start_game(server.socket, sync=SYNC, go=load_many(300))
    game.run("go")
    for _ in range(5):
        game.wait_event("reconnected")
    game.run("sync")
    assert game.take_events("error") == [] and len(loaded(server)) == 300


@pytest.mark.parametrize("poison", ["/0", "/150", "/song"])
def test_the_one_load_that_crashes_the_daemon_is_found_among_many(stand_in, start_game, poison):
    def respond(method, params):
        if params.get("path") == poison:
            time.sleep(0.02)  # for the loads behind it to arrive
            return b""
        return agree(method, params)

    server = stand_in(respond)
    game = start_game(server.socket, sync=SYNC,
                      go='ffsnd_music_play(audio, "/song", NULL);' + load_many(300))
    game.run("go")
    error = game.wait_event("error")
    assert error["fields"]["code"] == "corrupt" and f"{poison}:" in error["text"]
    for _ in range(3):
        game.wait_event("reconnected")
    game.run("sync")
    assert game.take_events("error") == [] and len(game.take_events("disconnected")) == 3
    assert {params["path"] for _, params in last_connection(server) if "path" in params} == {
        "/song", *(f"/{number}" for number in range(300))} - {poison}


def test_loads_survive_a_daemon_killed_during_them_and_during_their_restore(daemon, start_game,
                                                                            tmp_path):
    write_wav(tmp_path / "long.wav", tone(440, RATE // 4, 0.25))
    game = start_game(daemon.socket, sync=SYNC, go=load_many(300).replace(
        "path + 1, path,", 'path + 1, "long.wav",'))
    os.kill(daemon.pid, signal.SIGSTOP)
    game.run("go")
    daemon.kill()
    daemon.start()
    game.wait_event("reconnected")
    daemon.kill()
    daemon.start()
    game.wait_event("reconnected")
    game.run("sync")
    assert game.take_events("error") == []
    assert len(daemon.connect(join="game").call("sound.list")["sounds"]) == 300
