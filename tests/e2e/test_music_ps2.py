"""The PlayStation 2's sequences and its sampler, on banks and sequences that are built here."""

import numpy as np
import pytest
from builders.ps2 import (AMPLITUDE, BASE_HERTZ, BASE_KEY, BLOCK, DRY, NEVER, SINE, STEADY, WET,
                          adpcm, adsr, bank, block, loop_end, loop_start, program_of, sample,
                          split, sq, track)
from builders.scores import bend, control, meta, notes, program, smf
from harness import RATE, frequency, level, peak, read_wav, refused, run_ctl
from music_session import MusicSession, assert_melody, during

TENTH = 96  # ticks
FULL = AMPLITUDE * 127 / 128 * 255 / 256  # the top velocity, and the interpolation's gain
PLAIN = program_of(split(sample()))
A_NOTE = sq(track(notes(0, 2 * TENTH)))


def hertz(key):
    return BASE_HERTZ * 2 ** ((key - BASE_KEY) / 12)


class Console(MusicSession):
    def load(self, programs, waves=(SINE,), name="bank"):
        hd, bd = bank(programs, waves)
        self.save(f"{name}.bd", bd)
        self.instruments = self.save(f"{name}.hd", hd)

    def decode(self, data, **params):
        """Frames by sides."""
        opened = self.play(data, "decoder.open", decoder="d", **params)
        assert (opened["rate"], opened["channels"]) == (RATE, 2)
        samples = b""
        while part := self.call("decoder.read", decoder="d", frames=RATE)["data"]:
            samples += part
        self.call("decoder.close", decoder="d")
        return np.frombuffer(samples, "<f4").reshape(-1, 2).astype(float)

    def hear(self, instrument, *events, key=BASE_KEY, velocity=127, waves=(SINE,)):
        """The middle of one note."""
        self.loads = getattr(self, "loads", 0) + 1
        self.load([instrument], waves, f"bank{self.loads}")
        return during(self.decode(sq(track([*events, *notes(0, 2 * TENTH, key, velocity)]))),
                      0.02, 0.18)


@pytest.fixture
def ps2(daemon):
    console = Console(daemon)
    console.load([PLAIN, program_of(split(sample()), transpose=12)])
    return console


def keys_at(samples, count):
    """The key in the middle of each tenth of a second, or None."""
    parts = [during(samples, tenth / 10 + 0.02, tenth / 10 + 0.08) for tenth in range(count)]
    return [round(BASE_KEY + 12 * np.log2(frequency(part) / BASE_HERTZ))
            if peak(part) > 1e-3 else None for part in parts]


def tune(*keys, start=0):
    return [event for index, key in enumerate(keys)
            for event in notes((start + index) * TENTH, TENTH - 8, key)]


def test_pitch(ps2):
    tuned = program_of(split(sample(base=60, detune=32), transpose=-3, detune=-64), transpose=1,
                       detune=16)
    wide = program_of(split(sample(), bends=(12 * 128, 128)))
    for instrument, events, key, rate, semitones in [
        (PLAIN, [], 69, 48000, 0), (PLAIN, [], 50, 48000, -19), (PLAIN, [], 76, 22050, 7),
        (tuned, [], 69, 48000, 9 - 2 - 16 / 128),
        (wide, [bend(0, 0)], 69, 48000, -12), (wide, [bend(0, 12288)], 69, 48000, 0.5),
        (PLAIN, [], 69 + 30, 48000, 24),  # the register's limit
        (PLAIN, [], 69 + 41, 8000, 29),  # folded down
    ]:
        heard = ps2.hear(instrument, *events, key=key, waves=[(SINE, rate)])[:, 0]
        register = min(int(round(4096 * 2 ** (semitones / 12)) * rate / 48000), 0x3FFF)
        assert frequency(heard) == pytest.approx(BASE_HERTZ * register / 4096, rel=1e-4)


def test_volumes_are_linear_and_a_pan_lowers_the_far_side(ps2):
    def one(layer=sample(), **fields):
        return program_of(split(layer, **fields))

    for instrument, events, velocity, left, right in [
        (PLAIN, [], 127, 1, 1), (PLAIN, [], 32, 32 / 127, 32 / 127),
        (program_of(split(sample(volume=64), volume=96), volume=32), [], 127, 3 / 32, 3 / 32),
        (PLAIN, [control(0, 7, 64), control(0, 11, 32)], 127, *[64 * 32 / 127 ** 2] * 2),
        (PLAIN, [control(0, 7, 9), control(0, 10, 0), control(0, 121, 0)], 127, 1, 1),
        (PLAIN, [control(0, 10, 0)], 127, 1, 0),
        (one(sample(pan=-74), pan=70), [control(0, 10, 69)], 127, 42 / 63, 1),
        (one(pan_slope=(-12, 60)), [], 127, 1, 54 / 63),
        (one(sample(routes=2)), [], 127, 0, 1),
        *((one(curve=curve), [], 40, value / 127, value / 127)
          for curve, value in [(1, 88), (2, 12), (3, 116), (4, 68), (5, 60), (8, 12)]),
    ]:
        heard = ps2.hear(instrument, *events, velocity=velocity, waves=[STEADY])
        assert heard.mean(axis=0) == pytest.approx([FULL * left, FULL * right], abs=1e-4)


def test_a_note_sounds_every_sample_whose_ranges_hold_it(ps2):
    layers = program_of(split(sample(volume=1), sample(volume=2, velocities=(0x80 | 64, 127))),
                        split(sample(volume=4), keys=(60, 0x80 | 69)),
                        split(sample(volume=8), velocities=(1, 63)))
    for key, velocity, volume in (69, 64, 7), (70, 127, 3), (60, 63, 13), (59, 63, 9):
        heard = ps2.hear(layers, key=key, velocity=velocity, waves=[STEADY])
        assert heard.mean() == pytest.approx(FULL * velocity / 127 * volume / 128, rel=1e-3)


def model_envelope(attack, decay, level, sustain, release, held, frames):
    """The chip's rule, a frame at a time. A phase is (exponential, falls, shift, step)."""
    phases = [(attack >> 7, False, attack >> 2 & 31, attack & 3), (True, True, decay, 0),
              (sustain >> 9, sustain >> 8 & 1, sustain >> 2 & 31, sustain & 3),
              (release >> 5, True, release & 31, 0)]
    levels, now, phase, waited = [], 0, 0, 0
    for frame in range(frames):
        if frame == held:
            phase, waited = 3, 0
        levels.append(now)
        exponential, falls, shift, step = phases[phase]
        waited += 1
        if waited >= (4 if exponential and not falls and now > 0x6000 else 1) << max(0, shift - 11):
            change = (step - 8 if falls else 7 - step) << max(0, 11 - shift)
            now += change * now >> 15 if exponential and falls else change
            now, waited = min(max(now, 0), 0x7FFF), 0
            phase += phase == 0 and now == 0x7FFF
            phase += phase == 1 and now <= (level + 1) * 0x800
    return np.array(levels) / 0x8000


@pytest.mark.parametrize("fields", [
    (10 << 2 | 1, 8, 7, NEVER, 12), (0x80 | 9 << 2, 6, 3, 0x300 | 13 << 2 | 2, 0x20 | 9),
    (0, 4, 1, 12 << 2, 10), (12 << 2, 0, 15, 0x100 | 14 << 2 | 3, 0x20 | 11)])
def test_the_envelope_follows_the_chips_rule_on_every_frame(ps2, fields):
    ps2.load([program_of(split(sample(envelope=adsr(*fields))))], [STEADY], "steady")
    heard = ps2.decode(sq(track(notes(0, 4 * TENTH), 6 * TENTH)))[:, 0] / FULL
    expected = model_envelope(*fields, held=RATE * 4 // 10, frames=len(heard))
    np.testing.assert_allclose(heard[3:], expected[3:], atol=1e-5)


def test_the_interpolation_is_the_chips_and_a_one_shot_stops_dead(ps2):
    click = np.zeros(3 * BLOCK)
    click[30], click[-5:] = 0.5, 0.5
    ps2.load([PLAIN], [adpcm(click), SINE], "click")
    heard = ps2.decode(A_NOTE)[:, 0] * 128 / 127 * 2 * 32768
    # The first row of the chip's table, to a ten-thousandth of full scale.
    assert heard[30:34] == pytest.approx([-1, 0x1307, 0x59B3, 0x12C7], abs=3)
    assert heard[3 * BLOCK - 1] > 30000 and not heard[3 * BLOCK:].any()


def test_pedal_modes_groups_and_the_voice_limit(ps2):
    ringing = adsr(release=20)
    ps2.load([program_of(split(sample(volume=2))),
              program_of(split(sample(volume=2, envelope=ringing))),
              program_of(split(sample(volume=2, group=1), sample(volume=2, group=1))),
              program_of(split(sample(volume=4, priority=9)))], [STEADY], "steady")
    chord = [event for key in range(20, 80) for event in notes(TENTH, TENTH, key, channel=1)]
    for events, voices in [
        ([control(0, 64, 127), *notes(0, 9), control(2 * TENTH, 64, 0)], [1, 1, 0]),
        ([*notes(0, 3 * TENTH), control(TENTH, 123, 0)], [1, 0, 0]),
        ([program(0, 1), *notes(0, 9), control(2 * TENTH, 120, 0)], [1, 1, 0]),
        ([program(0, 2), *notes(0, 3 * TENTH), *notes(TENTH, TENTH, 60)], [2, 2, 0]),
        ([program(0, 3), *notes(0, 3 * TENTH), *chord], [2, 2 + 47, 2]),
        ([program(0, 9), *notes(0, TENTH), *notes(TENTH, TENTH, channel=9)], [0, 1, 0]),
    ]:
        heard = ps2.decode(sq(track(events, 3 * TENTH)))[:, 0] / (FULL / 64)
        assert heard[RATE // 20::RATE // 10][:3] == pytest.approx(voices, abs=0.02)


def test_events_are_read_as_the_console_reads_them(ps2):
    chord = ps2.decode(sq(block(bytes.fromhex("00 90 3C E4 40 64 83 60 80 BC 40 00 FF 2F 00"))))
    for key in 60, 64:
        assert level(during(chord[:, 0], 0, 0.5), hertz(key)) == pytest.approx(
            FULL * 100 / 127, rel=0.04)
    short = block(bytes.fromhex("00 A1 07 60 80 48 00 FF 2F 00"), b"\x90\x3c\x90\x48")
    assert level(during(ps2.decode(sq(short))[:, 0], 0, 0.1), hertz(72)) == pytest.approx(
        FULL * 63 / 127, rel=0.04)
    slower = [*notes(0, 48), meta(TENTH, 0x51, (10 ** 6).to_bytes(3, "big")), *notes(192, 48, 72)]
    ps2.load([program_of(split(sample(detune=58)))], name="concert")
    assert_melody(ps2.render(sq(track(slower)), 0.5)["FL"], [(0, 69, 0.05), (0.3, 72, 0.1)])


def test_loops_nest_count_their_jumps_and_keep_controllers(ps2):
    song = sq(track([*tune(60), *loop_start(TENTH, 5), *loop_start(TENTH, 1), *tune(62, start=1),
                     *loop_end(2 * TENTH, 1, 2), program(2 * TENTH, 1), *tune(64, start=2),
                     *loop_end(3 * TENTH, 5), *tune(65, start=3)]))
    info = ps2.play(song, "music.info")
    assert info["format"] == "sq" and "warning" not in info
    assert [info["sequences"][0][name] for name in ("notes", "loop_start_ms", "loop_end_ms")] == (
        pytest.approx([4, 100, 300]))
    ps2.play(song, loop_count=2)
    assert keys_at(ps2.finish(1.1)["FL"], 11) == [60, 62, 62, 62, 76, 74, 74, 74, 76, 77, None]
    assert ps2.client.take_events("music.ended")[0]["reason"] == "finished"


def test_loops_that_share_a_start_or_cross(ps2):
    shared = [*loop_start(0), *tune(60), *loop_end(TENTH, 0, 1), *tune(62, start=1),
              *loop_end(2 * TENTH, 0, 1)]
    deep = [*(event for i in range(8) for event in loop_start(0, i)), *notes(0, 2),
            *(event for i in range(8) for event in loop_end(4, 7 - i, 1))]
    crossed = [*loop_start(0), *tune(60), *loop_start(TENTH, 1), *tune(62, start=1),
               *loop_end(2 * TENTH, 0, 1), *tune(64, start=2), *loop_end(3 * TENTH, 1, 1)]
    song = sq(track(shared), None, track(deep), track(crossed))
    info = ps2.play(song, "music.info")
    assert [each["notes"] for each in info["sequences"]] == [2, 0, 1, 3]
    assert "does not nest" in info["warning"]
    assert keys_at(ps2.decode(song)[:, 0], 6) == [60, 60, 62, 60, 60, 62]
    assert len(ps2.decode(song, sequence=2)) / RATE == pytest.approx(256 * 4 / 960, abs=0.04)
    assert keys_at(ps2.decode(song, sequence=3)[:, 0], 5) == [60, 62, 60, 62, 64]
    assert len(ps2.decode(song, sequence=1)) == 0


def test_it_seeks_pauses_resumes_and_crossfades(ps2):
    song = ps2.save("song", sq(track([*tune(60), *loop_start(TENTH), program(TENTH, 1),
                                      *tune(62, 64, start=1), *loop_end(3 * TENTH)])))
    ps2.play(path=song)
    ps2.call("music.set", paused=True, at=round(0.395 * RATE))
    ps2.run_to(0.5)
    ps2.call("music.stop")
    ps2.play(path=song, resume=True)
    ps2.run_to(0.7)
    ps2.call("music.seek", position_ms=0)
    ps2.run_to(0.8)
    ps2.play(smf(notes(0, 2 * TENTH)), "music.crossfade", fade_ms=10, synth="spu")
    heard = ps2.finish(1)["FL"]
    assert keys_at(heard, 10) == [60, 74, 76, 74, None, 76, 74, 60, 69, 69]
    assert level(during(heard, 0.85, 0.95), BASE_HERTZ) == pytest.approx(FULL, rel=0.03)


@pytest.mark.parametrize("rate", [48000, 44100])
def test_only_samples_that_are_routed_there_reach_the_hall(start_daemon, rate):
    ps2 = Console(start_daemon(rate=rate))
    ps2.load([program_of(split(sample(routes=routes))) for routes in (DRY, WET, DRY | WET)])
    for number in range(3):
        ps2.call("reverb.set", preset="spu.hall", gain=0.5, clear=True)
        ps2.play(sq(track([program(0, number), *notes(TENTH, TENTH)])), reverb=1, loop=False)
        ps2.run_to((number + 1) * 0.64)
    heard = ps2.finish(1.92)["FL"]
    dry, wet, both = (during(heard, start + 0.05, start + 0.6, rate) for start in (0, 0.64, 1.28))
    assert peak(dry) == pytest.approx(FULL, rel=0.1) and peak(dry[rate // 5:]) < 1e-6
    assert peak(wet[:rate * 8 // 100]) < 1e-4 and peak(wet[rate // 4:]) > 0.005
    assert both == pytest.approx(dry + wet, abs=0.02)


def test_a_sequence_plays_on_a_general_midi_bank_too(daemon):
    song = sq(track(notes(0, TENTH, 72, channel=9), 2 * TENTH))
    assert_melody(MusicSession(daemon).render(song, 0.3)["FL"], [(0, 72, 0.1)])


def test_bad_files_are_named_and_the_music_plays_on(ps2):
    ps2.play(A_NOTE)
    hd, bd = bank([PLAIN], [SINE, SINE])
    crowded = bank([program_of(*[split(*[sample()] * 255)] * 5)], [SINE])[0]
    for index, (header, samples, code, words) in enumerate([
        (hd, None, "not_found", "0.bd"), (hd, b"", "corrupt", "none of the waves"),
        (hd[:40], bd, "corrupt", "2.hd"), (hd[:-10], bd, "corrupt", "offset"),
        (bank([program_of(split(sample(7)))], [SINE])[0], bd, "corrupt", "no program"),
        (crowded, bd, "limit", "1024"), (A_NOTE, bd, "unsupported", ".hd"),
    ]):
        if samples is not None:
            ps2.save(f"{index}.bd", samples)
        with refused(code, words):
            ps2.play(A_NOTE, synth="spu", instruments=ps2.save(f"{index}.hd", header))
    with refused("bad_argument", "instruments"):
        ps2.play(A_NOTE, synth="spu", instruments=None)
    for data, code, words in [(hd, "unsupported", "as instruments"), (A_NOTE[:60], "corrupt", ""),
                              (sq(block(b"\0\x3c\x40")), "corrupt", "status")]:
        with refused(code, words):
            ps2.play(data)

    ripped = ps2.play(A_NOTE[:-3] + bytes(2000), "music.info")
    assert "End of Track" in ripped["warning"]
    assert ripped["sequences"][0]["duration_ms"] == pytest.approx(200)
    ps2.load([program_of(split(sample(lfo=1), sample(7)))], [SINE, SINE], "untidy")
    ps2.save("untidy.bd", SINE)
    warning = ps2.play(A_NOTE, "music.info")["warning"]
    assert all(words in warning for words in ("LFO", "missing", "lacks 1 waves"))
    assert keys_at(ps2.finish(0.1)["FL"], 1) == [69]


def test_a_changed_bd_is_read_again(ps2):
    assert ps2.decode(A_NOTE)[:RATE // 10].mean() == pytest.approx(0, abs=0.01)
    ps2.save("bank.bd", STEADY)
    assert ps2.decode(A_NOTE)[:RATE // 10].mean() == pytest.approx(FULL, abs=0.01)


def test_ffsndctl_plays_it_and_a_trace_replays_it(ps2, tmp_path):
    song, trace = ps2.save("song.sq", sq(track(tune(60, 62, 64, 65)))), tmp_path / "run.trace"
    run_ctl("render", song, "--instruments", ps2.instruments, "--output", tmp_path / "out.wav")
    assert keys_at(read_wav(tmp_path / "out.wav")["FL"], 4) == [60, 62, 64, 65]
    ps2.play(path=song, synth="spu")
    ps2.run_to(0.1)
    operator = ps2.daemon.operator()
    operator.call("trace.start", path=trace)
    ps2.run_to(0.6)
    operator.call("trace.stop")
    run_ctl("trace", "replay", trace, "--output", tmp_path / "replay.wav")
    assert keys_at(read_wav(tmp_path / "replay.wav")["FL"], 5)[1:] == [64, 65, 60, 62]
    assert b"bank.bd" in trace.read_bytes()
