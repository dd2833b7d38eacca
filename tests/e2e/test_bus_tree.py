"""Created buses, what passes down to them, and a bus as the target of a voice call."""

import json

import numpy as np
import pytest
from harness import RATE, level, read_wav, refused, run_ctl, tone, wav_bytes, write_wav
from probes import LEFT, STEADY, endings, gains, load, load_steady, play, render
from pytest import approx

pytestmark = pytest.mark.no_tsan

TREE = {"world": "sfx", "steps": "world", "gravel": "steps", "radio": "music", "hud": "master"}


@pytest.fixture
def client(client):
    load_steady(client)
    for bus, parent in TREE.items():
        client.call("bus.create", bus=bus, parent=None if parent == "sfx" else parent)
    return client


def buses(client, name="game"):
    record, = (each for each in client.call("status")["clients"] if each["name"] == name)
    return {bus["bus"]: bus for bus in record["buses"]}


def tree(client):
    return {name: bus["parent"] for name, bus in buses(client).items()}


def voices(client, field):
    return {voice["voice"]: voice[field] for voice in client.call("status")["voices"]}


def test_gains_and_volumes_pass_down(daemon, client):
    for bus, gain in dict(master=0.9, sfx=0.8, world=0.7, gravel=0.6, music=0, hud=0.5).items():
        client.call("bus.set", bus=bus, gain=gain)
    daemon.operator().call("volume.set", bus="sfx", gain=0.5)
    daemon.operator().call("volume.set", bus="master", gain=0.4)
    play(client, bus="gravel", **LEFT)
    play(client, bus="hud", pan=1)
    client.call("music.play", data=wav_bytes(np.full(1000, 0.25)), bus="radio")
    assert gains(render(daemon, client, 640)) == approx(
        {"FL": 0.9 * 0.8 * 0.7 * 0.6 * 0.5 * 0.4, "FR": 0.9 * 0.5 * 0.4})


def test_switches_pass_down_also_to_a_bus_created_later(daemon, client):
    on = {bus: play(client, bus=bus, gain=0) for bus in ("sfx", "world", "gravel")}
    client.call("bus.set", bus="world", paused=True, blocked=True, mono=True)
    client.call("bus.set", bus="gravel", paused=False, blocked=False)
    client.call("bus.create", bus="late", parent="steps")
    dropped = play(client, bus="late")
    client.advance(640)
    assert voices(client, "state") == {on["sfx"]: "playing", on["world"]: "paused",
                                       on["gravel"]: "paused"}
    assert endings(client) == {dropped: "dropped"}
    client.call("reset")
    play(client, bus="late", **LEFT)
    assert gains(render(daemon, client, 640)) == approx({"FL": 0.5**0.5, "FR": 0.5**0.5})


def test_filters_on_the_way_up_are_in_series(daemon, client):
    for hertz, bus in (1000, "gravel"), (2000, "world"), (3000, "sfx"), (4000, "hud"):
        load(client, bus, tone(hertz, 4800, 0.2))
        play(client, bus, bus=bus, loop=True, **LEFT)
    client.call("bus.set", bus="world", lowpass_hz=1000, at=100)
    client.call("bus.set", bus="gravel", highpass_hz=1000, at=500)
    client.call("bus.set", bus="sfx", lowpass_hz=3000, at=900)
    heard = render(daemon, client, 9600)["FL"][4800:]

    def lowpass(hertz, cutoff):
        return (1 + (np.tan(np.pi * hertz / RATE) / np.tan(np.pi * cutoff / RATE))**4)**-0.5

    assert [level(heard, hertz) / 0.2 for hertz in (1000, 2000, 3000, 4000)] == approx(
        [0.5 * lowpass(1000, 3000), lowpass(2000, 1000) * lowpass(2000, 3000), 0.5**0.5, 1],
        rel=1e-3)


@pytest.mark.parametrize("bus, under, left, right, expected", [
    ("world", "music", "gravel", "radio", (0.25, 1)),
    ("world", "radio", "gravel", "music", (1, 1)),
    ("world", "steps", "world", "gravel", (0.25, 1)),
    ("steps", "world", "gravel", "world", (0.25, 1)),
    ("steps", "world", "gravel", "steps", (1, 1)),
])
def test_ducking_counts_the_buses_below(daemon, client, bus, under, left, right, expected):
    client.call("bus.duck", bus=bus, under=under, gain=0.25, attack_ms=5)
    play(client, bus=left, **LEFT)
    play(client, bus=right, pan=1)
    assert gains(render(daemon, client, 640)) == approx(dict(zip(("FL", "FR"), expected)))


def test_a_bad_bus_is_refused_and_changes_nothing(daemon, client):
    for params, words in [
            (dict(bus="new", parent="new"), ["own ancestor"]),
            (dict(bus="world", parent="world"), ["own ancestor"]),
            (dict(bus="world", parent="gravel"), ["own ancestor"]),
            (dict(bus="gravel", parent="ui"), ["steps", "cannot be moved"]),
            (dict(bus="sfx", parent="world"), ["standard"]),
            (dict(bus="new", parent="wrld"), ["parent", "wrld", 'nearest is "world"'])]:
        with refused("bad_argument", *words):
            client.call("bus.create", **params)
    with refused("bad_argument", "batch"):
        client.call("batch", calls=[["bus.create", {"bus": "new"}]])
    assert tree(client) == TREE
    other = daemon.connect()
    for method, params in [("voice.play", {"sound": "none"}), ("music.play", {"data": b"none"}),
                           ("bus.set", {}), ("bus.duck", {"under": "sfx"}), ("voice.stop", {})]:
        with refused("bad_argument", "bus", "world", "sfx"):
            other.call(method, bus="world", **params)


def test_creating_again_keeps_the_bus_and_the_limits_hold(daemon, client):
    client.call("bus.set", bus="steps", gain=0.5)
    client.call("bus.create", bus="steps")
    client.call("bus.create", bus="steps", parent="world")
    parent = "steps"
    for index in range(32 - len(TREE)):
        client.call("bus.create", bus=f"deep{index}", parent=parent)
        parent = f"deep{index}"
    with refused("limit", 32):
        client.call("bus.create", bus="more")
    for bus in tree(client):
        client.call("bus.duck", bus=bus, under="speech")
        client.call("bus.duck", bus=bus, under="ui")
    with refused("limit", 64):
        client.call("bus.duck", bus="music", under="speech")
    client.call("bus.duck", bus=parent, under="ui", gain=0.25, attack_ms=0)
    play(client, bus=parent, **LEFT)
    play(client, bus="ui", gain=0)
    assert gains(render(daemon, client, 4800)) == approx({"FL": 0.5 * 0.25})


def test_a_target_reaches_the_buses_below_and_the_starts_that_wait(daemon, client):
    on = {bus: play(client, bus=bus) for bus in ("sfx", "world", "gravel", "hud")}
    waiting, spared = play(client, bus="steps", at=500), play(client, bus="sfx", at=500)
    cancelled = play(client, bus="steps", at=5000)
    client.call("voice.set", bus="world", gain=0.25)
    client.advance(640)
    assert voices(client, "gain") == {on["sfx"]: 1, on["world"]: 0.25, on["gravel"]: 0.25,
                                      on["hud"]: 1, waiting: 0.25, spared: 1}
    client.call("batch", calls=[["voice.stop", {"bus": "steps"}]])
    client.advance(640)
    assert endings(client) == dict.fromkeys([on["gravel"], waiting, cancelled], "stopped")

    operator = daemon.operator()
    operator.call("bus.create", bus="own")
    operator.call("voice.stop", bus="own")
    client.advance(640)
    assert not endings(client)
    operator.call("voice.stop", bus="sfx")
    client.advance(640)
    assert voices(client, "bus") == {on["hud"]: "hud"}
    with refused("bad_argument", "exactly one"):
        client.call("voice.stop", bus="sfx", all=True)


def test_a_target_reaches_a_start_that_is_loading(start_daemon, slow_disk, tmp_path):
    client = start_daemon(manual_clock=False, output="none", env=slow_disk.env).connect()
    path = write_wav(tmp_path / "slow.wav", np.full(1000, STEADY), loop=(0, 1000))
    client.call("bus.create", bus="world")
    with slow_disk.holding(path):
        client.notify("sound.load", sound="steady", path=path)
        stopped, kept = play(client, bus="world"), play(client, bus="sfx")
        client.call("voice.stop", bus="world")
        ended = client.wait_event("voice.ended")
    assert (ended["voice"], ended["reason"]) == (stopped, "stopped")
    assert list(voices(client, "bus")) == [kept]


@pytest.mark.parametrize("under_way", [False, True])
def test_a_trace_replays_them(daemon, client, tmp_path, under_way):
    def begin():
        play(client, "hum", bus="gravel", loop=True, lowpass_hz=900)
        client.call("music.play", data=wav_bytes(tone(300, 4800, 0.2)), bus="radio",
                    highpass_hz=600)

    load(client, "hum", tone(1000, 4800))
    client.call("bus.set", bus="world", gain=0.5, lowpass_hz=700)
    client.call("bus.duck", bus="radio", under="steps", attack_ms=1)
    if under_way:
        begin()
    client.advance(3200)
    daemon.operator().call("trace.start", path=tmp_path / "a.trace")
    if not under_way:
        begin()
    client.advance(3000)
    client.call("bus.create", bus="late", parent="radio")
    play(client, "hum", bus="late")
    client.call("bus.set", bus="world", lowpass_hz=0, ramp_ms=30)
    client.call("voice.stop", bus="world", at=10000)
    client.advance(5000)
    heard = daemon.finish().samples[3200:]
    summary = json.loads(run_ctl("trace", "replay", tmp_path / "a.trace", "--output",
                                 tmp_path / "again.wav", "--json").stdout)
    again = read_wav(tmp_path / "again.wav").samples
    assert bool(summary["reasons"]) == under_way and heard[2000:].any()
    # Sounds that were under way fade in, and their filters start from rest.
    first, tolerance = (1500, 1e-6) if under_way else (0, 0)
    np.testing.assert_allclose(again[first:-64], heard[first:-64], rtol=0, atol=tolerance)


def test_ffsndctl_names_shows_and_completes_them(daemon, client):
    def ctl(*words):
        return run_ctl(*words, env=daemon.env).stdout

    ctl("--as", "game", "bus", "create", "wood", "--parent", "steps")
    ctl("--as", "game", "bus", "create", "wo $(touch ran)")
    ctl("--as", "game", "bus", "set", "--paused", "true", "wood", "--lowpass-hz", "600")
    assert buses(client)["wood"] == dict(bus="wood", parent="steps", gain=1, paused=True,
                                         mono=False, blocked=False, lowpass_hz=600, highpass_hz=0)
    assert "game wood steps 1 <600 Hz paused" in " ".join(ctl("status").split())
    assert ctl("__complete", "--as", "game", "voice", "stop", "--bus", "wo").split() == [
        "world", "wood"]
    assert ctl("__complete", "bus", "set", "wo") == ""


GAME = """
    int world = ffsnd_bus_create(audio, "world", 0);
    int steps = ffsnd_bus_create(audio, "steps", world);
    int radio = ffsnd_bus_create(audio, "radio", FFSND_BUS_UI);
    SAY(ffsnd_bus_create(audio, "steps", world) == steps && steps != world);
    SAY(ffsnd_bus_create(audio, "world", steps));
    SAY(ffsnd_error_message(audio));
    SAY(ffsnd_bus_create(audio, "steps", radio));
    SAY(ffsnd_bus_create(audio, "new", radio + 1));
    SAY(ffsnd_bus_create(audio, "ui", 0));
    SAY(ffsnd_bus_create(audio, NULL, 0));
    int status = 0;
    for (char name[] = "A"; status >= 0; name[0]++) {
        status = ffsnd_bus_create(audio, name, radio);
    }
    SAY(status);

    ffsnd_sound_load(audio, "tone", "tone.wav", NULL, NULL);
    ffsnd_bus_set(audio, world, WITH(bus_options, .lowpass_hz = ffsnd_float(1000)));
    ffsnd_voice_play(audio, "tone", VOICE(.voice = 1, LOOPING, .bus = steps,
        .pan = ffsnd_float(-1)));
    ffsnd_voice_play(audio, "tone", VOICE(.voice = 2, LOOPING, .bus = radio));
    struct ffsnd_target target = {.size = sizeof(target), .bus = world};
    ffsnd_voice_set_many(audio, &target, VOICE(.gain = ffsnd_float(0.5f)));
    target.bus = FFSND_BUS_UI;
    ffsnd_voice_stop_many(audio, &target, NULL);

    ffsnd_voice_play(audio, "tone", VOICE(.voice = 3, LOOPING, .gain = ffsnd_float(0)));
    ffsnd_voice_set(audio, 3, VOICE(.lowpass_hz = ffsnd_float(100), .ramp_ms = 86400000));
    ffsnd_music_play(audio, "tone.wav", MUSIC(.bus = radio, .offset_ms = 20));
    ffsnd_bus_set(audio, FFSND_BUS_UI, WITH(bus_options, .paused = ffsnd_bool(true)));
    OK(ffsnd_sync(audio));
    """


def test_the_library_checks_them_and_restores_them(start_daemon, start_game, tmp_path):
    write_wav(tmp_path / "tone.wav", tone(1000, 10 * RATE))
    daemon = start_daemon()
    game = start_game(daemon.socket, begin=GAME, sync="OK(ffsnd_sync(audio));")
    same, cycle, why, *others = game.run("begin")
    assert (same, cycle, others) == (1, -1, [-1, -1, -1, -1, -6]) and "own ancestor" in why
    before = buses(daemon.operator())
    for _ in range(2):
        daemon.kill()
        game.wait_event("disconnected")
        daemon.start()
        game.wait_event("reconnected")
        game.run("sync")
    operator = daemon.operator()
    operator.advance(9600)
    assert buses(operator) == before and len(before) == 33
    assert voices(operator, "bus") == {1: "steps", 3: "sfx"}
    assert 19000 < voices(operator, "lowpass_hz")[3] < 20000
    music = operator.call("music.status", channel=0)
    assert music["state"] == "paused" and music["position_ms"] < 1000
    assert not game.take_events("error")
    assert level(daemon.finish()["FL"][4800:], 1000) == approx(0.25 * 0.5**0.5, rel=1e-3)
