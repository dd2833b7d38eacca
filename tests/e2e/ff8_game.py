"""The made-up game that the FF8 tests play. Each song can be told by its pitch."""

import numpy as np

from builders import dls, segments, ff8
from harness import RATE, level, tone, wav_bytes

# An effect and an ambient track that hold one value for ever, so that a sample shows their gain.
STEADY, STEADY_SONG, VALUE = 1, 11, 0.25
TONE, TONE_HERTZ = 2, 1000
EFFECTS = {
    STEADY: ff8.pcm_effect(np.full(1000, VALUE), loop=(0, 0)),
    TONE: ff8.pcm_effect(tone(TONE_HERTZ, 4800, VALUE), loop=(0, 0)),
}
# The key that each segment holds.
KEYS = {"000s-Lose": 57, "001s-win": 60, "005s-battle": 64, "013s-battle2": 67, "041s-field": 69,
        "047s-kaiso": 72, "099-joriku2": 76, "001xg-win": 79, "005xg-battle": 81,
        "013xg-battle2": 84, "047xg-kaiso": 86, "041xg-field": 88}
PART_KEYS = dict(zip("abcdefgh", range(60, 84, 3)))
QUARTER_FRAMES = RATE // 2


def segment(*notes, quarters=8, tracks=(), **header):
    """At 120 beats a minute, on the DLS bank's program 0."""
    return segments.segment(
        segments.sequence_track(notes), segments.tempo_track((0, 120)), *tracks,
        length=quarters * segments.QUARTER, **header)


def held(key):
    return segment(segments.note(0, 8 * segments.QUARTER, key), repeats=segments.FOREVER)


def song_files(more_segments=()):
    named = {f"{name}.sgt": held(key) for name, key in KEYS.items()}
    parts = {f"043{part}-concert-part{part}.sgt": held(key) for part, key in PART_KEYS.items()}
    return {**named, **parts, "FF8.dls": dls.sine_bank(), **dict(more_segments)}


def game_files(effects=(), segments=(), streams=(), exe=None):
    """The arguments add to the game, or replace parts of it."""
    streams = {"011-wind.wav": wav_bytes(np.full(1000, VALUE)), **dict(streams)}
    return ff8.game_files({**EFFECTS, **dict(effects)}, song_files(segments), streams, exe)


def open_game(client, folder, *, options=(), **contents):
    return client.call("ff8.open", options, path=ff8.write_tree(folder, game_files(**contents)))


def table_gain(table, position):
    """What a table of hundredths of a decibel gives, in a straight line between its entries."""
    gains = np.where(np.array(table) > -10000, 10 ** (np.minimum(table, 0) / 2000), 0)
    return np.interp(position, range(128), gains)


def key_level(render, key):
    return level(render["FL"], dls.key_hertz(key))


def keys_heard(render, keys=KEYS):
    """The names of those whose key sounds."""
    return {name for name, key in keys.items() if key_level(render, key) > 1e-3}
