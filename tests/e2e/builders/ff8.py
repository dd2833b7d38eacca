"""A made-up Final Fantasy VIII: its effects, its program and its folder. Nothing is the game's."""

import struct
from dataclasses import dataclass

import numpy as np

from .recordings import adpcm, columns, s16, wave_format

AMBIENT_IDS = (3, 6, 10, 11, 30, 31, 32, 33, 34, 37, 38, 39, 40, 44, 74, 87, 94, 95)

# Hundredths of a decibel. Each is far from v/127 and from the others, to tell them apart.
EFFECT_VOLUMES = [-10000] + [-30 * (127 - level) for level in range(1, 128)]
SONG_VOLUMES = [-10000] + [-20 * (127 - level) for level in range(1, 128)]
PANS = [-10000] + [40 * (pan - 64) for pan in range(1, 127)] + [10000]


@dataclass
class Effect:
    shape: bytes
    data: bytes
    loop: tuple = None  # start and end, in bytes of decoded audio
    offset: int = None  # in audio.dat, in place of the true one


def pcm_effect(samples, rate=48000, **fields):
    shape = wave_format(channels=columns(samples).shape[1], rate=rate)
    return Effect(shape, s16(samples), **fields)


def adpcm_effect(samples, rate=48000, **fields):
    return Effect(*adpcm(samples, rate), **fields)


def audio_files(effects, ff7=False, last=None):
    """Gives the bytes of audio.fmt and audio.dat. Ids that `effects` lacks are empty entries."""
    last = max(effects) if last is None else last
    index, bodies, size = [b"" if ff7 else struct.pack("<H", last)], [], 0
    # Real files have junk where an empty entry would count its extra bytes.
    empty = Effect(bytes(16) + b"\xcd\xcd", b"")
    for effect_id in range(ff7, last + 1):
        effect = effects.get(effect_id, empty)
        offset = size if effect.offset is None else effect.offset
        index += [struct.pack("<II?7xII" if ff7 else "<II?3xII", len(effect.data), offset,
                              effect.loop is not None, *effect.loop or (0, 0)), effect.shape]
        bodies.append(effect.data)
        size += len(effect.data)
    return b"".join(index), b"".join(bodies)


def write_bank(folder, effects, **options):
    """Gives the path of its audio.fmt, in another letter case than the files have."""
    index, data = audio_files(effects, **options)
    return write_tree(folder, {"AUDIO.FMT": index, "Audio.Dat": data}) / "audio.fmt"


def program(effect_volumes=EFFECT_VOLUMES, pans=PANS, song_volumes=SONG_VOLUMES, names=None):
    """A PE32 file with tables where FF8_EN.exe has them. `names` gives song files by id."""
    image_base, data_address, headers_size = 0x400000, 0xB7E000, 0x200
    data = bytearray(0x2000)

    def put(address, content):
        data[address - data_address:address - data_address + len(content)] = content

    for address, table in (0xB7EB10, effect_volumes), (0xB7ED10, pans), (0xB7F92C, song_volumes):
        put(address, np.array(table, "<i4").tobytes())
    for song in range(117):
        put(0xB7F758 + 4 * song, struct.pack("<I", data_address + len(data)))
        data += (names or {}).get(song, "_Missing.sgt").encode() + b"\0"

    def section(name, address, size, offset):
        return struct.pack("<8sIIII16x", name, size, address - image_base, size, offset)

    optional = struct.pack("<H26xI192x", 0x10B, image_base)
    headers = (struct.pack("<2s58xI", b"MZ", 64)
               + struct.pack("<4sHH12xHH", b"PE", 0x14C, 2, len(optional), 0x102) + optional
               + section(b".text", 0x401000, 0x200, headers_size)
               + section(b".data", data_address, len(data), headers_size + 0x200))
    return headers.ljust(headers_size + 0x200, b"\0") + data


def akao(song):
    return b"AKAO" + struct.pack("<H", song + 1) + bytes(58)


def write_tree(root, files):
    """`files` gives bytes by relative path."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def game_files(effects, segments=(), streams=(), exe=None):
    """For write_tree(). `segments` and `streams` give bytes by file name."""
    index, data = audio_files(effects)
    return {
        "Data/Sound/audio.fmt": index,
        "Data/Sound/audio.dat": data,
        **{f"Data/Music/dmusic/{name}": content for name, content in dict(segments).items()},
        **{f"Data/Music/stream/{name}": content for name, content in dict(streams).items()},
        **({"FF8_EN.exe": exe} if exe else {}),
    }
