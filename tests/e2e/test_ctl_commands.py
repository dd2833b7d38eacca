"""ffsndctl's subcommands: how words become calls, and what is printed."""

import json
import os
import signal

import pytest

from builders import scores
from harness import FFSNDCTL, PATIENCE, RATE, frequency, level, run_ctl, tone, wait_until, write_wav
from harness.stand_in import agree

pytestmark = pytest.mark.no_tsan

ESCAPES = "a\x1b[2J\x9b\n\x07b"


@pytest.fixture
def beep(tmp_path):
    return write_wav(tmp_path / "beep.wav", tone(1000, RATE // 5))


def ask(daemon, *words, **options):
    return json.loads(daemon.ctl("--json", *words, **options).stdout)


def test_every_method_is_a_subcommand_with_every_parameter(client):
    overview = run_ctl("--help").stdout
    for name, method in client.call("describe")["methods"].items():
        words = name.replace("_", "-").split(".")
        assert f"  {' '.join(words)} " in overview
        text = run_ctl(*words, "--help").stdout
        assert method["help"] in text
        assert max(map(len, text.splitlines())) <= 80
        for parameter in method["params"]:
            assert "--" + parameter.replace("_", "-") in text


def test_a_sound_is_loaded_by_a_relative_path_and_heard(daemon, beep):
    assert "frames: 9600" in daemon.ctl("sound", "load", "b", "beep.wav", cwd=beep.parent).stdout
    daemon.ctl("voice", "play", "b", "--pan", "-1", "--gain=0.5")
    assert ask(daemon, "clock", "advance", 4800) == {"frame": 4800}
    render = daemon.finish()
    assert render.sounding() == {"FL"}
    assert level(render["FL"], 1000) == pytest.approx(0.25, rel=0.01)


@pytest.mark.parametrize("words, method, params", [
    ("voice set 7 --position -1,0,2.5", "voice.set", {"voice": 7, "position": [-1, 0, 2.5]}),
    ("voice set 7 --position=[1,2,3]", "voice.set", {"voice": 7, "position": [1, 2, 3]}),
    ("voice set --paused 1", "voice.set", {"voice": 1, "paused": True}),
    ("voice set 010 --paused 0", "voice.set", {"voice": 10, "paused": False}),
    ("voice set --paused false 0x10", "voice.set", {"voice": 16, "paused": False}),
    ("voice set --all --no-loop", "voice.set", {"all": True, "loop": False}),
    ("voice stop --slots 1,2 --slots 5", "voice.stop", {"slots": [1, 2, 5]}),
    ("voice.set 7 --ramp_ms 5 --speakers fl=1,RR=0.5", "voice.set",
     {"voice": 7, "ramp_ms": 5, "speakers": {"FL": 1, "RR": 0.5}}),
    ("reverb set --clear off", "reverb.set", {"clear": True, "preset": "off"}),
    ("group set 12 --first 0 --last 1", "group.set", {"group": "12", "first": 0, "last": 1}),
    ("group set --first 0 --last 1 -- -x", "group.set", {"group": "-x", "first": 0, "last": 1}),
    ("output set --layout stereo --disabled none", "output.set",
     {"layout": "stereo", "disabled": []}),
    ('call bus.set {"gain":0.5}', "bus.set", {"gain": 0.5}),
])
def test_words_become_parameters(daemon, client, words, method, params):
    client.call("subscribe", topics=["commands"])
    daemon.ctl(*words.split())
    client.advance(128)
    assert client.wait_event("command", method=method)["params"] == params


def test_bytes_come_from_a_file_standard_input_or_json(daemon, beep, tmp_path):
    (tmp_path / "pcm").write_bytes(bytes(range(200)))
    assert ask(daemon, "sound", "load", "a", "--data", beep)["frames"] == 9600
    with beep.open() as file:
        assert ask(daemon, "sound", "load", "b", "--data", "-", stdin=file)["frames"] == 9600
    for raw in "format=u8,rate=11025,channels=2", "u8,11025,2":
        info = ask(daemon, "sound", "load", "c", tmp_path / "pcm", "--raw", raw)
        assert (info["rate"], info["frames"]) == (11025, 100)
    call = {"sound": "d", "data": [0, 128, 255], "raw": {"format": "u8", "rate": 8000}}
    assert ask(daemon, "call", "sound.load", "-", input=json.dumps(call))["frames"] == 3
    assert sorted(daemon.ctl("sound", "list").stdout.split()) == ["a", "b", "c", "d"]


def test_paths_in_json_are_made_absolute(daemon, beep):
    daemon.ctl("call", "sound.load", '{"sound": "b", "path": "beep.wav"}', cwd=beep.parent)
    daemon.ctl("batch", '[["music.play", {"stems": ["beep.wav"]}]]', cwd=beep.parent)
    daemon.ctl("clock", "advance", 128)
    assert ask(daemon, "music", "status")["path"] == str(beep)


def test_a_path_need_not_be_utf8_or_free_of_commas(daemon, beep):
    odd = beep.rename(beep.with_name(os.fsdecode(b"caf\xe9, live.wav")))
    assert ask(daemon, "sound", "load", "b", odd)["frames"] == 9600
    assert ask(daemon, "music", "play", "--stems", odd)["channel"] == 0


@pytest.mark.parametrize("words, message", [
    ("voise play", "did you mean 'voice'"),
    ("stats", "did you mean 'status'"),
    ("ff8 sfx-ply 1", "did you mean 'ff8 sfx-play'"),
    ("voice", "needs a verb"),
    ("voice play a --gian 1", "did you mean '--gain'"),
    ("reverb set eax.hanger", "did you mean 'eax.hangar'"),
    ("voice play", "sound is missing"),
    ("voice play a b", "'b' is one argument too many"),
    ("voice play a --gain", "--gain needs a value"),
    ("voice play a --gain loud", "--gain: expected a number from 0 to 16; got 'loud'"),
    ("voice play a --gain nan", "--gain: expected a number"),
    ("voice play a --pan 2", "--pan: expected a number from -1 to 1"),
    ("voice play a --slot 1.5", "--slot: expected an integer"),
    ("voice play a --position 1,2", "--position: expected three numbers"),
    ("voice play a --speakers XX=1", "--speakers: expected speakers"),
    ("voice play a --pan 0 --pan 1", "--pan is given twice"),
    ("voice stop", "give one of --voice, --slots, --group, --all"),
    ("voice stop 1 --all", "give only one of"),
    ("call status {", "bad JSON"),
    ("call status []", "JSON object"),
    ("render a.txt", "--output is missing"),
])
def test_a_mistake_in_usage_exits_with_2_and_needs_no_daemon(words, message):
    result = run_ctl(*words.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("words, message", [
    ("voice play nothing", "not_found"),
    ("call voice.ply", "unknown_method"),
    ('call voice.set {"voice":1,"gain":99}', "bad_argument"),
    ("--as game quit", "denied"),
    ("--as nobody status", "nobody"),
    ("--socket missing.sock status", "/missing.sock"),
    ("play missing.wav", "/missing.wav"),
    ("sound load a --data huge.wav", "64 MiB"),
])
def test_a_failure_exits_with_1(daemon, client, tmp_path, words, message):
    with (tmp_path / "huge.wav").open("wb") as sparse:
        sparse.truncate(1 << 36)
    result = daemon.ctl("--json", *words.split(), cwd=tmp_path, status=1)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_full_disk_is_a_failure(daemon):
    with open("/dev/full", "w") as full:
        daemon.ctl("status", capture_output=False, stdout=full, status=1)


def test_as_acts_for_a_game(daemon, client, beep):
    client.call("sound.load", sound="mine", path=beep)
    assert ask(daemon, "sound", "list") == {"sounds": []}
    for game in "game", client.hello["client"]:
        assert ask(daemon, "sound", "list", "--as", game) == {"sounds": ["mine"]}
        assert ask(daemon, "hello", "--join", game)["client"] == client.hello["client"]


def test_status_tells_who_plays_what(daemon, client, beep):
    client.call("sound.load", sound="laser", path=beep)
    client.call("voice.play", sound="laser", slot=3, position=[1, 0, 2])
    client.call("voice.play", sound="laser", slot=4, pan=-0.5)
    client.call("music.play", path=beep, channel=1)
    daemon.ctl("volume", "set", "ui", "--mute")
    client.advance(RATE // 8)
    lines = [" ".join(line.split()) for line in daemon.ctl("status").stdout.splitlines()]
    assert f"Music 1 playing {beep} at 0:00.1, gain 1, for game" in lines
    assert "Voices 2 of 32" in lines
    assert lines[-2].endswith("game laser playing 0:00.1 1 at 1,0,2")
    assert lines[-1].endswith("game laser playing 0:00.1 1 pan -0.50")
    assert any("ui 1 (muted)" in line for line in lines)
    assert ask(daemon, "status")["voices"] == client.call("status")["voices"]


def test_status_tells_how_the_speakers_are_set_up(daemon):
    assert "Speakers" not in daemon.ctl("status").stdout
    daemon.operator().call("output.set", trim_db={"FL": -4, "FR": 1.5}, delay_ms={"FR": 2.6},
                           crossover_hz=80, disabled=["FL"])
    assert "Speakers trim FL -4 dB, FR 1.5 dB; delay FR 2.6 ms; crossover 80 Hz; FL disabled" \
        in " ".join(daemon.ctl("status").stdout.split())
    daemon.operator().call("output.set", channels=["FR", "FL"])
    daemon.operator().call("volume.set", client="pinball", bus="music", gain=0.5, mute=True)
    words = " ".join(daemon.ctl("status").stdout.split())
    assert "; channels FR, FL" in words and "for pinball: music 0.5 (muted)" in words


def test_status_counts_only_sounds_as_sounds(client, beep, tmp_path):
    (tmp_path / "bank").mkdir()
    for name in "ab":
        (tmp_path / f"bank/{name}.wav").symlink_to(beep)
    client.call("sound.load", sound="laser", path=beep)
    client.call("bank.load", bank="bank", path=tmp_path / "bank")
    client.call("group.set", group="guns", first=0, last=3)
    client.call("sound.set", sound="laser", max_voices=2)
    assert [each["sounds"] for each in client.call("status")["clients"]] == [0, 3]


def test_names_cannot_drive_the_terminal(daemon, beep):
    game = daemon.connect(name=ESCAPES)
    game.call("sound.load", sound=ESCAPES, path=beep)
    game.call("voice.play", sound=ESCAPES)
    game.advance(128)
    for words in ["status"], ["sound", "list"], ["sound", "info", ESCAPES + "?"], [ESCAPES]:
        result = daemon.ctl("--as", ESCAPES, *words, status=None)
        assert r"a\x1b[2J" in result.stdout + result.stderr
        assert not set("\x1b\x9b\x07") & set(result.stdout + result.stderr)
    text = daemon.ctl("status", "--json").stdout
    assert text.isascii() and json.loads(text)["voices"][0]["sound"] == ESCAPES


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_needs_a_terminal_and_consent(daemon, start_terminal, no_color):
    terminal = start_terminal(FFSNDCTL, "status", env={**daemon.env, "NO_COLOR": no_color})
    terminal.wait_for("Voices")
    assert ("\x1b[" in terminal.screen(colours=True)) != bool(no_color)
    assert "\x1b" not in daemon.ctl("status", env={**daemon.env, "TERM": "xterm"}).stdout


def test_play_waits_until_the_sound_has_been_heard(start_daemon, beep):
    daemon = start_daemon(manual_clock=False)
    assert ask(daemon, "play", beep, "--pan", 1) == {"reason": "finished"}
    render = daemon.finish()
    assert render.sounding() == {"FR"}
    assert sum(render["FR"] ** 2) == pytest.approx(9600 * 0.5**2 / 2, rel=0.002)


def test_play_takes_a_loop_once_unless_told(start_daemon, tmp_path):
    daemon = start_daemon(output="none", manual_clock=False)
    looped = write_wav(tmp_path / "looped.wav", tone(1000, 960), loop=(0, 480))
    assert ask(daemon, "play", looped) == {"reason": "finished"}


@pytest.mark.parametrize("owner", [(), ("--as", "game")])
def test_an_interrupted_play_falls_silent(daemon, client, start_ctl, beep, owner):
    play = start_ctl(daemon, "play", "--loop", beep, *owner)
    wait_until(lambda: client.advance(64) and client.call("status")["voices"])
    client.advance(RATE)
    assert play.poll() is None
    play.send_signal(signal.SIGINT)
    assert play.wait(PATIENCE) == 0
    wait_until(lambda: client.advance(4800) and not client.call("status")["voices"])


@pytest.mark.parametrize("options, start, stop", [
    ((), "voice.play", "voice.stop"), (("--channel", 0), "music.play", "music.stop")])
def test_a_play_interrupted_as_it_starts_is_stopped_too(daemon, stand_in, start_ctl, beep, options,
                                                        start, stop):
    def respond(method, params):
        if method == start:
            wait_until(lambda: started)[0].send_signal(signal.SIGINT)
        return {"voice": 5} if method == start else agree(method, params)

    server, started = stand_in(respond), []
    started.append(start_ctl(daemon, "--socket", server.socket, "play", "--loop", beep, *options))
    assert started[0].wait(PATIENCE) == 0
    wait_until(lambda: stop in dict(server.calls), stop)


def test_play_fails_when_the_daemon_dies(daemon, client, start_ctl, beep):
    play = start_ctl(daemon, "play", beep)
    wait_until(lambda: client.advance(64) and client.call("status")["voices"])
    daemon.kill()
    assert play.wait(PATIENCE) == 1


def test_play_picks_a_sequence_and_spares_a_games_music(start_daemon, tmp_path):
    song = tmp_path / "song.xmi"
    flute = scores.program(0, 73)
    song.write_bytes(scores.xmi([flute, scores.xmi_note(0, 30, key=69), scores.end(30)],
                                [flute, scores.xmi_note(0, 60, key=81), scores.end(60)]))
    daemon = start_daemon(manual_clock=False)
    game = daemon.connect(name="game")
    game.call("music.play", path=write_wav(tmp_path / "hush.wav", tone(100, RATE, 0)))
    wait_until(lambda: game.call("music.status")["state"] == "playing")

    rows = [line.split()[:2] for line in daemon.ctl("music", "info", song).stdout.splitlines()]
    assert rows[-3:] == [["sequence", "duration_ms"], ["0", "250"], ["1", "500"]]
    assert "no --pan" in daemon.ctl("play", song, "--pan", 1, status=2).stderr
    daemon.ctl("play", song, "--sequence", 1)
    assert game.call("music.status")["state"] == "playing"
    assert frequency(daemon.finish()["FL"]) == pytest.approx(880, rel=0.02)
