"""The drop-in dsound.dll, call by call, from a 32-bit program under Wine."""

import contextlib
import os
import signal
import struct
import time
from pathlib import Path

import numpy as np
import pytest
from acoustics import decay_seconds, energy
from dsound_session import (ALLOCATED, BAD_FORMAT, CONTROL_UNAVAILABLE, CTRL3D, DEFERRED, FREQUENCY,
                            INTERFACES, INVALID_CALL, INVALID_PARAM, LOOPING, MUTE_AT_MAX,
                            NO_DRIVER, NOTIFY, PAN, PRIMARY, PRIORITY_NEEDED, PROPERTY_UNSUPPORTED,
                            VOLUME, DirectSoundSession, Failure, Interface, Windows, guid, pcm16,
                            wave_format)
from harness import PATIENCE, RATE, db, frequency, level, onset, peak, tone, wait_until
from harness.wine import build_program, launched
from pytest import approx

pytestmark = pytest.mark.slow

EAX1_LISTENER = guid("4a4e6fc1-c341-11d1-b73a-444553540000")
EAX1_BUFFER = guid("4a4e6fc0-c341-11d1-b73a-444553540000")
EAX2_LISTENER = guid("0306a6a8-b224-11d2-99e5-0000e8d8c722")
EAX2_BUFFER = guid("0306a6a7-b224-11d2-99e5-0000e8d8c722")
EAX_DEFERRED = 1 << 31


@pytest.fixture(scope="module")
def caller(wine, tmp_path_factory):
    return build_program("caller", tmp_path_factory.mktemp("windows"))


@pytest.fixture
def start(wine, caller, start_daemon, cleanup):
    def start_session(env=(), launch=(), prepare=None, **options):
        daemon = start_daemon(**options)
        command = launched(daemon, caller, options=launch)
        windows = Windows(cleanup.enter_context(wine.talk_to(*command, env=env)))
        if prepare:
            prepare(windows)
        return DirectSoundSession(daemon, windows)
    return start_session


@contextlib.contextmanager
def fails(code):
    with pytest.raises(Failure) as caught:
        yield
    assert caught.value.code == code


def levels(render, hertz):
    return [level(render[speaker], hertz) for speaker in render.speakers]


def voices(daemon):
    with daemon.operator() as operator:
        return operator.call("status")["voices"]


@contextlib.contextmanager
def calls_delayed(game):
    """The daemon gets the calls only afterwards, as the launcher's relay stands still."""
    game.settle()
    launcher = game.windows.conversation.process.pid
    os.kill(launcher, signal.SIGSTOP)
    try:
        os.waitid(os.P_PID, launcher, os.WSTOPPED)
        yield
    finally:
        os.kill(launcher, signal.SIGCONT)


def set_eax(buffer, group, number, value):
    data = value if isinstance(value, bytes) else struct.pack(
        "<f" if isinstance(value, float) else "<i", value)
    buffer.query("properties").Set(group, number, 0, 0, data, len(data))


def get_eax(buffer, group, number, form):
    size = struct.calcsize(form)
    data = buffer.windows.write(bytes(size))
    assert buffer.query("properties").Get(group, number, 0, 0, data, size, ...) == size
    return struct.unpack(form, buffer.windows.read(data, size))


def test_volume_pan_and_frequency_follow_directsounds_laws(start):
    game = start()
    buffer = game.play_tone(1000, VOLUME | PAN | FREQUENCY)
    plain = game.listen()
    buffer.SetVolume(-600)
    buffer.SetPan(-2173)
    left = game.listen()
    buffer.SetVolume(0)
    buffer.SetPan(870)
    buffer.SetFrequency(RATE * 3 // 2)
    game.primary.SetVolume(-2000)
    right = game.listen()
    buffer.SetPan(10000)  # with no later call to push it out
    wait_until(lambda: any(voice.get("pan") == 1 for voice in voices(game.daemon)))
    render = game.finish()
    assert levels(render[plain], 1000) == approx([0.25, 0.25], rel=0.002)
    assert levels(render[left], 1000) == approx([0.25 * 0.5012, 0.25 * 0.5012 * 0.0819], rel=0.002)
    assert levels(render[right], 1500) == approx([0.025 * 0.3673, 0.025], rel=0.002)


def test_every_sample_format_is_heard_at_its_level_in_its_speakers(start):
    game = start(layout="quad")

    def wave(hertz, rate=RATE):
        return tone(hertz, rate // 10, 0.125, rate)
    rears = wave_format(channels=3, tag=0xfffe)[:16] + struct.pack("<HHI", 22, 16, 0x32) + guid(
        "00000001-0000-0010-8000-00aa00389b71")
    for form, data in [
        (wave_format(11000, bits=8), np.round(wave(510, 11000) * 128 + 128).astype("u1").tobytes()),
        (wave_format(bits=24), b"".join(int(sample * 2**23).to_bytes(3, "little", signed=True)
                                        for sample in wave(1100))),
        (wave_format(bits=32, tag=3), wave(1700).astype("<f4").tobytes()),
        (wave_format(44100, channels=2), pcm16(np.outer(wave(2300, 44100), [0, 1]))),
        (rears, pcm16(np.outer(wave(2900), [0, 1, 0]))),
    ]:
        buffer = game.create(0, len(data) // form[12], form)
        game.fill(buffer, data)
        buffer.Play(0, 0, LOOPING)
    heard = game.listen()
    render = game.finish()[heard]
    for hertz, speakers in {510: [1, 1, 0, 0], 1100: [1, 1, 0, 0], 1700: [1, 1, 0, 0],
                            2300: [0, 1, 0, 0], 2900: [0, 0, 1, 0]}.items():
        assert levels(render, hertz) == approx([0.125 * on for on in speakers], abs=0.002), hertz


def test_cursors_are_exact_through_stop_seek_and_the_end(start):
    game = start()
    samples = np.round(np.random.default_rng(1).uniform(-8000, 8000, 9600)) / 32768
    buffer = game.load(samples)
    buffer.Play(0, 0, 0)
    first = game.run(1920)
    play, write = buffer.GetCurrentPosition(..., ...)
    assert play == 2 * 1920 and 2 * 480 <= write - play <= 2 * 960
    buffer.Stop()
    assert buffer.GetCurrentPosition(..., ...) == [play, play] and buffer.GetStatus(...) == 0
    stopped = game.listen()
    buffer.Play(0, 0, 0)
    resumed = game.run(1920)
    assert buffer.GetCurrentPosition(..., 0) == 2 * 3840
    buffer.SetCurrentPosition(2 * 7000)
    assert buffer.GetCurrentPosition(..., 0) == 2 * 7000
    sought = game.run(1920)
    assert buffer.GetCurrentPosition(..., 0) == 2 * 8920 and buffer.GetStatus(...) == 1
    game.run(1920)
    assert buffer.GetCurrentPosition(..., ...) == [0, 0] and buffer.GetStatus(...) == 0
    render = game.finish()["FL"]
    delay = onset(render)
    for span, offset in (first, 0), (resumed, 1920), (sought, 7000):
        assert render[span][delay + 960:] == approx(samples[offset + 960:offset + 1920 - delay],
                                                    abs=1e-6)
    assert peak(render[stopped]) == 0


def test_a_buffer_that_is_told_to_loop_just_before_its_end_loops(start):
    game = start()
    buffer = game.load(tone(1000, 4800, 0.25))
    buffer.Play(0, 0, 0)
    game.run(4480)
    with calls_delayed(game):
        buffer.Play(0, 0, LOOPING)
        game.game.advance(640)
    assert buffer.GetStatus(...) == 5  # playing and looping
    wait_until(lambda: game.run(64) and len(voices(game.daemon)) == 2)  # with the session's own
    heard = game.listen()
    assert level(game.finish()[heard]["FL"], 1000) == approx(0.25, rel=0.002)


def test_a_buffer_that_is_told_not_to_loop_just_before_its_end_ends(start):
    game = start()
    buffer = game.load(tone(1000, 19200, 0.25))
    buffer.Play(0, 0, LOOPING)
    game.run(18880)
    with calls_delayed(game):
        buffer.Play(0, 0, 0)
        game.game.advance(640)
    assert buffer.GetCurrentPosition(..., ...) == [0, 0] and buffer.GetStatus(...) == 0
    after = game.listen()
    assert peak(game.finish()[after]["FL"]) == 0


def test_a_ring_that_is_written_from_its_write_cursor_on_has_no_seam(start):
    game = start()
    ring, samples = 2000, np.round(tone(441, 20000, 0.25) * 32768) / 32768
    buffer = game.load(samples[:ring])
    buffer.Play(0, 0, LOOPING)
    written = ring
    for _ in range(12):
        played = game.run(1280).stop
        play, write = buffer.GetCurrentPosition(..., ...)
        assert play == 2 * (played % ring)
        assert (write - play) % (2 * ring) <= 2 * (written - played)
        game.fill(buffer, pcm16(samples[written:played + ring]), 2 * (written % ring))
        written = played + ring
    render = game.finish()["FL"]
    delay = onset(render) - 1
    assert render[delay:played] == approx(samples[:played - delay], abs=1e-6)


def test_a_duplicate_shares_samples_even_those_written_with_no_unlock(start):
    game = start()
    original = game.create(PAN | FREQUENCY, RATE // 10)
    original.SetPan(10000)
    copy = Interface(game.windows, "buffer", game.device.DuplicateSoundBuffer(original, ...))
    original.SetPan(-10000)
    copy.SetFrequency(2 * RATE)
    address, _ = original.Lock(0, 0, ..., ..., 0, 0, 2)
    game.windows.write(pcm16(tone(1000, RATE // 10, 0.25)), address)
    original.Play(0, 0, LOOPING)
    copy.Play(0, 0, LOOPING)
    for _ in range(10):  # the DLL looks ahead of the cursor in real time
        game.run(480)
        time.sleep(0.02)
    both = game.listen()
    original.Release()
    one = game.listen()
    render = game.finish()
    assert levels(render[both], 1000) == approx([0.25, 0], abs=0.001)
    assert levels(render[both], 2000) == approx([0, 0.25], abs=0.001)
    assert render[one].sounding() == {"FR"}


def test_a_buffer_that_named_no_location_is_duplicated_when_the_hardware_is_full(start):
    game = start()
    original = game.load(tone(1000, RATE // 10, 0.25), CTRL3D)
    in_hardware = game.create(4, 2)  # DSBCAPS_LOCHARDWARE
    for _ in range(126):
        game.device.DuplicateSoundBuffer(in_hardware, ...)
    with fails(ALLOCATED):
        game.device.DuplicateSoundBuffer(in_hardware, ...)
    copy = Interface(game.windows, "buffer", game.device.DuplicateSoundBuffer(original, ...))
    copy.Play(0, 0, LOOPING)
    heard = game.listen()
    assert level(game.finish()[heard]["FL"], 1000) > 0.1


def test_a_game_that_mixes_for_itself_writes_the_primary_buffer(start):
    game = start()
    with fails(PRIORITY_NEEDED):
        game.primary.Lock(0, 4, ..., ..., 0, 0, 0)
    game.device.SetCooperativeLevel(0, 4)  # DSSCL_WRITEPRIMARY
    game.primary.SetFormat(wave_format(channels=2))
    _, size = game.primary.Lock(0, 0, ..., ..., 0, 0, 2)
    game.fill(game.primary, pcm16(np.outer(tone(750, size // 4, 0.25), [0, 1])))
    game.primary.Play(0, 0, LOOPING)
    heard = game.listen(RATE // 2)
    assert levels(game.finish()[heard], 750) == approx([0, 0.25], abs=0.0005)


def test_the_primary_buffer_stops_when_it_is_released(start):
    game = start()
    game.device.SetCooperativeLevel(0, 4)  # DSSCL_WRITEPRIMARY
    game.primary.SetFormat(wave_format())
    game.fill(game.primary, pcm16(tone(750, 16384, 0.25)))
    game.primary.Play(0, 0, LOOPING)
    game.listener.Release()
    held = game.listen()
    game.primary.Release()
    released = game.listen()
    again = game.create(PRIMARY, 0, None)
    assert again.GetStatus(...) == 0
    game.device.Release()
    again.Release()  # too late, as in many games
    render = game.finish()["FL"]
    assert level(render[held], 750) == approx(0.25, rel=0.002) and peak(render[released]) == 0


def test_notifications_come_as_their_offsets_are_passed(start):
    game = start()
    buffer = game.load(np.zeros(9600), NOTIFY)
    events = [game.windows.api("kernel32.CreateEventA", 0, 0, 0, 0) for _ in range(3)]
    positions = b"".join(struct.pack("<II", offset, event)
                         for offset, event in zip([2 * 1920, 2 * 8000, 2**32 - 1], events))
    buffer.query("notify").SetNotificationPositions(3, positions)

    def are_set(*expected):
        for event, is_set in sorted(zip(events, expected), key=lambda pair: -pair[1]):
            wait_ms = PATIENCE * 1000 if is_set else 15
            assert (game.windows.api("kernel32.WaitForSingleObject", event, wait_ms) == 0) == is_set
    buffer.Play(0, 0, LOOPING)
    with fails(INVALID_CALL):
        buffer.query("notify").SetNotificationPositions(3, positions)
    for frames, *expected in (1920, 0, 0, 0), (64, 1, 0, 0), (6400, 0, 1, 0), (3200, 1, 0, 0):
        game.run(frames)
        are_set(*expected)
    buffer.Stop()
    are_set(0, 0, 1)
    buffer.Play(0, 0, 0)
    game.run(9600)
    are_set(0, 1, 1)


def test_a_seek_does_not_lose_the_notifications_that_are_due(start):
    game = start()
    buffer = game.load(np.zeros(9600), NOTIFY)
    often, last = (game.windows.api("kernel32.CreateEventA", 0, 0, 0, 0) for _ in range(2))
    # One event is set at most once a millisecond, so the last is still due at the seek.
    positions = [struct.pack("<II", 2 * frame, event)
                 for frame, event in enumerate([often] * 2000 + [last])]
    buffer.query("notify").SetNotificationPositions(len(positions), b"".join(positions))
    buffer.Play(0, 0, LOOPING)
    game.run(2560)
    buffer.SetCurrentPosition(2 * 4800)
    assert game.windows.api("kernel32.WaitForSingleObject", last, 0) == 0


def test_3d_follows_directsounds_model(start):
    game = start(layout="quad")
    space = game.play_tone(1000, CTRL3D | MUTE_AT_MAX).query("space")
    expected = []

    def expect(*gains, hertz=1000):
        expected.append((game.listen(), hertz, [0.25 * gain for gain in gains]))
    diagonal = 2 ** 0.5
    space.SetPosition(diagonal, 0.0, diagonal, 0)
    expect(0, 1 / 2, 0, 0)
    space.SetPosition(-2 * diagonal, 0.0, -2 * diagonal, DEFERRED)
    game.listener.SetRolloffFactor(2.0, DEFERRED)
    expect(0, 1 / 2, 0, 0)
    game.listener.CommitDeferredSettings()
    expect(0, 0, 1 / 7, 0)
    space.SetMinDistance(4.0, 0)
    game.listener.SetOrientation(-1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0)
    expect(1, 0, 0, 0)
    space.SetMode(1, 0)  # relative to the head
    expect(0, 0, 1, 0)
    space.SetConeAngles(30, 60, 0)
    space.SetConeOrientation(-1.0, 0.0, -1.0, 0)
    space.SetConeOutsideVolume(-2000, 0)
    expect(0, 0, 0.1, 0)
    space.SetConeOrientation(1.0, 0.0, 1.0, 0)
    space.SetVelocity(34.33 / diagonal, 0.0, 34.33 / diagonal, 0)
    expect(0, 0, 1, 0, hertz=1000 / 0.9)
    space.SetMinDistance(1.0, 0)
    space.SetMaxDistance(3.0, 0)
    expect(0, 0, 0, 0, hertz=1000 / 0.9)
    space.SetMode(2, 0)  # no 3D
    expect(1, 1, 0, 0)
    render = game.finish()
    for step, (span, hertz, gains) in enumerate(expected):
        assert levels(render[span], hertz) == approx(gains, abs=0.0005), step


def test_eax_2_sets_the_reverb_and_muffles_a_buffer(start):
    game = start()
    click = game.load([0.5] + [0] * 7, CTRL3D)
    assert click.query("properties").QuerySupport(EAX2_LISTENER, 11, ...) == 3
    buffer = game.play_tone(5000, CTRL3D)
    buffer.query("space").SetPosition(0.0, 0.0, 1.0, 0)
    plain = game.listen()
    set_eax(buffer, EAX2_BUFFER, 7 | EAX_DEFERRED, -1200)  # obstruction
    deferred = game.listen()
    set_eax(buffer, EAX2_BUFFER, 2, -600)  # direct
    muffled = game.listen()
    buffer.Stop()
    set_eax(click, EAX2_LISTENER, 11, 10)  # the hangar
    assert get_eax(click, EAX2_LISTENER, 1, "<iifffififIfffI")[:10] == approx(
        (-1000, -1000, 0, 10.05, 0.23, -602, 0.02, 198, 0.03, 10))
    set_eax(click, EAX2_LISTENER, 5, 0.8)  # decay time
    set_eax(click, EAX2_LISTENER, 6, 1.0)  # the treble's too
    game.listen(RATE // 2)
    click.Play(0, 0, 0)
    response = game.run(3 * RATE // 2)
    render = game.finish()["FL"]
    heard = [db(level(render[span], 5000) / level(render[plain], 5000))
             for span in (deferred, muffled)]
    assert heard == approx([0, -18], abs=0.3)
    assert decay_seconds(render[response][4800:]) == approx(0.8, rel=0.1)


def test_eax_1_sets_the_reverb_and_each_buffers_mix(start):
    game = start()
    click = game.load([0.5] + [0] * 7, CTRL3D)
    set_eax(game.primary, EAX1_LISTENER, 0, struct.pack("<Ifff", 5, 0.5, 0.5, 1.0))
    assert get_eax(click, EAX1_LISTENER, 3, "<f") == (0.5,)
    responses = []
    for mix in 1.0, 0.1:
        set_eax(click, EAX1_BUFFER, 1, mix)
        game.listen(RATE // 2)
        click.Play(0, 0, 0)
        responses.append(game.run(RATE))
    render = game.finish()["FL"]
    loud, soft = (render[span][4800:] for span in responses)
    assert decay_seconds(loud) == approx(0.5, rel=0.1)
    assert energy(soft) / energy(loud) == approx(0.01, rel=0.2)


@pytest.mark.parametrize("layout, launch, number", [
    ("5.1", [], 6), ("stereo", ["--layout", "headphones"], 1)])
def test_the_speakers_are_the_daemons(start, layout, launch, number):
    game = start(layout=layout, launch=launch)
    game.device.SetSpeakerConfig(2)
    assert game.device.GetSpeakerConfig(...) == number


def test_com_and_a_foreign_guid_reach_it_when_wine_has_no_sound_device(start):
    game = start(env={"WINEDLLOVERRIDES": "winealsa.drv,winepulse.drv,wineoss.drv="})
    windows = game.windows
    windows.api("ole32.CoInitialize", 0)
    address = windows.succeed(windows.find("ole32.CoCreateInstance"),
                              guid("47d4d946-62e8-11cf-93bc-444553540000"), 0, 1,
                              guid(INTERFACES["device"][0]), ...)
    game.device = Interface(windows, "device", address)
    game.device.Initialize(0)
    game.play_tone(1000)
    game.device = game.open_device(guid("12345678-1234-1234-1234-123456789abc"))
    game.play_tone(2000)
    with fails(NO_DRIVER):
        game.open_device(guid("def00001-9c6d-47ed-aaf1-4dda8f2b5c03"))  # the default microphone
    heard = game.listen()
    render = game.finish()[heard]
    assert levels(render, 1000) + levels(render, 2000) == approx([0.25] * 4, rel=0.002)


@pytest.mark.parametrize("overrides", ["", "dsound=n,b"])
def test_a_drop_in_that_is_left_in_a_prefix_gives_way_to_the_displaced_dll(wine, caller, daemon,
                                                                           overrides):
    *launcher, _ = launched(daemon)
    with wine.talk_to(*launcher, "env", "-u", "FFSND_RELAY", f"WINEDLLOVERRIDES={overrides}",
                      "wine", caller) as conversation:
        windows = Windows(conversation)
        device = Interface(windows, "device",
                           windows.succeed(windows.find("dsound.DirectSoundCreate"), 0, ..., 0))
        caps = windows.write(struct.pack("<I92x", 96))
        device.GetCaps(caps)
        assert windows.word_at(caps + 44) == 0  # dwMaxHw3DAllBuffers


def test_a_game_is_heard_after_the_menu_that_started_it_has_gone(wine, daemon, tmp_path):
    pod = build_program("pod", tmp_path, bits=64)
    with wine.talk_to(*launched(daemon, "cmd", "/c", "start", "/b", "/unix", pod)) as game:
        assert game.hear() == "4 128"
        game.ask("turn", 90)
        wait_until(lambda: len(voices(daemon)) == 33)
        assert game.process.poll() is None
    assert game.process.returncode == 0


def test_bad_input_gets_directsounds_errors_and_changes_nothing(start):
    game = start()
    buffer = game.play_tone(1000, CTRL3D | VOLUME | NOTIFY)
    space, properties = buffer.query("space"), buffer.query("properties")
    notify = game.create(NOTIFY, 100).query("notify")
    before = game.listen()
    nan, size = float("nan"), RATE // 10 * 2
    for code, flags, bytes_wanted, form in [
        (INVALID_PARAM, 0, 100, None), (INVALID_PARAM, PRIMARY, 0, wave_format()),
        *((INVALID_PARAM, 0, wanted, wave_format()) for wanted in (0, 2**28, 2**32 - 1)),
        *((INVALID_PARAM, 0, 100, wave_format(**odd)) for odd in (
            {"channels": 0}, {"rate": 0}, {"rate": 2**31 - 1}, {"bits": 0}, {"bits": 12},
            {"align": 0}, {"align": 3}, {"tag": 0xfffe})),
        *((BAD_FORMAT, 0, 100, wave_format(**odd)) for odd in (
            {"tag": 0x55}, {"tag": 3}, {"bits": 64}, {"channels": 200})),
    ]:
        with fails(code):
            game.device.CreateSoundBuffer(game.description(flags, bytes_wanted, form), ..., 0)
    for code, method, *arguments in [
        (INVALID_PARAM, game.device.CreateSoundBuffer, 0, ..., 0),
        (INVALID_PARAM, game.device.CreateSoundBuffer, game.description(0, 8, wave_format()), 0, 0),
        (INVALID_PARAM, game.device.DuplicateSoundBuffer, 0, ...),
        (INVALID_CALL, game.device.DuplicateSoundBuffer, game.primary, ...),
        *((INVALID_PARAM, getter, 0) for getter in (
            game.device.GetCaps, game.device.GetSpeakerConfig, buffer.GetCaps, buffer.GetVolume,
            buffer.GetStatus, buffer.GetFrequency, space.GetPosition, space.GetAllParameters,
            game.listener.GetVelocity, game.listener.GetAllParameters)),
        (INVALID_PARAM, buffer.Lock, 0, 2, 0, 0, 0, 0, 0),
        (INVALID_PARAM, buffer.Lock, size, 2, ..., ..., ..., ..., 0),
        (INVALID_PARAM, buffer.Lock, 2, 2**32 - 1, ..., ..., ..., ..., 0),
        (INVALID_PARAM, buffer.Unlock, b"elsewhere", 2, 0, 0),
        (INVALID_PARAM, buffer.Unlock, buffer.Lock(2, 2, ..., ..., 0, 0, 0)[0], 2**32 - 1, 0, 0),
        (INVALID_PARAM, buffer.SetCurrentPosition, size),
        (INVALID_PARAM, buffer.SetVolume, 1),
        (CONTROL_UNAVAILABLE, buffer.SetPan, 0),
        (INVALID_PARAM, game.primary.SetFormat, 0),
        (INVALID_PARAM, space.SetPosition, nan, 0.0, 0.0, 0),
        (INVALID_PARAM, space.SetMinDistance, -1.0, 0),
        (INVALID_PARAM, space.SetAllParameters, 0, 0),
        (INVALID_PARAM, game.listener.SetDistanceFactor, 0.0, 0),
        (INVALID_PARAM, game.listener.SetRolloffFactor, nan, 0),
        (INVALID_PARAM, notify.SetNotificationPositions, 1, 0),
        (INVALID_PARAM, notify.SetNotificationPositions, 2**29, bytes(8)),
        (INVALID_PARAM, notify.SetNotificationPositions, 1, struct.pack("<II", 200, 0)),
        (INVALID_PARAM, properties.Set, EAX2_LISTENER, 11, 0, 0, struct.pack("<I", 26), 4),
        (INVALID_PARAM, properties.Set, EAX2_LISTENER, 1, 0, 0, bytes(4), 4),
        (INVALID_PARAM, properties.Set, EAX2_BUFFER, 2, 0, 0, 0, 4),
        (PROPERTY_UNSUPPORTED, properties.Set, EAX2_BUFFER, 15, 0, 0, bytes(4), 4),
        (PROPERTY_UNSUPPORTED, properties.QuerySupport, bytes(16), 0, ...),
    ]:
        with fails(code):
            method(*arguments)
    after = game.listen()
    # These make no sense either, but DirectSound takes them, so the daemon must not refuse them.
    game.listener.SetOrientation(0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0)
    game.listener.SetDistanceFactor(float("inf"), 0)
    space.SetPosition(float("inf"), 3e38, -3e38, 0)
    space.SetConeOrientation(0.0, 0.0, 0.0, 0)
    space.SetMaxDistance(0.0, 0)
    game.listen()
    time.sleep(0.05)
    render = game.finish()
    assert levels(render[after], 1000) == approx(levels(render[before], 1000), rel=1e-4)
    assert level(render[after]["FL"], 1000) > 0.1 and np.isfinite(render.samples).all()


def test_a_buffer_larger_than_the_librarys_room_arrives_whole(start):
    game = start()
    second = pcm16(np.outer(tone(1000, RATE, 0.25), [1, 0]))
    buffer = game.create(0, 120 * RATE, wave_format(channels=2))
    address, size = buffer.Lock(0, 0, ..., ..., 0, 0, 2)
    game.windows.write(second, address)
    for offset in range(len(second), size, len(second)):
        game.windows.api("ntdll.RtlMoveMemory", address + offset, address, len(second))
    buffer.Unlock(address, size, 0, 0)
    buffer.SetCurrentPosition(size - len(second))
    buffer.Play(0, 0, 0)
    heard = []
    for _ in range(20):
        heard.append(game.run(960))
        time.sleep(0.01)
    render = game.finish()["FL"][heard[10].start:heard[-1].stop]
    assert level(render, 1000) == approx(0.25, rel=0.002)


def program_pid(game):
    launcher = game.windows.conversation.process.pid
    return next(int(entry.name) for entry in Path("/proc").glob("[0-9]*")
                if is_child_named(entry, launcher, "caller.exe"))


def is_child_named(entry, parent, name):
    with contextlib.suppress(OSError):
        return (entry / "stat").read_text().split()[1:4:2] == [f"({name})", str(parent)]


def test_a_game_that_is_killed_falls_silent(start):
    game = start(output="none", manual_clock=False)
    game.play_tone(1000)
    wait_until(lambda: voices(game.daemon))
    os.kill(program_pid(game), signal.SIGKILL)
    wait_until(lambda: not voices(game.daemon))
    assert game.windows.conversation.process.wait(PATIENCE) == -signal.SIGKILL


def test_a_game_that_crashes_falls_silent_while_its_handler_runs(start):
    def set_handler(windows):
        """Like a crash dialog it does not return: push -1; mov eax, Sleep; call eax"""
        code = b"\x6a\xff\xb8" + struct.pack("<I", windows.find("kernel32.Sleep")) + b"\xff\xd0"
        handler = windows.write(code, windows.api("kernel32.VirtualAlloc", 0, 16, 0x3000, 0x40))
        windows.api("kernel32.SetUnhandledExceptionFilter", handler)
    game = start(prepare=set_handler)
    game.play_tone(1000)
    playing = game.listen()
    game.windows.conversation.tell("read", 0, 1)
    game.game.call("subscribe", topics=["meters"])

    def is_silent():
        game.game.advance(4800)
        return not max(game.game.wait_event("meters")["peak"].values())
    wait_until(is_silent)
    assert game.windows.conversation.process.poll() is None
    game.windows.conversation.process.terminate()
    assert level(game.daemon.finish()[playing]["FL"], 1000) > 0.2


def test_the_game_goes_on_without_a_daemon_and_is_heard_again(start, pipewire):
    game = start(pipewire=pipewire, env=pipewire.client_env)
    ring = game.play_tone(1000, CTRL3D)
    ring.query("space").SetPosition(-2.0, 0.0, 0.0, 0)
    speech = game.create(FREQUENCY, 4 * RATE, wave_format(channels=2))
    game.fill(speech, pcm16(np.outer(tone(16000, 4 * RATE, 0.25), [0, 1])))
    speech.SetFrequency(RATE // 16)
    speech.Play(0, 0, 0)
    game.settle()

    os.kill(game.daemon.pid, signal.SIGSTOP)
    for hertz in range(2000, 3100, 10):  # far more than the FIFO and the socket hold
        game.fill(ring, pcm16(tone(hertz, RATE // 10, 0.25)))
    game.daemon.kill()
    stalled = speech.GetCurrentPosition(..., 0)
    wait_until(lambda: speech.GetCurrentPosition(..., 0) > stalled, "the cursor to move")
    with pipewire.record("stereo") as recording:  # of the daemon that the launcher starts
        wait_until(recording.has_sound)
        recording.wait_frames(RATE // 2)
    render = recording.render[-RATE // 10:]
    assert frequency(render["FL"]) == approx(3090, abs=1)
    assert level(render["FR"], 1000) == approx(0.25, rel=0.05)
    assert speech.GetStatus(...) == 1
