"""`ffsndctl top`, in a real terminal."""

import re

import pytest

from harness import FFSNDCTL, RATE, tone, wav_bytes, write_wav


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(output="none", manual_clock=False, layout="5.1")


def hum(client, name="hum", **params):
    client.call("sound.load", sound=name, data=wav_bytes(tone(500, RATE // 10)))
    client.call("voice.play", sound=name, loop=True, **params)


def slots_shown(screen):
    """At 80 columns: the numbers that start the two columns of slots."""
    rows = screen.splitlines()[4:20]
    return [int(row[left:].split()[0]) for left in (0, 32) for row in rows]


def is_whole(screen):
    """A screen can be caught half drawn, and its last line comes last."""
    return "q quits" in screen


def test_it_shows_everything_at_80_by_24(daemon, client, start_terminal, tmp_path):
    hum(client, "engine", slot=5, position=[-3, 0, -1])
    hum(client, "alarm", slot=31, pan=1)
    client.call("music.play", path=write_wav(tmp_path / "theme.wav", tone(100, RATE, 0)))
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    # The meters come after the first screen, and may be caught half drawn too.
    meters = [r"FR  #", r"RL  #+\.", r" 5 game +engine +#\S+ @-3,-1", r"31 game +alarm +### R100"]
    screen = terminal.wait_for(
        lambda screen: is_whole(screen) and all(re.search(meter, screen) for meter in meters))

    assert slots_shown(screen) == list(range(32))
    assert "RR  ......" in screen and "LFE ......" in screen
    assert re.search(r"voices 2/32 +load [\d.]+% +xruns \d+", screen)
    assert re.search(r"music 0 +playing .* game +theme.wav\nmusic 1 +stopped", screen)

    panel = [row[65:] for row in screen.splitlines()[12:20]]
    (listener_row, listener_column), (row, column) = (
        next((y, text.index(mark)) for y, text in enumerate(panel) if mark in text)
        for mark in "^5")
    assert row > listener_row and column < listener_column

    client.call("reset")
    terminal.wait_for(lambda screen: "voices 0/32" in screen and "#" not in screen)
    terminal.press("q")
    assert terminal.exit_status() == 0
    assert "SPEAKERS" not in terminal.screen()


def test_numbers_on_the_map_stand_apart_and_a_crowd_is_counted(daemon, client, start_terminal):
    def numbers(screen):
        rows = [row[65:] for row in screen.splitlines()[12:19]]
        return {int(word): match.start() for row in rows for match in re.finditer(r"[\d.]+", row)
                if (word := match[0]) != "."}

    for slot, x in (1, -3), (2, -2.5), (3, -2.5), (12, 4), (13, 4), (14, 0):
        hum(client, f"hum {slot}", slot=slot, position=[x, 0, 0])
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    screen = terminal.wait_for(is_whole)
    columns = numbers(screen)
    assert columns.keys() == {1, 2, 3, 12, 13, 14} and "^" in screen and "ABOVE +" not in screen
    assert max(columns[1], columns[2], columns[3]) < 7 < min(columns[12], columns[13])

    for slot in range(15, 32):
        hum(client, f"hum {slot}", slot=slot, position=[4, 0, 0])
    screen = terminal.wait_for(
        lambda screen: "voices 23/32" in screen and (more := re.search(r"ABOVE \+(\d+)", screen))
        and int(more[1]) + len(numbers(screen)) == 23)
    assert max(numbers(screen)) < 32


def test_it_shows_trims_mutes_and_the_limiter(daemon, client, start_terminal):
    operator = daemon.operator()
    operator.call("output.set", trim_db={"RL": -4.5, "FC": 2}, disabled=["RR"])
    operator.call("volume.set", bus="ui", mute=True)
    operator.call("volume.set", bus="music", gain=0)
    operator.call("volume.set", client="pinball", mute=True)
    client.call("sound.load", sound="loud", data=wav_bytes(tone(500, RATE // 10, 0.5)))
    client.call("voice.play", sound="loud", loop=True, gain=4, speakers={"FL": 1})
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    screen = terminal.wait_for(lambda screen: is_whole(screen) and "limiter" in screen)
    assert screen.splitlines()[2] == "limiter -6.0 dB  muted: music, ui, master of pinball"
    assert {"RL  ...... -4.5", "FC  ........ +2", "RR  ....... off"} \
        <= {row[65:] for row in screen.splitlines()}


def test_it_shows_each_clients_buses(daemon, client, start_terminal):
    client.call("bus.create", bus="world")
    client.call("bus.create", bus="steps", parent="world")
    client.call("bus.set", bus="world", gain=0.5, lowpass_hz=600, paused=True)
    other = daemon.connect(name="radio")
    other.call("bus.set", bus="music", highpass_hz=300, lowpass_hz=3000, mono=True)
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    assert re.search("buses +game: world 0.5 <600 Hz paused, steps\n"
                     "buses +radio: music 300-3000 Hz mono\nmusic 0", terminal.wait_for(is_whole))


def test_it_shows_private_and_virtual_voices_and_private_music(daemon, client, start_terminal):
    hum(client, "shared")
    own = daemon.connect(name="own", private=True, voices=1)
    hum(own, "near", pan=1)
    hum(own, "far", priority=0, virtual=True)
    own.call("music.play", data=wav_bytes(tone(100, RATE, 0)), channel=1)
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    screen = terminal.wait_for(
        lambda screen: is_whole(screen) and re.search(r"p0 own +near +### R100", screen))
    assert "voices 1/32, 1 private, 1 virtual" in screen and " 0 game" in screen
    assert re.search(r"music 1 +stopped\nmusic p1 playing .* own", screen)
    terminal.press("NPage")
    terminal.wait_for(lambda screen: re.search(r" v own +far +\.\.\. ", screen))


def test_it_follows_resizes(daemon, client, start_terminal):
    hum(client, "a rather long name", pan=-0.5)
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    terminal.wait_for("a rather ")
    terminal.resize(5, 2)
    terminal.wait_for(lambda screen: "SPEAKERS" not in screen)
    terminal.resize(120, 45)
    screen = terminal.wait_for(lambda screen: is_whole(screen) and "a rather long name" in screen)
    assert "pan -0.50" in screen and screen.splitlines()[44] == "q quits"
    terminal.press("C-c")
    assert terminal.exit_status() == 0


def test_it_scrolls_through_more_slots_than_fit(start_daemon, start_terminal):
    terminal = start_terminal(FFSNDCTL, "top", env=start_daemon(voices=80).env)
    terminal.wait_for("scroll")
    for keys, first in (["NPage", "Down"], 33), (["NPage"] * 3, 48), (["PPage"] * 3, 0):
        terminal.press(*keys)
        terminal.wait_for(lambda screen: slots_shown(screen) == list(range(first, first + 32)))


def test_it_outlives_the_daemon(daemon, start_terminal):
    daemon.stop()
    terminal = start_terminal(FFSNDCTL, "top", env=daemon.env)
    for name in "first", "second":
        terminal.wait_for("waiting for the daemon")
        daemon.start()
        hum(daemon.connect(name="game"), name)
        terminal.wait_for(lambda screen: name in screen and "FL  #" in screen)
        daemon.kill()


def test_names_stay_in_their_columns(daemon, start_terminal):
    hum(daemon.connect(name="\x1b[2J\n"), "効果音の名前です")
    screen = start_terminal(FFSNDCTL, "top", env=daemon.env).wait_for(
        lambda screen: is_whole(screen) and "効果音" in screen)
    assert re.search(r"^ 0 \\x1b\[2 効果音の  \S{3} centre  16 ", screen, re.M)


def test_it_needs_a_terminal(daemon):
    assert "needs a terminal" in daemon.ctl("top", status=1).stderr
