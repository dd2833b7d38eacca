"""Making, reading and measuring signals. Samples are floats; several channels are columns."""

import struct
from pathlib import Path

import numpy as np
from scipy import optimize, signal

RATE = 48000
# The bit of each speaker in a WAVE channel mask.
SPEAKERS = {"FL": 0x1, "FR": 0x2, "FC": 0x4, "LFE": 0x8, "RL": 0x10, "RR": 0x20,
            "SL": 0x200, "SR": 0x400}

WAVE_PCM, WAVE_FLOAT, WAVE_EXTENSIBLE = 1, 3, 0xFFFE
SUBFORMAT_TAIL = bytes.fromhex("000000001000800000aa00389b71")


class Render:
    """A recording: render["RL"] is one speaker, and render.samples is frames by channels."""

    def __init__(self, samples, rate, speakers):
        self.samples, self.rate, self.speakers = samples, rate, list(speakers)

    def __len__(self):
        return len(self.samples)

    def __getitem__(self, key):
        """A speaker's samples, or for a slice the recording of those frames."""
        if isinstance(key, slice):
            return Render(self.samples[key], self.rate, self.speakers)
        return self.samples[:, self.speakers.index(key)]

    def sounding(self, threshold=1e-4):
        return {speaker for speaker in self.speakers if peak(self[speaker]) > threshold}


def tone(hertz, frames, amplitude=0.5, rate=RATE, phase=0.0):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(frames) / rate + phase)


def _chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def wav_bytes(samples, rate=RATE, *, bits=32, speakers=None, loop=None, cues=()):
    """A float WAV, or 16-bit PCM. `loop` is (start, end) in frames, the end exclusive.
    Each of `cues` is a frame and a label, which may be None."""
    samples = np.asarray(samples)
    channels = samples.shape[1] if samples.ndim == 2 else 1
    if bits == 32:
        tag, data = WAVE_FLOAT, samples.astype("<f4")
    else:
        tag, data = WAVE_PCM, np.clip(np.round(samples * 32768), -32768, 32767).astype("<i2")
    frame_bytes = channels * data.itemsize
    shape = struct.pack("<HHIIHH", WAVE_EXTENSIBLE if speakers else tag, channels, rate,
                        rate * frame_bytes, frame_bytes, bits)
    if speakers:
        mask = sum(SPEAKERS[speaker] for speaker in speakers)
        shape += struct.pack("<HHIH", 22, bits, mask, tag) + SUBFORMAT_TAIL
    chunks = _chunk(b"fmt ", shape) + _chunk(b"data", data.tobytes())
    if loop:
        header = struct.pack("<9I", 0, 0, 10**9 // rate, 60, 0, 0, 0, 1, 0)
        chunks += _chunk(b"smpl", header + struct.pack("<6I", 0, 0, loop[0], loop[1] - 1, 0, 0))
    if cues:
        chunks += _chunk(b"cue ", struct.pack("<I", len(cues)) + b"".join(
            struct.pack("<II4sIII", number, frame, b"data", 0, 0, frame)
            for number, (frame, _) in enumerate(cues)))
        chunks += _chunk(b"LIST", b"adtl" + b"".join(
            _chunk(b"labl", struct.pack("<I", number) + label + b"\0")
            for number, (_, label) in enumerate(cues) if label is not None))
    return _chunk(b"RIFF", b"WAVE" + chunks)


def write_wav(path, samples, rate=RATE, **options):
    Path(path).write_bytes(wav_bytes(samples, rate, **options))
    return path


def read_wav(path, speakers=None):
    """Reads a float WAV. Its channel mask names the speakers, unless they are given."""
    data = Path(path).read_bytes()
    assert data[:4] == b"RIFF" and data[8:12] == b"WAVE"
    chunks, offset = {}, 12
    while offset < len(data):
        name, size = struct.unpack_from("<4sI", data, offset)
        assert offset + 8 + size <= len(data), f"{path}: the {name} chunk is cut short"
        chunks[name] = memoryview(data)[offset + 8:offset + 8 + size]
        offset += 8 + size + size % 2
    _, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
    assert bits == 32
    if speakers is None:
        mask, = struct.unpack_from("<I", chunks[b"fmt "], 20)
        speakers = [name for name, bit in SPEAKERS.items() if mask & bit]
    assert len(speakers) == channels
    samples = np.frombuffer(chunks[b"data"], "<f4").reshape(-1, channels)
    return Render(samples.astype(float), rate, speakers)


def db(ratio):
    return 20 * np.log10(np.maximum(ratio, 1e-15))


def peak(samples):
    return float(np.max(np.abs(samples), initial=0))


def rms(samples):
    return float(np.sqrt(np.mean(np.square(samples))))


def onset(samples, threshold=1e-6):
    """The first frame louder than the threshold."""
    loud = np.nonzero(np.abs(samples) > threshold)[0]
    assert len(loud), "it is silent"
    return int(loud[0])


def _spectrum_at(windowed, hertz, rate):
    return abs(windowed @ np.exp(-2j * np.pi * hertz * np.arange(len(windowed)) / rate))


def level(samples, hertz, rate=RATE):
    """The amplitude of the sine at one frequency, whatever else is playing."""
    window = signal.windows.blackmanharris(len(samples))
    return float(2 * _spectrum_at(samples * window, hertz, rate) / window.sum())


def frequency(samples, rate=RATE):
    """The frequency of the strongest sine."""
    windowed = samples * signal.windows.blackmanharris(len(samples))
    step = rate / len(samples)
    rough = step * np.argmax(np.abs(np.fft.rfft(windowed)))
    best = optimize.minimize_scalar(lambda off: -_spectrum_at(windowed, rough + off, rate),
                                    bounds=(-step, step), method="bounded", options={"xatol": 1e-9})
    return float(rough + best.x)


def sinad(samples, hertz=None, rate=RATE):
    """Decibels between the sine that fits best and all the rest."""
    angle = 2 * np.pi * (hertz or frequency(samples, rate)) * np.arange(len(samples)) / rate
    basis = np.column_stack([np.sin(angle), np.cos(angle)])
    fitted = basis @ np.linalg.lstsq(basis, samples, rcond=None)[0]
    return float(db(rms(fitted)) - db(rms(samples - fitted)))
