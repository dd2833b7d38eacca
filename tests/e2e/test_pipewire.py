"""Playing on a real PipeWire, while its sinks and the server itself come and go."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import (RATE, SANITIZED, frequency, onset, peak, process, run, tone, wait_until,
                     write_wav)
from probes import STEADY, largest_step, load, load_steady, play

BEHIND = [0, 0, -2]
# A long period, so that a busy machine does not make the recorder lose one.
LONG_PERIOD = {"quantum": 2048}


def output(client):
    return client.call("status")["output"]


def wait_output(client, **wanted):
    wait_until(lambda: wanted.items() <= output(client).items(), f"an output of {wanted}")


def listen(pipewire, sink, frames=RATE // 4):
    """What the sink gets from now on, once it gets anything."""
    def take():
        with pipewire.record(sink) as recording:
            recording.wait_frames(frames)
        return recording.render if recording.render.sounding() else None
    return wait_until(take, f"sound on {sink}")


def play_through(client, recording, sound, **parameters):
    client.wait_event("voice.ended", voice=play(client, sound, **parameters))
    recording.wait_frames(RATE // 4)


@pytest.fixture
def music_file(tmp_path):
    return write_wav(tmp_path / "music.wav", tone(440, RATE, 0.25))


@pytest.mark.parametrize("sink, pair", [("quad", "RL RR"), ("5.1", "RL RR"), ("5.1-side", "SL SR")])
def test_the_surround_pair_sounds_however_either_side_labels_it(start_daemon, start_pipewire,
                                                                sink, pair):
    pipewire = start_pipewire(sink)
    client = start_daemon(pipewire=pipewire).connect()
    surrounds = np.tile([0, 0, 0, 0, 0.5, 0.25], (1000, 1))
    for name, labels in ("rear", ["RL", "RR"]), ("side", ["SL", "SR"]):
        load(client, name, surrounds, speakers=["FL", "FR", "FC", "LFE", *labels], loop=(0, 1000))
    load_steady(client)
    # The point is at twice min_distance, and midway between the two.
    for sound, place, levels in [("rear", {}, [0.5, 0.25]), ("side", {}, [0.5, 0.25]),
                                 ("steady", {"position": BEHIND}, [STEADY / 2 / np.sqrt(2)] * 2)]:
        voice = play(client, sound, **place)
        heard = listen(pipewire, sink)
        assert heard.sounding() == set(pair.split())
        assert [peak(heard[speaker]) for speaker in pair.split()] == pytest.approx(levels, abs=1e-4)
        client.call("voice.stop", voice=voice)
        client.call("sync", drain=True)


def test_a_playing_sound_follows_the_default_sink_and_its_layout(start_daemon, pipewire):
    client = start_daemon(pipewire=pipewire).connect(name="game")
    assert client.hello["layout"] == "stereo"
    load_steady(client)
    play(client, speakers={"RL": 1})
    for sink, layout, speaker in [("5.1", "5.1", "RL"), ("stereo", "stereo", "FL"),
                                  ("7.1", "7.1", "RL"), ("5.1-side", "5.1", "SL"),
                                  ("quad", "quad", "RL")]:
        pipewire.control("default", sink)
        client.wait_event("output.changed", state="running", device=f"rig-{sink}", layout=layout)
        assert listen(pipewire, sink).sounding() == {speaker}
    assert not client.take_events("voice.ended")


@pytest.mark.parametrize("quantum", [64, 256])
def test_a_new_sink_never_hears_the_routing_for_the_old_one(start_daemon, pipewire, quantum):
    operator = start_daemon(pipewire=pipewire, quantum=quantum).operator()
    load_steady(operator)
    play(operator, speakers={"RL": 1})
    listen(pipewire, "stereo")
    for sink, speaker in ("quad", "RL"), ("stereo", "FL"), ("5.1-side", "SL"), ("7.1", "RL"):
        with pipewire.record(sink) as recording:
            operator.call("output.set", device=f"rig-{sink}")
            wait_output(operator, state="running", device=f"rig-{sink}")
            recording.wait_frames(RATE // 2)
        assert recording.render.sounding() == {speaker}


def test_a_chosen_sink_is_left_and_rejoined_as_it_goes_and_comes(start_daemon, pipewire):
    operator = start_daemon(pipewire=pipewire).operator()
    load_steady(operator)
    play(operator, speakers={"RR": 1})
    operator.call("output.set", device="rig-quad")
    for change, sink, speaker in [("default 7.1", "quad", "RR"), ("remove quad", "7.1", "RR"),
                                  ("default stereo", "stereo", "FR"), ("add quad", "quad", "RR")]:
        pipewire.control(*change.split())
        wait_output(operator, state="running", device=f"rig-{sink}")
        assert listen(pipewire, sink).sounding() == {speaker}


def test_a_graph_at_another_rate_keeps_the_pitch(start_daemon, start_pipewire, music_file):
    pipewire = start_pipewire(rate=44100)
    client = start_daemon(pipewire=pipewire, **LONG_PERIOD).connect()
    client.call("music.play", path=music_file)
    heard = listen(pipewire, "stereo", RATE)["FL"]
    # The middle one of several stretches, since one of them may have lost a period.
    stretches = np.array_split(heard[onset(heard):], 9)
    assert np.median([frequency(part, 44100) for part in stretches]) == pytest.approx(440, abs=0.1)
    assert peak(heard) == pytest.approx(0.25, abs=0.03)


def test_losing_the_last_sink(start_daemon, pipewire, music_file):
    for sink in "quad", "5.1", "5.1-side", "7.1", "headphones":
        pipewire.control("remove", sink)
    client = start_daemon(pipewire=pipewire).connect()
    client.call("music.play", path=music_file)
    load(client, "blast", np.full(RATE // 2, 0.5))
    listen(pipewire, "stereo")

    pipewire.control("remove", "stereo")
    client.wait_event("output.changed", state="waiting", device=None)
    left = client.call("clock.get")["frame"]
    ended = client.wait_event("voice.ended", voice=play(client, "blast"))
    assert ended["reason"] == "finished"
    wait_until(lambda: client.call("clock.get")["frame"] > left + 3 * RATE)
    assert client.call("music.status")["loops"] >= 2

    # The sink can only be recorded once it is back, so the meters tell of its first moments.
    client.call("subscribe", topics=["meters"])
    pipewire.control("add", "stereo")
    assert peak(listen(pipewire, "stereo").samples) == pytest.approx(0.25, abs=1e-3)
    assert output(client)["state"] == "running"
    assert max(meters["peak"]["FL"] for meters in client.take_events("meters")) < 0.251


@pytest.mark.parametrize("starts_first", [False, True])
def test_waiting_for_the_server(start_daemon, start_pipewire, music_file, starts_first):
    pipewire = start_pipewire("quad")
    if starts_first:
        pipewire.control("kill")
    daemon = start_daemon(pipewire=pipewire)
    client = daemon.connect()
    client.call("music.play", path=music_file)
    wait_until(lambda: "self-test" in daemon.log())  # which would be taken for spinning
    held = []
    for _ in range(3):
        pipewire.control("kill")
        wait_output(client, state="waiting", waiting_for="PipeWire")
        began, before = time.monotonic(), process.cpu_ns(daemon.pid)
        time.sleep(0.5)
        assert (process.cpu_ns(daemon.pid) - before) / 1e9 < (time.monotonic() - began) / 4

        pipewire.control("start")
        back = client.call("clock.get")["frame"]
        wait_output(client, state="running", device="rig-quad", layout="quad")
        assert client.call("clock.get")["frame"] - back < 2 * RATE
        assert listen(pipewire, "quad").sounding() == {"FL", "FR"}
        held.append(process.descriptors(daemon.pid))
    assert held[-1] <= held[0] + 2  # the recorder's own may not have been taken back yet
    assert not client.take_events("music.ended")


def test_sounds_end_on_time_while_the_server_hangs(start_daemon, pipewire):
    client = start_daemon(pipewire=pipewire).connect()
    load_steady(client)
    load(client, "beep", tone(1000, 4800))
    play(client, pan=1)
    listen(pipewire, "stereo")
    os.kill(pipewire.server_pid(), signal.SIGSTOP)
    try:
        wait_output(client, state="waiting")
        client.wait_event("voice.ended", voice=play(client, "beep", pan=-1), reason="finished")
    finally:
        os.kill(pipewire.server_pid(), signal.SIGCONT)
    wait_output(client, state="running")
    assert listen(pipewire, "stereo").sounding() == {"FR"}


def test_a_stream_that_someone_destroys_is_made_again(start_daemon, pipewire):
    client = start_daemon(pipewire=pipewire).connect()
    load_steady(client)
    play(client)
    listen(pipewire, "stereo")
    pipewire.run("pw-cli", "destroy", pipewire.node("ffsnd")["id"])
    assert listen(pipewire, "stereo").sounding() == {"FL", "FR"}


def restart_manager_ahead_of(daemon, pipewire):
    """The new manager has begun to set the old streams up before the daemon hears of it."""
    old = pipewire.pids()
    daemon.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            restart = pool.submit(pipewire.control, "restart-manager")
            wait_until(lambda: pipewire.pids() != old)
            time.sleep(1)  # PipeWire's tools hang while the manager waits, so none can tell
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        restart.result()


@pytest.mark.parametrize("state", ["playing", "idle", "late"])
@pytest.mark.parametrize("device, sink", [("default", "stereo"), ("rig-quad", "quad")])
def test_the_streams_are_linked_again_by_a_new_session_manager(start_daemon, pipewire, device,
                                                               sink, state):
    daemon = start_daemon(pipewire=pipewire)
    client = daemon.operator()
    client.call("output.set", device=device)
    client.call("output.route", bus="speech", device="rig-5.1")
    load_steady(client)

    def play_both():
        play(client, pan=-1)
        play(client, pan=1, bus="speech")

    def each_is_on_its_own_sink():
        """Until its route runs, speech plays on the main sink."""
        return [listen(pipewire, name).sounding() for name in (sink, "5.1")] == [{"FL"}, {"FR"}]

    play_both()
    wait_until(each_is_on_its_own_sink)
    if state == "idle":
        client.call("voice.stop", all=True)
        wait_output(client, state="idle")
    if state == "late":
        restart_manager_ahead_of(daemon, pipewire)
    else:
        pipewire.control("restart-manager")
    if state == "idle":
        play_both()
    wait_until(each_is_on_its_own_sink)


def test_a_sound_under_way_enters_a_new_sink_without_a_click(start_daemon, pipewire):
    client = start_daemon(pipewire=pipewire, **LONG_PERIOD).connect()
    load_steady(client)
    play(client, pan=-1)
    listen(pipewire, "stereo")
    with pipewire.record("quad") as recording:
        pipewire.control("default", "quad")
        wait_output(client, state="running", device="rig-quad")
        recording.wait_frames(RATE // 2)
    heard = recording.render["FL"]
    assert largest_step(heard[:onset(heard, STEADY * 0.99) + 1]) < 0.02


@pytest.mark.parametrize("delay", [0, 3 * RATE], ids=["now", "scheduled"])
def test_a_click_from_idle_arrives_whole(start_daemon, pipewire, delay):
    client = start_daemon(pipewire=pipewire, **LONG_PERIOD).connect()
    click = np.linspace(0.8, 0.1, 48, dtype=np.float32)
    load(client, "click", click)
    with pipewire.record("stereo") as recording:
        wait_output(client, state="idle")
        at = client.call("clock.get")["frame"] + delay
        play_through(client, recording, "click", pan=-1, **{"at": at} if delay else {})
    heard = recording.render["FL"]
    assert heard[np.abs(heard) > 1e-6] == pytest.approx(click, abs=1e-6)
    assert client.call("status")["stats"]["late"] == 0


def test_it_sleeps_once_the_tails_have_ended(start_daemon, start_pipewire, music_file):
    pipewire = start_pipewire(suspend=1)
    daemon = start_daemon(pipewire=pipewire)
    client = daemon.connect()
    client.call("subscribe", topics=["meters"])
    client.call("reverb.set", preset="eax.room")
    load(client, "beep", tone(1000, 4800))
    play(client, "beep", reverb=1)
    client.call("music.play", path=music_file, loop=False)
    client.call("music.play", path=music_file, channel=1, paused=True)
    client.wait_event("music.ended", channel=0)
    wait_output(client, state="idle")
    wait_until(lambda: pipewire.node("rig-stereo")["info"]["state"] == "suspended")
    time.sleep(0.5)  # for the daemon to get those events, and pw-dump's disconnection

    clock = client.call("clock.get")
    time.sleep(0.1)
    before = process.wakeups(daemon.pid)
    time.sleep(2)
    # ThreadSanitizer has a thread of its own that wakes ten times a second.
    assert process.wakeups(daemon.pid) - before <= (30 if SANITIZED == "thread" else 0)
    later = client.call("clock.get")
    seconds = (later["monotonic_ns"] - clock["monotonic_ns"]) / 1e9
    assert seconds > 2 and later["frame"] - clock["frame"] == pytest.approx(seconds * RATE, abs=64)

    client.call("music.set", channel=1, paused=False)
    assert listen(pipewire, "stereo").sounding() == {"FL", "FR"}


def test_status_tells_the_truth_about_period_and_priority(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire, quantum=512)
    client = daemon.connect()
    load_steady(client)
    play(client)
    listen(pipewire, "stereo")
    assert output(client)["quantum"] == 512
    pipewire.run("pw-metadata", "-n", "settings", 0, "clock.force-quantum", 1024)
    client.wait_event("output.changed", quantum=1024)

    allowed = run("chrt", "--fifo", 88, "true", status=None).returncode == 0
    urgent = [thread for thread in process.threads(daemon.pid)
              if os.sched_getparam(thread).sched_priority]
    assert (output(client)["realtime"], len(urgent)) == (allowed, int(allowed))


def test_the_audio_thread_is_identified_however_late_it_starts(start_daemon, pipewire):
    # On one processor and without real-time priority, a new thread runs after its creator.
    prefix = ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), "chrt", "--batch", 0]
    if os.geteuid() == 0:
        prefix += ["setpriv", "--bounding-set", "-sys_nice"]
    for _ in range(10):
        # PipeWire loads libdbus to ask rtkit. Unloaded, its globals would look like leaks.
        daemon = start_daemon(pipewire=pipewire, prefix=prefix, env={"PIPEWIRE_DLCLOSE": "false"})
        names = process.threads(daemon.pid)
        assert names[daemon.pid] == "ffsndd"
        assert list(names.values()).count("ffsnd-audio") == 1
        daemon.stop()


def test_missed_periods_are_counted(start_daemon, pipewire):
    daemon = start_daemon(pipewire=pipewire)
    client = daemon.connect()
    load_steady(client)
    play(client)
    listen(pipewire, "stereo")
    before = client.call("status")["stats"]["xruns"]
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(0.1)
    daemon.process.send_signal(signal.SIGCONT)
    wait_until(lambda: client.call("status")["stats"]["xruns"] > before)
