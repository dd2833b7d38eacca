"""Recordings, byte by byte, in the forms that no common tool writes."""

import struct

import numpy as np

PCM, MS_ADPCM, FLOAT, EXTENSIBLE = 1, 2, 3, 0xFFFE
STANDARD_PAIRS = ((256, 0), (512, -256), (0, 0), (192, 64), (240, 0), (460, -208), (392, -232))
ADAPTATION = np.array([230] * 4 + [307, 409, 512, 614, 768, 614, 512, 409, 307] + [230] * 3)


def columns(samples):
    return np.asarray(samples).reshape(len(samples), -1)


def s16(samples):
    return np.round(np.asarray(samples) * 32768).astype("<i2").tobytes()


def u8(samples):
    return np.round(np.asarray(samples) * 128 + 128).astype("u1").tobytes()


def chunk(name, body, claim=None):
    """`claim` is a size to declare in place of the true one."""
    size = len(body) if claim is None else claim
    return name + struct.pack("<I", size) + body + bytes(len(body) % 2)


def wave(*chunks, claim=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), claim)


def wave_format(tag=PCM, channels=1, rate=48000, bits=16, block_size=None, extra=b""):
    block_size = channels * bits // 8 if block_size is None else block_size
    return struct.pack("<HHIIHHH", tag, channels, rate, rate * block_size % 2**32, block_size, bits,
                       len(extra)) + extra


def plain_wave(shape, data, *more_chunks):
    return wave(chunk(b"fmt ", shape), chunk(b"data", data), *more_chunks)


def fact(frames):
    return chunk(b"fact", struct.pack("<I", frames))


def sampler(*loops):
    """A `smpl` chunk. Each loop is (start, end), the end exclusive."""
    return chunk(b"smpl", struct.pack("<9I", 0, 0, 0, 60, 0, 0, 0, len(loops), 0) + b"".join(
        struct.pack("<6I", 0, 0, start, end - 1, 0, 0) for start, end in loops))


def adpcm_block_frames(block_size, channels):
    return (block_size - 7 * channels) * 2 // channels + 2


def adpcm(samples, rate=48000, block_size=512, pairs=STANDARD_PAIRS):
    """Gives (format, data) in MS-ADPCM. Blocks take the pairs in turn; the last may be short."""
    samples = np.round(columns(samples) * 32768).astype(int)
    frames, channels = samples.shape
    block_frames = adpcm_block_frames(block_size, channels)
    padding = -frames % block_frames
    blocks = np.pad(samples, ((0, padding), (0, 0))).reshape(-1, block_frames, channels)

    choice = (np.arange(len(blocks))[:, None] + np.arange(channels)) % len(pairs)
    weights = np.array(pairs)[choice]
    step, newer, older = np.full_like(choice, 512), blocks[:, 1], blocks[:, 0]
    headers = [choice.astype("u1")] + [field.astype("<i2").view("u1")
                                       for field in (step, newer, older)]
    codes = np.empty((len(blocks), block_frames - 2, channels), "u1")
    for frame in range(2, block_frames):
        predicted = newer * weights[..., 0] + older * weights[..., 1] >> 8
        code = np.rint((blocks[:, frame] - predicted) / step).clip(-8, 7).astype(int)
        older, newer = newer, (predicted + code * step).clip(-32768, 32767)
        step = np.maximum(16, step * ADAPTATION[code] >> 8)
        codes[:, frame - 2] = code & 15
    codes = codes.reshape(len(blocks), -1)
    data = np.hstack([*headers, codes[:, ::2] << 4 | codes[:, 1::2]]).tobytes()

    extra = struct.pack(f"<HH{2 * len(pairs)}h", block_frames, len(pairs), *np.ravel(pairs))
    return (wave_format(MS_ADPCM, channels, rate, 4, block_size, extra),
            data[:len(data) - padding * channels // 2])


def aiff(samples, encoding=b"", dtype=">i2", loop=(0, 0)):
    """At 48 kHz. With an `encoding` it is AIFF-C."""
    def iff(name, body):
        return name + struct.pack(">I", len(body)) + body

    data = (columns(samples) * (32768 if "i" in dtype else 1)).astype(dtype)
    common = struct.pack(">HIHHQ", data.shape[1], len(data), 8 * data.itemsize, 16398, 48000 << 48)
    markers = struct.pack(">HHI6pHI4p", 2, 7, loop[0], b"start", 9, loop[1], b"to")
    return iff(b"FORM", (b"AIFC" if encoding else b"AIFF")
               + iff(b"COMM", common + (encoding and encoding + bytes(2))) + iff(b"MARK", markers)
               + iff(b"INST", struct.pack(">8x3H6x", loop[1] > 0, 7, 9))
               + iff(b"SSND", struct.pack(">II6x", 6, 0) + data.tobytes()))


def voc_block(kind, body=b""):
    return bytes([kind]) + len(body).to_bytes(3, "little") + body


def voc_sound(data, time_constant=206, codec=0):
    """Its rate is 1,000,000 / (256 - time_constant): 20 kHz unless told."""
    return voc_block(1, bytes([time_constant, codec]) + data)


def voc_new_sound(data, rate=48000, channels=1, bits=16):
    codec = {8: 0, 16: 4}[bits]
    return voc_block(9, struct.pack("<IBBHI", rate, bits, channels, codec, 0) + data)


def voc_extended(rate, channels):
    return voc_block(8, struct.pack("<HBB", 65536 - 256000000 // (rate * channels), 0,
                                    channels - 1))


def voc_silence(frames):
    return voc_block(3, struct.pack("<HB", frames - 1, 206))


def voc_forever(*blocks):
    return voc_block(6, b"\xff\xff") + b"".join(blocks) + voc_block(7)


def voc(*blocks):
    version = 0x114
    header = b"Creative Voice File\x1a" + struct.pack("<HHH", 26, version, 0x1233 - version)
    return header + b"".join(blocks) + b"\0"


def id3(size):
    """An ID3v2 tag that is all padding."""
    return b"ID3\3\0\0" + bytes(size >> shift & 0x7F for shift in (21, 14, 7, 0)) + bytes(size)
