"""Sequences on a MIDI port, as a receiver on a real PipeWire gets them."""

import contextlib
import json
import math

import numpy as np
import pytest
from builders.scores import (bend, control, end, marker, notes, program, quantity, smf, sysex,
                             xmi_form, xmi_note)
from harness import RATE, peak, refused, rigs, run_ctl, wait_until, wav_bytes

TICK = RATE // 960  # frames
LONG = 960 * 600
GS_RESET = bytes.fromhex("41 10 42 12 40 00 7F 00 41")
# A long period, so that a busy machine does not make a node lose one.
QUANTUM = 2048


def on(key, channel=0):
    return bytes([0x90 | channel, key, 127])


def off(key, channel=0):
    return bytes([0x80 | channel, key, 0])


def whole(body):
    return b"\xF0" + body + b"\xF7"


def pulse(key, channel=0):
    """A note every 50 ms, when it loops."""
    return [*notes(0, 40, key, channel=channel), end(48)]


DRONE = smf([control(0, 64, 127, 3), *notes(0, LONG, 60), *notes(0, LONG, 61, channel=3),
             *notes(LONG // 2, 960 * 60, 62)])
DRONE_HELD = [(0, 60), (3, 61), (3, "pedal")]


@pytest.fixture(scope="module")
def rig():
    with contextlib.closing(rigs.PipeWire()) as pipewire:
        yield pipewire


@pytest.fixture
def synth(start_receiver, rig):
    return start_receiver(rig)


@pytest.fixture
def daemon(synth, start_daemon, rig):
    return start_daemon(pipewire=rig, quantum=QUANTUM)


def play(client, data, method="music.play", **options):
    return client.call(method, data=data, **{"synth": "port", "port": "synth:in", **options})


def volumes(synth, channel=0):
    return [(frame, data[2]) for frame, data in synth.messages()
            if data[:2] == bytes([0xB0 | channel, 7])]


def settings_at(synth, message):
    """What channel 0 had last been sent when that message first came, by all but the last byte."""
    state = {}
    for _, data in synth.messages():
        if data == message:
            return state
        state[data[:-1].hex()] = data[-1]


@pytest.mark.parametrize("rate", [48000, 44100])
def test_messages_come_on_their_frames_and_with_our_own_sound(synth, start_daemon, rig, rate):
    game = start_daemon(pipewire=rig, quantum=QUANTUM, rate=rate).connect(name="game")
    game.call("sound.load", sound="click", data=wav_bytes(np.full(100, 0.5)))
    play(game, smf(pulse(1)))
    synth.wait(on(1))
    rig.run("pw-link", "ffsnd:output_FL", "synth:audio")
    game.call("music.stop")
    events = [program(0, 5), control(0, 99, 1), control(0, 98, 8), control(1, 6, 70),
              *notes(3, 50, 60), *notes(4, 48, 64, channel=9), bend(5, 9000), bend(6, 9100),
              sysex(7, b"\x41\x10\x16\x12\x20\0\0Hello"), (8, b"\xA0\x3C\x20"), (9, b"\xD0\x21"),
              sysex(101, b"\x7D\x01")]
    wait_until(lambda: "synth:audio" in rig.run("pw-link", "-l").stdout, "the link")
    at = game.call("clock.get")["frame"] + rate // 2 + 7
    play(game, smf(events), loop=False, at=at)
    game.call("voice.play", sound="click", at=at)
    game.wait_event("music.ended", reason="finished")
    synth.wait(whole(b"\x7D\x01"))
    start, = synth.sounds()
    # The stream's resampler delays the sound a little, and the messages not.
    slack = 0 if rate == RATE else 48
    for tick, data in events:
        data = b"\xF0" + data[2:] if data[0] == 0xF0 else data
        frame, = synth.wait(data)
        assert abs(frame - start - tick * TICK) <= slack, data.hex()


def test_exclusive_messages_come_whole_and_no_faster_than_a_cable_takes_them(synth, client):
    dumps = [bytes([0x7D, number]) + bytes(range(128)) * 8 for number in range(3)]
    pieces = [(1, b"\xF0\x02\x7D\x10"), (2, b"\xF7\x01\x11"), (3, b"\xF7\x02\x12\xF7"),
              (4, b"\xF7\x04\xF0\x7D\x13\xF7")]
    bad = [sysex(5, b"\x7D\x90"), sysex(5, bytes(1999)), (5, b"\xF0" + quantity(2) + b"\x7D\x14")]
    score = smf([sysex(0, GS_RESET), *(sysex(0, dump) for dump in dumps), *pieces, *bad,
                 *notes(6, 10)])
    assert "left out" in play(client, score, loop=False)["warning"]
    synth.wait(off(69))
    sent = [(frame, data) for frame, data in synth.messages() if data[0] == 0xF0]
    assert [data for _, data in sent] == [
        whole(body) for body in (GS_RESET, *dumps, b"\x7D\x10\x11\x12", b"\x7D\x13")]
    over = sum(len(data) for _, data in sent[:4]) - 2048
    assert abs(sent[3][0] - sent[0][0] - over / 3125 * RATE) < 128
    assert synth.wait(off(69))[0] - synth.wait(on(69))[0] == 10 * TICK


def test_the_longest_message_and_a_flood_of_notes_arrive(synth, client):
    longest = bytes(index % 128 for index in range(1998))
    flood = [event for channel in range(4) for key in range(120)
             for event in notes(1, 100, key, channel=channel)]
    play(client, smf([sysex(0, longest), *flood]), loop=False)
    client.wait_event("music.ended")
    synth.wait(off(119, 3))
    synth.wait_held()
    sent = [data for _, data in synth.messages()]
    assert whole(longest) in sent and sum(data[0] >> 4 == 9 for data in sent) == 480


def test_a_loop_keeps_time_and_repeats_no_set_up(synth, client):
    play(client, smf([sysex(0, GS_RESET), program(0, 1), marker(10, "loopStart"),
                      *notes(10, 20), program(40, 2), marker(107, "loopEnd")]), loop_count=3)
    client.wait_event("music.ended", reason="finished")
    assert list(np.diff(synth.wait(on(69), 3))) == [97 * TICK] * 2
    assert len(synth.wait(whole(GS_RESET))) == 1
    assert [data[1] for _, data in synth.messages() if data[0] == 0xC0] == [1, 2] * 3


def test_pitch_is_speed_and_the_driver_s_controllers_stay_at_home(synth, client):
    play(client, xmi_form([control(0, 114, 1), control(0, 116, 2), xmi_note(0, 6),
                           control(12, 119, 5), control(12, 117, 127)]), loop=False, pitch=2)
    assert list(np.diff(synth.wait(off(69), 2))) == [RATE // 20]
    assert not [data for _, data in synth.messages() if data[0] == 0xB0 and 110 <= data[1] <= 120]


def test_every_gain_scales_the_volume_controller(synth, daemon, client):
    def wait_volumes(gain):
        wanted = [min(127, round(volume * math.sqrt(gain))) for volume in (80, 100)]
        wait_until(lambda: [volumes(synth, channel)[-1][1] for channel in (0, 1)] == wanted, gain)

    play(client, smf([control(0, 7, 80), *notes(0, LONG), *notes(0, LONG, channel=1)]), gain=0.25)
    synth.wait(on(69, 1))
    assert [volume for _, volume in volumes(synth)] == [40]
    client.call("bus.set", bus="music", gain=0.25)
    wait_volumes(1 / 16)
    operator = daemon.operator()
    operator.call("volume.set", bus="master", mute=True)
    wait_volumes(0)
    operator.call("volume.set", bus="master", mute=False)
    client.call("bus.set", bus="music", gain=4)
    client.call("music.set", gain=0.5)
    wait_volumes(2)
    client.call("music.set", gain=0.25)
    wait_volumes(1)

    synth.forget()
    client.call("music.stop", fade_ms=400)
    released, = synth.wait(off(69))
    frames, values = np.array(volumes(synth)).T
    left = (released - frames[:-1]) / (0.4 * RATE)
    assert np.abs((values[:-1] / 80) ** 2 - left).max() < 0.025 and values[-1] == 0
    assert len(values) > 15 and np.diff(frames[:-1]).min() >= RATE // 50


def test_no_note_hangs(synth, daemon, client):
    def start(game=client):
        play(game, DRONE)
        synth.wait_held(*DRONE_HELD)

    start()
    client.call("music.stop")
    synth.wait_held()
    *_, stopped, repeated = synth.wait(b"\xB3\x7B\0", 3)  # the first came with the link
    assert stopped == synth.wait(off(61, 3))[0] < repeated
    for method, options in [("music.set", {}), ("music.set", {"ramp_ms": 50}),
                            ("bus.set", {"bus": "music"})]:
        start()
        client.call(method, paused=True, **options)
        synth.wait_held()
        client.call(method, paused=False, **options)
    start()
    client.call("music.seek", position_ms=300_000)
    synth.wait_held((0, 62), (3, "pedal"))
    start()
    play(client, smf(notes(0, LONG, 50)))
    synth.wait_held((0, 50))
    client.call("music.stop")
    with daemon.connect(name="crasher") as other:
        start(other)
    synth.wait_held()
    start()
    daemon.stop()
    assert synth.held() == set()


def test_a_seek_a_resume_and_a_pause_bring_back_the_set_up(synth, client):
    score = smf([sysex(0, GS_RESET), sysex(0, b"\x41\x10\x45\x12\x10\0\0Hi"), control(1, 0, 8),
                 program(1, 30), control(1, 99, 1), control(1, 98, 8), control(1, 6, 70),
                 control(2, 10, 3), control(3, 10, 20), control(3, 64, 127), *notes(4, 1, 50),
                 *(event for tick in range(9600, 19200, 48) for event in notes(tick, 40))])
    wanted = {"b000": 8, "c0": 30, "b063": 1, "b062": 8, "b006": 70, "b00a": 20, "b040": 127}
    play(client, score, offset_ms=10_000)
    synth.wait(on(69))
    assert wanted.items() <= settings_at(synth, on(69)).items()
    assert [data for _, data in synth.messages() if data[0] == 0xF0] == [whole(GS_RESET)]

    client.call("music.set", paused=True)
    synth.wait_held()
    synth.forget()
    client.call("music.set", paused=False)
    synth.wait(on(69))
    assert settings_at(synth, on(69))["b040"] == 127 and "c0" not in settings_at(synth, on(69))

    client.call("music.stop")
    synth.wait_held()
    synth.forget()
    play(client, score, resume=True)
    synth.wait(on(69))
    assert wanted.items() <= settings_at(synth, on(69)).items()
    assert on(50) not in [data for _, data in synth.messages()]


def test_a_change_on_the_bar_lets_no_note_of_the_old_bar_through(synth, client):
    play(client, smf([*notes(0, 97, 60), end(97)]))
    synth.wait(on(60))
    play(client, smf(notes(0, LONG, 70)), on="end", gain=0.5)
    seam, = synth.wait(on(70))
    assert seam - synth.wait(on(60))[-1] == 97 * TICK
    assert synth.wait(off(60))[-1] == seam


def test_in_a_crossfade_a_shared_channel_goes_to_the_louder(synth, client):
    play(client, smf([program(0, 11), control(0, 10, 0), *pulse(60)], pulse(61, 1)))
    synth.wait(on(60))
    play(client, smf([program(0, 22), *pulse(70)], pulse(72, 2)), "music.crossfade", fade_ms=600)
    client.wait_event("music.ended")
    start, middle = synth.wait(on(72, 2))[0], synth.wait(on(70))[0]
    assert 0.3 <= (middle - start) / RATE <= 0.36
    assert synth.wait(on(60))[-1] <= middle < synth.wait(on(61, 1))[-1]
    assert {"c0": 22, "b00a": 64}.items() <= settings_at(synth, on(70)).items()
    wait_until(lambda: (volumes(synth, 1)[-1][1], volumes(synth, 2)[-1][1]) == (0, 100))


def test_a_stinger_borrows_a_channel_but_not_from_another_port(synth, start_receiver, rig, client):
    play(client, smf([program(0, 11), control(1, 101, 0), control(1, 100, 0), control(1, 6, 12),
                      marker(2, "loopStart"), *notes(2, 40, 60), marker(50, "loopEnd")]))
    synth.wait(on(60))
    play(client, smf([program(0, 22), *notes(0, 200, 70)]), channel=1, loop=False, gain=0.5)
    client.wait_event("music.ended")
    first, last = synth.wait(on(70))[0], synth.wait(off(70))[0]
    wait_until(lambda: synth.wait(on(60))[-1] >= last)
    assert not [frame for frame in synth.wait(on(60)) if first < frame < last]
    assert settings_at(synth, on(70))["c0"] == 22
    assert [data[1] for _, data in synth.messages() if data[0] == 0xC0][-1] == 11
    assert [data[2] for _, data in synth.messages() if data[:2] == b"\xB0\x06"] == [12, 2, 12]

    other = start_receiver(rig, "other")
    wait_until(lambda: len(client.call("output.list")["midi_ports"]) == 2)
    play(client, smf(notes(0, LONG, 80)), channel=1, port="other")
    other.wait_held((0, 80))
    synth.forget()
    synth.wait(on(60))


def test_a_receiver_or_a_server_that_returns_is_silenced_and_set_up(start_daemon, start_receiver,
                                                                    pipewire):
    synth = start_receiver(pipewire)
    game = start_daemon(pipewire=pipewire, quantum=QUANTUM).connect(name="game")
    play(game, smf([program(0, 11), *notes(0, LONG, 40, channel=5),
                    *(event for tick in range(0, 57600, 48) for event in notes(tick, 40))]))
    synth.wait(on(69))
    for words in [(), ("kill", "start")]:
        synth.close()
        for word in words:
            pipewire.control(word)
        synth = start_receiver(pipewire)
        wait_until(lambda: settings_at(synth, on(69)), "notes again")
        wait_until(lambda: synth.wait(b"\xC0\x0B")[0] <= synth.wait(on(69))[-1], "the program")
        synth.wait(b"\xBF\x7B\0")
    assert not game.take_events("music.ended")


def test_after_a_crash_the_port_is_silenced_and_the_library_restores(synth, daemon, start_game,
                                                                     tmp_path):
    (tmp_path / "drone.mid").write_bytes(smf(notes(0, LONG, 60), pulse(61, 1), [end(LONG)]))
    game = start_game(daemon.socket, PLAY="""
        SAY(ffsnd_midi_port_list(audio, NULL));
        ffsnd_music_play(audio, "drone.mid", &(struct ffsnd_music_options){
            .size = sizeof(struct ffsnd_music_options), .port = "synth:in"});""")
    assert game.run("PLAY") == [1]
    synth.wait_held((0, 60))
    daemon.kill()
    synth.forget()
    daemon.start()
    synth.wait(b"\xB0\x7B\0")
    operator = daemon.operator()
    wait_until(lambda: operator.call("status")["music"][0]["state"] == "playing")


def test_the_operator_s_port_is_silenced_at_start_and_ffsndctl_plays_on_it(synth, start_daemon,
                                                                           rig, tmp_path):
    (tmp_path / "ffsnd.conf").write_text("[output]\nmidi_port = synth:in\n")
    (tmp_path / "a.mid").write_bytes(smf(notes(0, 48)))
    daemon = start_daemon(pipewire=rig, quantum=QUANTUM, config=tmp_path / "ffsnd.conf")
    synth.wait(b"\xBF\x7B\0")
    ports = json.loads(daemon.ctl("output", "list", "--json").stdout)["midi_ports"]
    assert [port["name"] for port in ports] == ["synth:in"]
    assert "synth:in" in daemon.ctl("output", "list").stdout
    # It lets go of the port when it sleeps, and so the first note must wait for a new link.
    wait_until(lambda: "ffsnd-midi" not in rig.run("pw-link", "-o").stdout, "the link to go")
    daemon.ctl("trace", "start", tmp_path / "trace")
    daemon.ctl("play", tmp_path / "a.mid", "--synth", "port")
    daemon.ctl("trace", "stop")
    assert synth.wait(off(69))[0] - synth.wait(on(69))[0] == 48 * TICK
    replay = run_ctl("trace", "replay", tmp_path / "trace", "--output", tmp_path / "replay.wav")
    assert "port" not in replay.stderr


def test_what_cannot_be_played_on_a_port_is_refused(client):
    score = smf(notes(0, 960))
    for method in ("music.play", "music.info"):
        with refused("not_found", "moog", "output list"):
            play(client, score, method, port="moog")
        with refused("bad_argument", "midi_port"):
            client.call(method, data=score, synth="port")
        with refused("bad_argument", "port", "opl"):
            play(client, score, method, synth="opl")
    with refused("bad_argument", "no samples"):
        client.call("decoder.open", decoder="d", data=score, synth="port")
    assert play(client, score, "music.info")["sequences"][0]["duration_ms"] == 1000
    play(client, wav_bytes(np.zeros(100)), port="moog")


def test_without_pipewire_the_music_keeps_its_time_in_silence(start_daemon):
    daemon = start_daemon()
    game = daemon.connect(name="game")
    assert game.call("output.list")["midi_ports"] == []
    assert "not PipeWire" in play(game, smf(notes(0, 960)), loop=False)["warning"]
    game.advance(2 * RATE)
    assert game.wait_event("music.ended", reason="finished")["frame"] == RATE
    assert peak(daemon.finish()["FL"]) == 0
