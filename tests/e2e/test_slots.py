"""Who gets a slot: priorities, stealing and groups."""

import numpy as np
import pytest
from harness import RATE, peak
from probes import LEFT, SETTLED, endings, load, load_steady, matches, play, slots


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(voices=4)


@pytest.fixture
def client(client):
    load_steady(client)
    return client


@pytest.fixture
def rival(daemon):
    rival = daemon.connect(name="rival")
    load_steady(rival)
    return rival


def ended(client):
    client.advance(SETTLED)
    return endings(client)


def test_the_lowest_priority_is_stolen_and_then_the_oldest(client):
    for voice, priority in enumerate((200, 50, 10, 50), 1):
        play(client, voice=voice, priority=priority)
    client.advance(100)
    for voice, victim in ((5, 3), (6, 2), (7, 4), (8, 5)):
        play(client, voice=voice, priority=50)
        assert ended(client) == {victim: "stolen"}
    play(client, voice=9, priority=49)
    assert ended(client) == {9: "dropped"}
    assert slots(client) == {0: 1, 1: 6, 2: 8, 3: 7}
    stats = client.call("status")["stats"]
    assert (stats["stolen"], stats["dropped"]) == (4, 1)


def test_an_id_that_plays_is_replaced_and_steals_nothing(client):
    for voice in (1, 2, 3, 4, 3):
        play(client, voice=voice)
        client.advance(10)
    assert ended(client) == {3: "replaced"}
    assert slots(client) == {0: 1, 1: 2, 2: 3, 3: 4}


def test_a_named_slot_replaces_ones_own_voice_but_anothers_only_by_priority(client, rival):
    play(client, voice=1, slot=2, priority=255)
    play(client, voice=2, slot=2, priority=100)
    play(rival, voice=3, slot=2, priority=99)
    assert (ended(client), ended(rival)) == ({1: "replaced"}, {3: "dropped"})
    play(rival, voice=4, slot=2, priority=100)
    assert ended(client) == {2: "stolen"} and slots(client) == {2: 4}


@pytest.mark.parametrize("steal, outcome", [
    ("oldest", {1: "stolen"}), ("quietest", {2: "stolen"}), ("none", {4: "dropped"})])
def test_a_full_group_steals_by_its_own_rule(client, steal, outcome):
    client.call("group.set", group="world", first=1, last=3, steal=steal)
    play(client, voice=1, group="world")
    play(client, voice=2, group="world", position=[0, 0, 10])
    play(client, voice=3, group="world", gain=0.2)
    client.advance(100)
    play(client, voice=4, group="world")
    assert ended(client) == outcome and set(slots(client)) == {1, 2, 3}


def test_plays_without_a_group_keep_out_of_everyones_groups(client, rival):
    client.call("group.set", group="announcer", first=0, last=1)
    for voice in range(1, 11):
        play(rival, voice=voice, priority=255)
    assert slots(client) == {2: 9, 3: 10}


def test_any_slot_will_do_when_groups_cover_them_all(client):
    client.call("group.set", group="all", first=0, last=3)
    assert slots(client) == {} and {0: play(client)} == slots(client)


def test_a_group_is_a_target_for_voices_that_play_or_wait(client):
    client.call("group.set", group="engines", first=0, last=1)
    play(client, voice=1, group="engines")
    play(client, voice=2, group="engines", at=5000)
    play(client, voice=3)
    play(client, voice=4, at=5000)
    client.call("voice.stop", group="engines")
    client.advance(6000)
    assert endings(client) == {1: "stopped", 2: "stopped"} and slots(client) == {2: 3, 3: 4}


def test_an_overflow_is_reported_and_never_played_late(start_daemon):
    daemon = start_daemon()
    client = daemon.connect(name="game")
    load(client, "effect", np.full(RATE // 2, 0.01))
    for voice in range(1, 101):
        client.notify("voice.play", sound="effect", voice=voice, **LEFT)
    client.advance(RATE)
    reasons = list(endings(client).values())
    assert (reasons.count("finished"), reasons.count("stolen"), len(reasons)) == (32, 68, 100)
    heard = daemon.finish()["FL"]
    assert matches(heard[:RATE // 2], 0.32, 1e-5) and peak(heard[RATE // 2:]) == 0


def test_every_one_of_1024_voices_is_heard_for_its_own_length(start_daemon):
    daemon = start_daemon(voices=1024)
    client = daemon.connect(name="game")
    load(client, "effect", np.full(RATE, 1 / 2048))
    # At half speed each is resampled. They stop 64 at a time, from all over the list.
    for voice in range(1, 1025):
        client.notify("voice.play", sound="effect", voice=voice, pitch=0.5, **LEFT)
    for voice in range(1, 1025):
        client.notify("voice.stop", voice=voice, at=2048 + 1024 * ((voice * 7) % 16))
    client.advance(20 * 1024)
    assert list(endings(client).values()) == ["stopped"] * 1024
    heard = daemon.finish()["FL"]
    assert heard[2000:18 * 1024:1024] == pytest.approx(np.arange(16, -1, -1) / 32, abs=1e-4)
