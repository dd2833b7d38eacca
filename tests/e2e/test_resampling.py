"""Resampling quality, from one sine through the whole daemon, for each instruction set."""

import itertools

import numpy as np
import pytest
from harness import RATE, db, instruction_sets, level, peak, rms, sinad, tone, wav_bytes
from scipy import signal

pytestmark = pytest.mark.no_tsan

AMPLITUDE = 0.98
GAIN = 0.5  # keeps the limiter out of it
LEAD, HEARD = 2048, 16384  # frames: left to settle, then analysed
TONES = [(44100, 1000), (44100, 5000), (44100, 10000), (44100, 15000),
         (22050, 1000), (22050, 5000), (22050, 8000), (11025, 3000), (96000, 15000)]
# A sound of over ten seconds is resampled as music is, and not from prepared copies.
KINDS = ["sound", "long sound", "music"]


class Meter:
    """Plays signals one after another, and gives what was heard of each."""

    def __init__(self, daemon):
        self.daemon, self.client, self.parts, self.frame = daemon, daemon.connect(), [], 0

    def start(self, kind, samples, rate, pitch=1, loop=None, bits=32):
        if kind == "long sound":
            samples = np.pad(samples, (0, 10 * rate))
        data = wav_bytes(samples, rate, loop=loop, bits=bits)
        if kind == "music":
            self.client.call("music.play", data=data, gain=GAIN, loop=bool(loop))
            self.client.call("music.set", pitch=pitch)
        else:
            self.client.call("sound.load", sound="tone", data=data)
            self.client.call("voice.play", sound="tone", voice=1, gain=GAIN, pitch=pitch,
                             pan_law="balance")

    def listen(self, frames=HEARD):
        self.frame = self.client.advance(LEAD + frames)
        self.parts.append(slice(self.frame - frames, self.frame))

    def play_tone(self, kind, rate, hertz, pitch=1, frames=HEARD, **options):
        length = int((2 * LEAD + frames) * pitch * rate / RATE)
        self.start(kind, tone(hertz, length, AMPLITUDE, rate), rate, pitch, **options)
        self.listen(frames)

    def finish(self):
        left = self.daemon.finish()["FL"] / (AMPLITUDE * GAIN)
        return [left[part] for part in self.parts]


@pytest.fixture(params=instruction_sets())
def meter(request, start_daemon):
    meter = Meter(start_daemon(env={"FFSND_ISA": request.param}))
    assert meter.client.call("status")["output"]["isa"] == request.param
    return meter


def pitched(hertz, pitch):
    return hertz * float(np.float32(pitch))


def unwanted(heard, hertz):
    """The level of all but the sine, against that of the sine as it was played."""
    if hertz >= RATE / 2:
        return db(rms(heard) * np.sqrt(2))
    return db(level(heard, hertz)) - sinad(heard, hertz)


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("kind", KINDS)
def test_sinad_is_at_least_90_db(meter, kind, bits):
    # A little off, so that rounding to 16 bits adds noise rather than harmonics.
    tones = [(rate, hertz + 0.37) for rate, hertz in TONES]
    for rate, hertz in tones:
        meter.play_tone(kind, rate, hertz, bits=bits)
    for (rate, hertz), heard in zip(tones, meter.finish()):
        assert sinad(heard, hertz) >= 90, (rate, hertz)


@pytest.mark.parametrize("kind", KINDS)
def test_15_khz_droops_by_at_most_half_a_decibel(meter, kind):
    tones = [(44100, 200, 1), (44100, 15000, 1), (96000, 15000, 1), (48000, 15000, 0.999)]
    for rate, hertz, pitch in tones:
        meter.play_tone(kind, rate, hertz, pitch)
    low, *highs = [db(level(heard, hertz * pitch))
                   for (_, hertz, pitch), heard in zip(tones, meter.finish())]
    assert low == pytest.approx(0, abs=0.01)
    assert highs == pytest.approx([low] * len(highs), abs=0.5)


@pytest.mark.parametrize("kind", KINDS)
def test_aliases_and_images_stay_below_minus_90_db_at_any_pitch(meter, kind):
    # Either side of where a narrower copy or filter takes over, and the ends of the range.
    pitches = [1 / 16, 0.75, 1.08, 1.1, 1.29, 1.53, 1.55, 2, 2.17, 2.19, 3.3, 7.7, 16]
    cases = list(itertools.product([1000, 10007, 15000, 19000], pitches))
    for hertz, pitch in cases:
        meter.play_tone(kind, 44100, hertz, pitch, frames=4096)
    for (hertz, pitch), heard in zip(cases, meter.finish()):
        assert unwanted(heard, pitched(hertz, pitch)) < -90, (hertz, pitch)
        if hertz * pitch <= 14000 and hertz <= 15000:
            assert db(level(heard, hertz * pitch)) > -0.5, (hertz, pitch)


@pytest.mark.parametrize("kind", KINDS)
def test_sinad_is_at_least_85_db_across_loop_seams(meter, kind):
    # The loop holds whole cycles, so it should sound like an endless sine. What follows it in the
    # file is noise, which must never be heard.
    intro = 1001
    loops = [(44100, 37, 5), (44100, 1009, 23), (44100, 4099, 929), (22050, 2003, 401)]
    cases = list(itertools.product(loops, [0.77, 1, 1.3, 2.3]))
    outro = np.random.default_rng(1).uniform(-0.9, 0.9, 500)
    for (rate, length, cycles), pitch in cases:
        sine = tone(rate * cycles / length, intro + length, AMPLITUDE, rate, phase=1)
        meter.start(kind, np.concatenate([sine, outro]), rate, pitch, loop=(intro, intro + length))
        meter.listen()
    for ((rate, length, cycles), pitch), heard in zip(cases, meter.finish()):
        hertz = pitched(rate * cycles / length, pitch)
        assert unwanted(heard, hertz) <= -85, (length, pitch)
        if hertz <= 14000:
            assert sinad(heard, hertz) >= 85, (length, pitch)


@pytest.mark.parametrize("kind", KINDS)
def test_a_pitch_sweep_does_not_click_where_the_band_changes(meter, kind):
    meter.start(kind, tone(200, 4410, AMPLITUDE, 44100), 44100, 0.5, loop=(0, 4410))
    meter.client.advance(LEAD)
    if kind == "music":
        meter.client.call("music.set", pitch=5, ramp_ms=2000)
    else:
        meter.client.call("voice.set", voice=1, pitch=5, ramp_ms=2000)
    meter.listen(2 * RATE)
    heard, = meter.finish()
    assert level(heard[-1024:], 1000) == pytest.approx(1, abs=0.01)
    treble = signal.sosfilt(signal.butter(12, 8000, "high", fs=RATE, output="sos"), heard)
    assert db(peak(treble[LEAD:])) < -70


def test_plain_c_and_the_simd_kernels_agree(start_daemon):
    noise = np.random.default_rng(1).uniform(-0.5, 0.5, 20000)
    renders = []
    for isa in instruction_sets():
        meter = Meter(start_daemon(env={"FFSND_ISA": isa}))
        for kind, pitch in itertools.product(KINDS, [0.3, 1, 1.7, 9]):
            meter.start(kind, noise, 44100, pitch, loop=(77, 9000))
            meter.listen()
        renders.append(np.concatenate(meter.finish()))
    *others, plain = renders
    assert rms(plain) > 0.1
    for other in others:
        # A prepared copy may round the other way, by one step of its 16 bits.
        assert db(peak(other - plain)) < -85 and db(rms(other - plain)) < -110


def test_the_best_instruction_set_is_the_default(start_daemon):
    client = start_daemon(env={"FFSND_ISA": ""}).connect()
    assert client.call("status")["output"]["isa"] == instruction_sets()[0]
