"""What libffsnd restores keeps its time: scheduled calls, ramps, and places in music."""

import time

import ff8_game
import msgpack
import numpy as np
import pytest
from builders import chips, dos, ff8, ps2, scores
from harness import RATE, frequency, wait_until, write_wav
from harness.stand_in import agree

STEADY = 0.25
LOAD = ("sound.load", {"sound": "steady", "path": "steady.wav"})
PLAY = {"sound": "steady", "voice": 1, "loop": True, "pan": -1}
VOICE = [LOAD, ("voice.play", PLAY)]
# Stereo, so that each side has the file's own level.
MUSIC = [("music.play", {"path": "stereo.wav"})]
FF8 = [("ff8.open", {"path": "game"})]
AT = 6 * RATE


class ScriptedGame:
    """A game on libffsnd that sends the calls that it is given."""

    def __init__(self, daemon, start_game, folder):
        self.daemon, self.folder = daemon, folder
        self.game = start_game(daemon.socket, sync="OK(ffsnd_sync(audio));", send="""
            static char bytes[1 << 16], method[32];
            FILE *file = fopen("calls", "rb");
            struct ffsnd_value calls = {bytes, fread(bytes, 1, sizeof(bytes), file)};
            fclose(file);
            ffsnd_update(audio); // an answer may be dated as early as the last read
            ffsnd_clock_get(audio, NULL);
            for (size_t i = 0; i < ffsnd_value_count(calls); i++) {
                struct ffsnd_value call = ffsnd_value_item(calls, i);
                struct ffsnd_value params = ffsnd_value_item(call, 1);
                ffsnd_value_text(ffsnd_value_item(call, 0), method, sizeof(method));
                OK(ffsnd_send(audio, method, params.data, params.size));
            }
            ffsnd_sync(audio);""")

    def resolved(self, calls):
        def place(key, value):
            if key == "stems":
                return [place("path", path) for path in value]
            return str(self.folder / value) if key == "path" else value
        return [(method, {key: place(key, value) for key, value in params.items()})
                for method, params in calls]

    def send(self, *calls):
        (self.folder / "calls").write_bytes(msgpack.packb(self.resolved(calls)))
        self.game.run("send")

    def kill(self):
        self.daemon.kill()
        self.game.wait_event("disconnected")

    def start(self):
        self.daemon.start()
        self.game.wait_event("reconnected")
        self.game.run("sync")

    def send_and_crash(self, calls, absence=0.1):
        """Gives the least and the most frames that passed between the calls and their restore."""
        first = time.monotonic()
        self.send(*calls)
        sent = time.monotonic()
        for _ in range(2):  # the second restore is made from the first
            self.kill()
            time.sleep(absence / 2)
            starting = time.monotonic()
            self.start()
        return int((starting - sent) * RATE), int((time.monotonic() - first) * RATE)

    def render(self, frames):
        self.daemon.connect(join="game").advance(frames)
        self.game.run("sync")
        assert self.game.take_events("error") == []
        return self.daemon.finish()["FL"]

    def endings(self, name="voice.ended"):
        return [event["fields"]["reason"] for event in self.game.take_events(name)]


@pytest.fixture
def scripted(daemon, start_game, tmp_path):
    write_wav(tmp_path / "steady.wav", np.full(RATE, STEADY))
    write_wav(tmp_path / "stereo.wav", np.full((RATE, 2), STEADY))
    write_wav(tmp_path / "half.wav", np.full((RATE, 2), STEADY / 2))
    write_wav(tmp_path / "step.wav", np.repeat([[STEADY] * 2, [0.1] * 2], [8 * RATE, 2 * RATE], 0))
    # Each sample tells its own place in the file, as a hundredth of its second.
    write_wav(tmp_path / "ramp.wav", np.arange(10 * RATE).repeat(2).reshape(-1, 2) / (100 * RATE))
    ff8.write_tree(tmp_path / "game", ff8_game.game_files(exe=ff8.program()))
    return ScriptedGame(daemon, start_game, tmp_path)


# What plays, what is scheduled, and the levels before and after, as shares of STEADY.
SCHEDULED = {
    "voice set": (VOICE, "voice.set", {"voice": 1, "gain": 0.5}, 1, 0.5),
    "voice stop": (VOICE, "voice.stop", {"all": True}, 1, 0),
    "one-shot": ([LOAD], "voice.play", {**PLAY, "loop": False}, 0, 1),
    "same id": (VOICE, "voice.play", {**PLAY, "gain": 2}, 1, 2),
    "bus": (VOICE, "bus.set", {"bus": "sfx", "gain": 0.5}, 1, 0.5),
    "listener": ([LOAD, ("voice.play", {"sound": "steady", "voice": 1, "loop": True,
                                        "position": [0, 0, 2], "gain": 2 ** 0.5})],
                 "listener.set", {"position": [0, 0, 1]}, 0.5, 1),
    "batch": (VOICE, "batch", {"calls": [["voice.set", {"voice": 1, "gain": 0.5}],
                                         ["voice.play", {**PLAY, "voice": 2}]]}, 1, 1.5),
    "music stop": (MUSIC, "music.stop", {}, 1, 0),
    "music start": (MUSIC, "music.play", {"path": "half.wav"}, 1, 0.5),
    "crossfade": (MUSIC, "music.crossfade", {"path": "half.wav"}, 1, 0.5),
    "seek": ([("music.play", {"path": "step.wav"})], "music.seek", {"position_ms": 8000}, 1, 0.4),
}


@pytest.mark.parametrize("case", SCHEDULED)
def test_a_scheduled_call_keeps_its_time(scripted, case):
    playing, method, params, before, after = SCHEDULED[case]
    least, most = scripted.send_and_crash([*playing, (method, {**params, "at": AT})])
    heard = scripted.render(AT + RATE // 10) / STEADY
    changed = 1000 + np.argmax(abs(heard[1000:] - before) > 0.01)
    assert AT - most <= changed <= AT - least + 256
    assert heard[changed + 1000:changed + 4000] == pytest.approx(after, abs=0.01)


def test_scheduled_calls_keep_their_order_and_their_distance(scripted):
    scripted.send_and_crash([
        LOAD, ("reverb.set", {"preset": "spu.hall", "at": AT}),
        ("voice.play", {**PLAY, "voice": 2, "at": AT + 9000}),
        ("voice.stop", {"all": True, "at": AT - 9000}),  # cancels only the start before it
        ("voice.play", {**PLAY, "at": AT}), ("voice.set", {"voice": 1, "gain": 0.5}),
        ("voice.play", {**PLAY, "voice": 3, "at": AT + 1001}),
        ("voice.play", {**PLAY, "voice": 4, "at": AT}), ("voice.stop", {"voice": 4})])
    operator = scripted.daemon.operator()
    assert operator.call("status")["reverb"][0]["preset"] == "off"
    operator.advance(AT)
    assert operator.call("status")["reverb"][0]["preset"] == "spu.hall"
    heard = scripted.render(RATE // 2) / STEADY
    assert np.argmax(heard > 1) - np.argmax(heard > 0.25) == 1001
    assert heard[-1] == pytest.approx(1.5, abs=0.001)
    assert scripted.endings() == ["stopped", "stopped"]


def test_what_falls_due_while_the_daemon_is_away_has_happened(scripted):
    scripted.send(*VOICE, ("voice.play", {**PLAY, "voice": 2}))
    scripted.kill()
    scripted.send(("voice.set", {"voice": 1, "gain": 0.5, "at": RATE // 4}),
                  ("voice.stop", {"voice": 2, "at": RATE // 4}),
                  ("voice.play", {**PLAY, "voice": 3, "loop": False, "at": RATE // 4}))
    ended = [scripted.game.wait_event("voice.ended") for _ in range(2)]
    assert [(event["voice"], event["fields"]["reason"]) for event in ended] == [
        (2, "stopped"), (3, "lost")]
    scripted.start()
    assert scripted.render(4800)[1000:] == pytest.approx(STEADY / 2, abs=0.001)


def test_what_a_manual_clock_has_passed_or_a_reset_has_dropped_is_not_scheduled_again(scripted):
    scripted.send(("bus.set", {"gain": 0, "at": RATE}), ("reset", {}), *VOICE,
                  ("voice.set", {"voice": 1, "gain": 0.5, "at": AT}),
                  ("clock.advance", {"frames": 2 * AT}))
    scripted.send()
    scripted.kill()
    scripted.start()
    assert scripted.render(2 * RATE)[1000:] == pytest.approx(STEADY / 2, abs=0.001)


@pytest.mark.parametrize("hold", ["paused", "blocked"])
def test_a_bus_that_a_reset_has_released_is_not_held_again(scripted, hold):
    scripted.send_and_crash([("bus.set", {"gain": 0.5, hold: True}), ("reset", {}), *VOICE])
    assert scripted.render(RATE)[1000:] == pytest.approx(STEADY / 2, abs=0.001)


def test_music_that_waits_for_a_cue_still_waits(scripted):
    scripted.send_and_crash([("music.play", {"path": "step.wav", "offset_ms": 4000}),
                             ("music.play", {"path": "half.wav", "on": "end"})])
    heard = scripted.render(7 * RATE)
    assert heard[[1000, -1]] == pytest.approx([STEADY, STEADY / 2], abs=0.001)
    assert scripted.endings("music.ended") == ["replaced"]


def classic_songs(folder):
    """Each is silent for 2 s, and then has one pitch. Gives its options and that pitch."""
    hd, bd = ps2.bank([ps2.program_of(ps2.split(ps2.sample()))], [ps2.SINE])
    notes = [event for beat in range(4, 240)
             for event in scores.notes(beat * scores.DIVISION, scores.DIVISION)]
    for name, data in {
        "a.vgm": chips.vgm(chips.wait(2) + chips.psg_tone(880) + chips.wait(120)),
        "a.mid": scores.smf(notes),
        "a.ad": dos.ail_bank({(0, 0): dos.ail_timbre()}), "a.hd": hd, "a.bd": bd,
        "a.sq": ps2.sq(ps2.track(notes)),
    }.items():
        (folder / name).write_bytes(data)
    return {"chip": ({"path": "a.vgm"}, 880),
            "opl": ({"path": "a.mid", "synth": "opl", "instruments": str(folder / "a.ad")}, 440),
            "spu": ({"path": "a.sq", "instruments": str(folder / "a.hd")}, ps2.BASE_HERTZ)}


@pytest.mark.parametrize("kind", ["chip", "opl", "spu"])
def test_classic_music_comes_back_on_its_own_synthesiser_and_not_from_the_top(scripted, kind):
    options, hertz = classic_songs(scripted.folder)[kind]
    scripted.send_and_crash([("music.play", {**options, "offset_ms": 3000})])
    assert frequency(scripted.render(RATE)[RATE // 2:]) == pytest.approx(hertz, rel=0.01)


RAMPS = {
    "voice": [*VOICE, ("voice.set", {"all": True, "gain": 3, "pan": -0.5, "ramp_ms": 6000})],
    "fade-in": [LOAD, ("voice.play", {**PLAY, "gain": 2, "fade_ms": 6000})],
    "bus": [*VOICE, ("bus.set", {"gain": 0, "ramp_ms": 6000})],
    "listener": [*VOICE, ("voice.set", {"voice": 1, "position": [0, 0, 1]}),
                 ("clock.advance", {"frames": 64}),
                 ("listener.set", {"position": [0, 0, -3], "ramp_ms": 6000})],
    "stem": [("music.play", {"stems": ["stereo.wav", "half.wav"]}),
             ("music.set", {"stem": 1, "gain": 4, "ramp_ms": 6000})],
    "ff8 effect": [*FF8, ("ff8.sfx_play", {"id": ff8_game.STEADY, "mask": 4, "voice": 1}),
                   ("voice.set", {"voice": 1, "loop": True}),
                   ("ff8.sfx_set", {"mask": 4, "volume": 40, "steps": 600})],
    "ff8 music": [*FF8, ("ff8.music_play", {"song": ff8_game.STEADY_SONG}),
                  ("ff8.music_volume", {"from": 120, "volume": 40, "steps": 300})],
}


@pytest.mark.parametrize("case", RAMPS)
def test_a_ramp_goes_on_from_where_it_had_got_to(scripted, start_daemon, case):
    undisturbed = start_daemon()
    client = undisturbed.connect()
    for method, params in scripted.resolved(RAMPS[case]):
        client.call(method, params)
    client.advance(7 * RATE)
    expected = undisturbed.finish()["FL"]
    assert abs(expected[-1] - expected[RATE]) > 0.05

    least, most = scripted.send_and_crash(RAMPS[case], absence=0.3)
    heard = scripted.render(6 * RATE)
    for frame in range(1000, 6 * RATE, RATE // 2):
        window = expected[frame + least - 1000:frame + most + 1000]
        # FF8's volumes are whole steps of its table, and are rounded at each restore.
        slack = 0.04 * window.max() if "ff8" in case else 1e-4
        assert window.min() - slack <= heard[frame] <= window.max() + slack


def test_a_set_ends_the_ramp_of_its_own_parameter_only(scripted):
    scripted.send_and_crash([
        *VOICE, ("voice.set", {"voice": 1, "gain": 0, "pan": 1, "ramp_ms": 600000}),
        ("voice.set", {"voice": 1, "gain": 2})])
    assert scripted.render(4800)[-1] == pytest.approx(2 * STEADY, rel=0.01)


def place_resumed(scripted, path="ramp.wav"):
    scripted.send(("music.play", {"path": path, "resume": True, "paused": True}),
                  ("clock.advance", {"frames": 256}))
    return scripted.daemon.operator().call("music.status", channel=0)["position_ms"]


def test_resume_points_survive_until_a_reset(scripted):
    for path, offset_ms in ("ramp.wav", 3000), ("step.wav", 5000):
        scripted.send(("music.play", {"path": path, "offset_ms": offset_ms}),
                      ("clock.advance", {"frames": RATE}))
    scripted.send(("music.stop", {}), ("clock.advance", {"frames": RATE}))
    scripted.send_and_crash([], absence=0)
    assert place_resumed(scripted) == pytest.approx(4000, abs=10)
    scripted.send_and_crash([], absence=0)  # before it has reported a position
    assert place_resumed(scripted, "step.wav") == pytest.approx(6000, abs=10)
    assert place_resumed(scripted) == pytest.approx(4000, abs=10)
    scripted.send(("reset", {}), ("clock.advance", {"frames": RATE}))
    scripted.send_and_crash([], absence=0)
    assert place_resumed(scripted) == place_resumed(scripted, "step.wav") == 0


def test_music_stopped_while_the_daemon_is_away_leaves_a_resume_point(scripted):
    began = time.monotonic()
    scripted.send(("music.play", {"path": "ramp.wav", "offset_ms": 3000}),
                  ("clock.advance", {"frames": RATE}))
    scripted.kill()
    scripted.send(("music.stop", {}))
    most_ms = 4000 + 1000 * (time.monotonic() - began)
    scripted.start()
    assert 3750 <= place_resumed(scripted) <= most_ms


def test_ff8_effects_keep_their_channels_and_their_turn(scripted):
    def channels():
        scripted.send(("clock.advance", {"frames": 1024}))
        return {voice["voice"]: voice["slot"]
                for voice in scripted.daemon.operator().call("status")["voices"]}

    def play(voice):
        return "ff8.sfx_play", {"id": ff8_game.STEADY, "voice": voice}

    scripted.send(*FF8, *map(play, range(1, 9)))
    expected = {3: 26, 4: 27, 5: 28, 6: 29, 7: 24, 8: 25}
    assert channels() == expected
    scripted.send_and_crash([], absence=0)
    assert channels() == expected
    scripted.send(play(9))
    assert channels()[9] == 26


def test_the_lag_of_restored_music_does_not_add_up(stand_in, start_game):
    """The stand-in's music starts 200 ms after the restore, which the library can tell only from
    its report. Each restore must still ask for the place that the music should have reached."""
    starts, epoch = [], [0]

    def respond(method, params):
        if method == "hello":
            epoch[0] = time.monotonic()
        elif method == "music.play":
            starts.append((time.monotonic(), params.get("offset_ms", 0) / 1000))
        elif method == "status" and len(starts) > 1:
            time.sleep(0.2)
            now = time.monotonic()
            server.notify("music.position", channel=0, client=2, frame=int((now - epoch[0]) * RATE),
                          position_ms=1000 * (starts[-1][1] + now - starts[-1][0] - 0.2))
        return b"" if method == "quit" else agree(method, params)

    server = stand_in(respond)
    game = start_game(server.socket, play='ffsnd_music_play(audio, "/song", NULL);',
                      crash="OK(ffsnd_status(audio, NULL)); ffsnd_quit(audio);")
    game.run("play")
    for count in range(2, 8):
        game.run("crash")
        game.wait_event("reconnected")
        wait_until(lambda: len(starts) == count)
    # Five lags would come to a second.
    assert starts[-1][1] == pytest.approx(starts[-1][0] - starts[0][0], abs=0.3)
