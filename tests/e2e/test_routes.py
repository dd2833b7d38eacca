"""output.route: a bus or a client on a second device of a real PipeWire."""

import json
import re

import numpy as np
import pytest
from harness import (FFSNDCTL, RATE, db, frequency, onset, peak, read_wav, refused, run_ctl,
                     tone, wait_until)
from probes import STEADY, largest_step, load, load_steady, play

# A long period, so that a busy machine does not make a stream or the recorder lose one.
LONG_PERIOD = {"quantum": 2048}


def routes(client):
    return client.call("status")["routes"]


def wait_state(client, state):
    wait_until(lambda: {route["state"] for route in routes(client)} == {state}, f"routes {state}")


def levels(pipewire, sink):
    """The middle level of each speaker that sounds, which a lost period does not change."""
    with pipewire.record(sink) as recording:
        recording.wait_frames(RATE // 5)
    heard = recording.render
    middle = {speaker: round(float(np.median(heard[speaker])), 3) for speaker in heard.speakers}
    return {speaker: level for speaker, level in middle.items() if level}


def wait_levels(pipewire, **wanted):
    for sink, speakers in wanted.items():
        wait_until(lambda: levels(pipewire, sink) == speakers, f"{speakers} on {sink}")


def linked_sink(pipewire, node):
    links = pipewire.run("pw-link", "-l", "-o").stdout
    return set(re.findall(rf"(?m)^{node}:\S+\n\s+\|-> ([^:]+):", links))


def test_a_bus_follows_its_device_as_either_is_unplugged(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire, **LONG_PERIOD)
    operator, game = daemon.operator(), daemon.connect(name="game")
    operator.call("output.set", device="rig-stereo")
    load_steady(game)
    game.call("bus.create", bus="radio", parent="speech")
    play(game, bus="radio", speakers={"RL": 1})
    play(game, speakers={"FR": 0.5})
    folded = round(STEADY / np.sqrt(2), 3)
    together = {"FL": folded, "FR": 0.25}
    operator.call("output.route", bus="speech", device="rig-quad")
    wait_levels(pipewire, quad={"RL": STEADY}, stereo={"FR": 0.25})
    assert {"bus": "speech", "client": None, "state": "playing", "layout": "quad"}.items() \
        <= routes(game)[0].items()

    pipewire.control("remove", "quad")
    wait_state(game, "absent")
    wait_levels(pipewire, stereo=together)
    assert "bus speech on rig-quad (absent" in daemon.ctl("status").stdout
    pipewire.control("add", "quad")
    wait_levels(pipewire, quad={"RL": STEADY}, stereo={"FR": 0.25})

    pipewire.control("default", "quad")
    pipewire.control("remove", "stereo")
    wait_state(game, "main")
    wait_levels(pipewire, quad={"RL": STEADY, "FR": 0.25})
    pipewire.control("add", "stereo")
    wait_levels(pipewire, quad={"RL": STEADY}, stereo={"FR": 0.25})

    operator.call("output.route", bus="speech", device="default")
    wait_levels(pipewire, stereo=together, quad={})
    assert routes(game) == [] and not pipewire.node("ffsnd-route-1")
    assert not game.take_events("voice.ended")


def test_a_saved_route_takes_a_client_with_its_hrtf_and_reverb(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire, **LONG_PERIOD)
    name = 'a "game"; [1] = 2'
    daemon.ctl("output", "route", "--client", name, "--device", "rig-headphones")
    daemon.stop()
    daemon.start()
    game = daemon.connect(name=name)
    wait_until(lambda: routes(game)[0]["path"] == "hrtf")
    assert daemon.connect(name=name).hello["layout"] == "headphones"
    load(game, "click", [0.5])
    game.call("reverb.set", preset="eax.room")
    wait_until(lambda: game.call("status")["output"]["state"] == "idle")
    with pipewire.record("stereo") as speakers, pipewire.record("headphones") as headset:
        game.wait_event("voice.ended", voice=play(game, "click", position=[1, 0, 0], reverb=1))
        headset.wait_frames(RATE // 2)
    assert not speakers.render.sounding()
    left, right = headset.render["FL"], headset.render["FR"]
    # The first sound after a sleep is there whole. The far ear hears it 0.6 to 0.9 ms later.
    assert 28 <= np.argmax(np.abs(left)) - np.argmax(np.abs(right)) <= 44
    assert peak(right[onset(right) + RATE // 20:]) > 1e-4


def test_each_device_has_its_own_trims_wiring_and_limiter(start_daemon, pipewire, tmp_path):
    (tmp_path / "ffsnd.conf").write_text("[bus ui]\nroute = rig-quad\n")
    daemon = start_daemon(pipewire=pipewire, **LONG_PERIOD, config=tmp_path / "ffsnd.conf")
    operator = daemon.operator()
    operator.call("output.set", trim_db={"FL": db(0.5)})
    operator.call("output.set", for_device="rig-quad", trim_db={"FR": db(0.25)},
                  channels=["FL", "RR", "RL", "FR"])
    load_steady(operator)
    play(operator, speakers={"FL": 1, "FR": 1})
    play(operator, bus="ui", speakers={"FL": 1, "FR": 1}, gain=2 / STEADY)
    wait_levels(pipewire, stereo={"FL": STEADY / 2, "FR": STEADY}, quad={"FL": 1, "RR": 0.25})
    assert operator.call("status")["stats"]["limiter_db"] == 0
    assert "bus ui on rig-quad (quad; limiter -6.0 dB; trim FR -12 dB)" \
        in daemon.ctl("status").stdout
    operator.call("output.route", bus="ui", device="default")
    assert routes(operator) == []


def test_a_tone_moves_over_and_back_without_a_click(start_daemon, pipewire, tmp_path):
    operator = start_daemon(pipewire=pipewire, **LONG_PERIOD).operator()
    load(operator, "tone", tone(100, RATE, 0.5), loop=(0, RATE))
    operator.call("record.start", path=tmp_path / "main.wav")
    operator.call("trace.start", path=tmp_path / "trace")
    play(operator, "tone", bus="speech", pan=-1)
    with pipewire.record("quad") as routed:
        operator.call("output.route", bus="speech", device="rig-quad")
        wait_until(routed.has_sound)
        routed.wait_frames(RATE)
        operator.call("output.route", bus="speech", device="default")
        routed.wait_frames(RATE // 4)
    operator.call("record.stop")
    operator.call("trace.stop")
    steepest = 0.5 * 2 * np.pi * 100 / RATE
    main, heard = read_wav(tmp_path / "main.wav")["FL"], routed.render["FL"]
    assert largest_step(main) < 1.5 * steepest
    assert np.count_nonzero(main[onset(main):] == 0) > RATE and peak(main[-480:]) > 0.49
    # The recorder of the sink may lose a period, which makes one step.
    assert np.count_nonzero(np.abs(np.diff(heard)) > 1.5 * steepest) <= 2
    stretches = np.array_split(heard[onset(heard):][:RATE], 5)
    assert np.median([frequency(part) for part in stretches]) == pytest.approx(100, abs=0.2)

    # A replay has one device, and plays everything there.
    replay = run_ctl("trace", "replay", tmp_path / "trace", "--output", tmp_path / "replay.wav")
    assert "not exact: a route to another device" in replay.stderr
    replayed = read_wav(tmp_path / "replay.wav")["FL"]
    assert np.count_nonzero(replayed[onset(replayed):] == 0) < 500 < len(replayed) - RATE


def test_a_route_outlives_the_server_and_top_shows_it(start_daemon, pipewire, start_terminal):
    daemon = start_daemon(pipewire=pipewire, **LONG_PERIOD)
    operator = daemon.operator()
    operator.call("output.route", bus="radio", device="rig-quad")
    operator.call("bus.create", bus="radio")
    load_steady(operator)
    play(operator, bus="radio", speakers={"RR": 1})
    pipewire.control("kill")
    wait_state(operator, "absent")
    pipewire.control("start")
    wait_levels(pipewire, quad={"RR": STEADY}, stereo={})
    start_terminal(FFSNDCTL, "top", env=daemon.env).wait_for(
        lambda screen: "route    ###### bus radio on rig-quad (quad" in screen)


def test_a_bad_route_changes_nothing(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire)
    operator = daemon.operator()
    for bus, sink in ("ui", "quad"), ("Speech", "5.1"), ("music", "7.1"):
        operator.call("output.route", bus=bus, device=f"rig-{sink}")
    for code, words, params in [
            ("bad_argument", "bus or client", {"device": "rig-quad"}),
            ("bad_argument", "not both", {"bus": "ui", "client": "a", "device": "rig-quad"}),
            ("not_found", "nearest is rig-quad", {"bus": "ui", "device": "rig-qaud"}),
            ("limit", "3 devices", {"bus": "sfx", "device": "rig-headphones"})]:
        with refused(code, words):
            operator.call("output.route", params)
    assert {route["bus"]: route["device"] for route in routes(operator)} \
        == {"ui": "rig-quad", "speech": "rig-5.1", "music": "rig-7.1"}
    operator.call("settings.reset")
    assert routes(operator) == []


def move(pipewire, node, sink):
    """As a desktop's mixer does."""
    serial = pipewire.node(f"rig-{sink}")["info"]["props"]["object.serial"]
    pipewire.run("pw-metadata", pipewire.node(node)["id"], "target.object", serial, "Spa:Id")


def test_a_chosen_device_gives_way_to_no_move_and_no_memory(start_daemon, start_pipewire):
    pipewire = start_pipewire(remember=True)
    operator = start_daemon(pipewire=pipewire, **LONG_PERIOD).operator()
    load_steady(operator)
    play(operator, speakers={"FL": 1})
    play(operator, bus="speech", speakers={"FR": 1})
    # While no device is chosen the desktop decides, and remembers it for every game.
    wait_until(lambda: linked_sink(pipewire, "ffsnd"))
    move(pipewire, "ffsnd", "7.1")
    wait_until(lambda: linked_sink(pipewire, "ffsnd") == {"rig-7.1"})
    pipewire.run("pw-cli", "set-param", pipewire.node("ffsnd")["id"], "Props",
                 json.dumps({"volume": 0.5}))

    operator.call("output.set", device="rig-stereo")
    operator.call("output.route", bus="speech", device="rig-quad")
    apart = {"stereo": {"FL": STEADY / 2}, "quad": {"FR": STEADY}}
    wait_levels(pipewire, **apart)
    pipewire.control("default", "5.1")
    for node in "ffsnd", "ffsnd-route-1":
        move(pipewire, node, "headphones")
    assert levels(pipewire, "headphones") == levels(pipewire, "5.1") == {}
    wait_levels(pipewire, **apart)


def test_links_that_were_made_by_hand_are_reported(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire)
    operator = daemon.operator()
    operator.call("output.set", device="rig-stereo")
    load_steady(operator)
    play(operator)
    wait_until(lambda: (pipewire.node("ffsnd") or {}).get("info", {}).get("props", {})
               .get("target.object") and linked_sink(pipewire, "ffsnd"))
    for side in "FL", "FR":
        pipewire.run("pw-link", f"ffsnd:output_{side}", f"rig-quad:playback_{side}")
        pipewire.run("pw-link", "-d", f"ffsnd:output_{side}", f"rig-stereo:playback_{side}")
    words = "is rig-stereo, but another program has linked the stream to rig-quad"
    wait_until(lambda: words in operator.call("status")["output"]["reason"])
    assert words in daemon.log()
