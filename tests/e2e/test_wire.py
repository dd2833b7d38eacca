"""The wire: framing, checking, errors, and the limits on messages and connections."""

import math
import socket
import struct

import msgpack
import pytest
from harness import RATE, SANITIZED, RpcError, level, refused, tone, wav_bytes

MIB = 1 << 20


def hum(client):
    client.call("sound.load", sound="hum", data=wav_bytes(tone(1000, 4800)))
    return client.call("voice.play", sound="hum", loop=True, pan=-1)["voice"]


def assert_hum_played_on(daemon, client):
    client.advance(4800)
    assert not client.take_events("voice.ended")
    assert level(daemon.finish()["FL"][-4800:], 1000) == pytest.approx(0.5, abs=1e-3)


def test_hello_tells_of_the_daemon(start_daemon):
    hello = start_daemon(rate=44100, layout="quad", voices=7).connect(name="game").hello
    assert hello.pop("instance") and hello.pop("version") and hello.pop("client") > 1
    assert hello == {"protocol": 1, "rate": 44100, "layout": "quad", "frame": 0, "slots": 7,
                     "private": False}


@pytest.mark.parametrize("params", [[], [{}], [None]])
def test_parameters_may_be_left_out(daemon, params):
    client = daemon.connect()
    client.send([0, 9, "clock.get", params])
    assert client.result(9)["frame"] == 0


def test_a_message_may_arrive_a_byte_at_a_time(daemon, client):
    other = daemon.connect()
    for byte in msgpack.packb([0, 70000, "clock.advance", [{"frames": 100000}]]):
        other.call("clock.get")  # lets the daemon see each byte alone
        client.socket.sendall(bytes([byte]))
    assert client.result(70000) == {"frame": 100000}


def test_a_peer_that_shuts_its_sending_side_is_still_answered(client):
    asked = client.request("sound.load", sound="a", data=wav_bytes(tone(440, RATE)))
    client.socket.shutdown(socket.SHUT_WR)
    assert client.result(asked)["frames"] == RATE
    client.wait_closed()


def test_a_failed_notification_gives_an_error_event(client):
    client.notify("voice.play", sound="missing")
    error = client.wait_event("error")
    assert (error["method"], error["code"]) == ("voice.play", "not_found")
    assert "missing" in error["message"]


def test_an_unknown_name_gets_the_nearest(client):
    with refused("unknown_method", "voice.paly", "voice.play"):
        client.call("voice.paly")
    with refused("bad_argument", "voice.set", "gian", "gain"):
        client.call("voice.set", voice=1, gian=1)


@pytest.mark.parametrize("name, value", [
    ("gain", -0.1), ("gain", 16.5), ("gain", math.nan), ("gain", math.inf), ("gain", "1"),
    ("gain", True), ("pan", 2), ("pitch", 0), ("position", [1, 2]), ("position", [0, math.nan, 0]),
    ("paused", 1), ("pan_law", "loud"), ("speakers", {"XX": 1}), ("speakers", {"FL": -1}),
    ("direction", [0, 0, 0]), ("at", -1), ("at", 1.5), ("at", 2**64 - 1), ("ramp_ms", -1),
])
def test_a_bad_value_is_named_and_changes_nothing(daemon, client, name, value):
    voice = hum(client)
    with refused("bad_argument", "voice.set", name):
        client.call("voice.set", {"voice": voice, "pitch": 2, name: value})
    assert_hum_played_on(daemon, client)


@pytest.mark.parametrize("method, params, got", [
    ("music.play", {"stems": ["/a.ogg", "b.ogg"]}, 'one with "b.ogg"'),
    ("music.play", {"stems": ["/a.ogg"] * 9}, "a list of 9"),
    ("listener.set", {"position": [1, 2]}, "a list of 2"),
    ("listener.set", {"position": [1, 2, float("inf")]}, "one with inf"),
    ("voice.set", {"voice": 1, "speakers": {"FL": 1, "FR": None, "rl": 1}}, 'one with "rl"'),
    ("voice.set", {"voice": 1, "speakers": {"FL": 17}}, "one with 17"),
    ("voice.set", {"voice": 1, "speakers": [1, 1]}, "a list of 2"),
    ("voice.stop", {"slots": [1, -2]}, "one with -2"),
    ("subscribe", {"topics": ["beats", "bars"]}, 'one with "bars"')])
def test_the_wrong_member_of_a_list_or_map_is_shown(client, method, params, got):
    with refused("bad_argument", f"; got {got}"):
        client.call(method, params)


def test_every_number_of_every_method_is_held_to_its_range(daemon):
    operator = daemon.operator()
    checked = 0
    for method, about in operator.call("describe")["methods"].items():
        for name, param in about["params"].items():
            if param["type"] in ("number", "integer"):
                for value in (param["min"] - 1, param["max"] * 2 + 1, math.nan):
                    with refused("bad_argument", method, name):
                        operator.call(method, {name: value})
                    checked += 1
    assert checked > 400


def test_every_method_that_is_described_is_answered(daemon):
    operator = daemon.operator()
    for method in operator.call("describe")["methods"].keys() - {"quit"}:
        try:
            assert isinstance(operator.call(method), dict)
        except RpcError as error:
            assert error.code != "unknown_method" and error.message.startswith(method)


def test_nil_is_absent_and_an_integer_is_a_float(client):
    voice = hum(client)
    client.call("voice.set", voice=voice, gain=2, pan=None)
    client.advance(480)
    playing, = client.call("status")["voices"]
    assert (playing["gain"], playing["pan"]) == (2, -1)


def test_a_relative_path_is_refused(client):
    with refused("bad_argument", "path", "absolute"):
        client.call("sound.load", sound="a", path="a.wav")


def test_names_stay_text(daemon):
    name = "é\x1b[2J\n\"%s"
    client = daemon.connect(name=name)
    assert name in [one["name"] for one in client.call("status")["clients"]]
    client.socket.sendall(b"\x94\x00\x07\xa2\xff\xfe\x90")
    with refused("unknown_method"):
        client.result(7)


def nested(depth):
    return b"\x91" * depth + b"\x00"


REQUEST_HEAD = b"\x94\x00\x01" + msgpack.packb("sound.load") + b"\x91\x81" + msgpack.packb("data")
FATAL = {
    "text": (b"GET / HTTP/1.1\r\n\r\n", "bad_argument"),
    "unused tag": (b"\x93\xc1", "bad_argument"),
    "response": (msgpack.packb([1, 1, None, {}]), "bad_argument"),
    "no method": (msgpack.packb([0, 1, 2, []]), "bad_argument"),
    "map for a list": (msgpack.packb([2, "reset", {}]), "bad_argument"),
    "claims 4 GiB of bytes": (REQUEST_HEAD + b"\xc6\xff\xff\xff\xff", "limit"),
    "claims 64 MiB of bytes": (REQUEST_HEAD + b"\xc6" + struct.pack(">I", 64 * MIB), "limit"),
    "claims 4 G values": (b"\xdd\xff\xff\xff\xff", "limit"),
    "65536 values": (REQUEST_HEAD + b"\xdd" + struct.pack(">I", 65536), "limit"),
    "17 deep": (nested(17), "limit"),
}


@pytest.mark.parametrize("kind", FATAL)
def test_bytes_that_are_no_message_close_only_their_connection(start_daemon, kind):
    # The sanitizers need their terabytes of shadow memory.
    daemon = start_daemon(prefix=() if SANITIZED else ("prlimit", f"--as={1024 * MIB}"))
    client, stranger = daemon.connect(name="game"), daemon.connect()
    hum(client)
    stranger.socket.sendall(FATAL[kind][0])
    stranger.wait_closed()
    error, = stranger.take_events("error")
    assert error["code"] == FATAL[kind][1]
    assert_hum_played_on(daemon, client)


def test_a_message_just_under_the_limit_is_taken(client):
    raw = {"format": "f32", "rate": 48000, "channels": 8}
    size = 64 * MIB - 1024
    assert client.call("sound.load", sound="a", data=bytes(size), raw=raw)["frames"] == size // 32


def test_the_65th_connection_is_told_why(daemon):
    clients = [daemon.connect(name="game") for _ in range(63)]
    clients[0].call("sync")  # the probe that waited for the daemon has gone by now
    clients.append(daemon.connect(name="game"))
    extra = daemon.connect()
    extra.wait_closed()
    error, = extra.take_events("error")
    assert error["code"] == "limit" and "64" in error["message"]
    clients.pop().close()
    clients[0].call("sync")
    assert daemon.connect(name="late").hello["protocol"] == 1


def test_unfinished_input_is_bounded_over_all_connections(daemon, client):
    hum(client)
    head = REQUEST_HEAD + b"\xc6" + struct.pack(">I", 63 * MIB)
    hoarders = [daemon.connect() for _ in range(5)]
    for hoarder in hoarders[:4]:
        hoarder.socket.sendall(head + bytes(60 * MIB))
    with pytest.raises(ConnectionError):
        hoarders[4].socket.sendall(head + bytes(60 * MIB))
    assert "256 MiB" in daemon.log()
    assert_hum_played_on(daemon, client)


def test_a_peer_that_does_not_read_loses_events_but_no_ending(daemon, client):
    client.call("sound.load", sound="tick", data=wav_bytes([0.5] * 10))
    client.call("subscribe", topics=["commands"])
    for voice in range(1, 101):
        client.notify("voice.play", sound="tick", voice=voice, at=100 * voice)
    client.call("sync")
    talker = daemon.connect(name="t" * 255)
    for _ in range(20000):
        talker.notify("voice.set", voice=1, gain=1)
    talker.advance(20000)
    client.call("sync")
    client.call("sync")  # the count of what was lost follows the backlog
    assert [ended["voice"] for ended in client.take_events("voice.ended")] == list(range(1, 101))
    lost = sum(overflow["lost"] for overflow in client.take_events("overflow"))
    assert lost > 0 and lost + len(client.take_events("command")) == 20100


def test_a_client_may_schedule_8192_commands(daemon, client):
    for number in range(8192):
        client.notify("voice.set", voice=1, gain=1, at=1000 + number)
    with refused("limit", "voice.stop", "8192"):
        client.call("voice.stop", voice=1, at=500)
    client.call("voice.stop", all=True)
    daemon.connect().call("voice.stop", voice=1, at=500)
    client.advance(1010)
    client.call("voice.stop", voice=1, at=5000)
    assert not client.take_events("error")


def test_starts_that_have_landed_no_longer_count_as_scheduled(start_daemon):
    client = start_daemon(output="none").connect()
    client.call("sound.load", sound="hum", data=wav_bytes(tone(1000, 480)))
    for _ in range(32):
        client.notify("voice.play", sound="hum", loop=True, at=10)
    client.advance(100)
    for _ in range(8192):
        client.notify("voice.set", voice=1, gain=1, at=1000)
    client.call("sync")
    assert not client.take_events("error")


def test_a_client_may_hold_65536_names(client):
    for number in range(65536):
        client.notify("group.set", group=f"g{number}", first=0, last=0)
    with refused("limit", "65536"):
        client.call("sound.load", sound="a", data=wav_bytes([0.5]))
    client.call("group.set", group="g0", last=1)
    assert not client.take_events("error")


def test_a_client_may_have_64_starts_of_music_waiting(client):
    data = wav_bytes(tone(440, 480))
    for number in range(64):
        client.call("music.play", data=data, at=1000 + number)
    with refused("limit", "64"):
        client.call("music.play", data=data, at=2000)
    client.call("reset")
    client.call("sync")
    assert client.call("music.play", data=data, at=2000)["channel"] == 0
