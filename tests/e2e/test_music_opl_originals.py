"""The OPL drivers against others: the register writes of AIL's own, and Chocolate Doom's sound."""

import csv

import doom
import numpy as np
import pytest
from builders.dos import genmidi, genmidi_record, wad_lumps
from builders.scores import bend, control, end, notes, program, smf, tempo
from doom import OPL_RATE
from harness import db, frequency, opl_spy
from music_session import during

TENTH = 96  # ticks


def changes(writes, registers):
    """Leaves out the writes that change nothing."""
    changed = {address: value for address, value in writes if registers.get(address) != value}
    registers.update(writes)
    # A key's moves count one by one, so that a voice is seen to be stolen.
    return changed, [write for write in writes if write[0] & 0xF0 == 0xB0]


@pytest.mark.parametrize("driver", ["ADLIB.ADV", "SBP2FM.ADV"])
def test_each_message_writes_what_the_original_driver_wrote(start_daemon, corpus, tmp_path, driver):
    folder = corpus / "classic/opl"
    with (folder / "ail-registers.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["driver"] == driver]
    assert len(rows) > 30
    log = tmp_path / "writes"
    client = start_daemon(env=opl_spy.environment(log)).connect()
    song = smf([((i + 1) * TENTH, bytes.fromhex(row["message"])) for i, row in enumerate(rows)]
               + [end((len(rows) + 1) * TENTH)])
    client.call("decoder.open", decoder="d", data=song, instruments=folder / rows[0]["bank"])
    while client.call("decoder.read", decoder="d", frames=65536)["frames"]:
        pass

    written = np.loadtxt(log, int).tolist()
    our_registers, their_registers = {}, {}
    for i, row in enumerate(rows):
        ours = [(address, value) for frame, address, value in written
                if round(10 * frame / OPL_RATE) == i + 1]
        theirs = [tuple(int(half, 16) for half in write.split("="))
                  for write in row["writes"].split()]
        assert changes(ours, our_registers) == changes(theirs, their_registers), row


def test_pitches_levels_and_stolen_voices_are_chocolate_dooms(client, tmp_path):
    drums = {128 + i: genmidi_record(fixed_note=89 + i) for i in range(6)}
    bank = tmp_path / "genmidi"
    bank.write_bytes(genmidi({1: genmidi_record((-12, -5), tuning=140), **drums}))
    events = [tempo(0, 120), control(0, 7, 120), program(0, 1, 2), program(0, 1, 15)]
    for i in range(20):
        events += notes(i * TENTH, 90, 45 + 5 * i % 61, 127 - 4 * i)
    random = np.random.default_rng(1)
    for i in range(20, 60):  # about 13 voices at a time, none in unison
        channel = int(random.choice([0, 1, 2, 3, 9, 12, 15]))
        key = 35 + i % 6 if channel == 9 else 60 + 2 * (i % 18)
        events += notes(i * TENTH, TENTH * int(random.integers(3, 6 if channel == 9 else 18)) - 4,
                        key, 100, channel)
        if i % 7 == 3:
            events.append(bend(i * TENTH + 2, 8192 + 16 * i, i % 2))
    ours = doom.ffsnd(client, smf(events), 6, bank)
    theirs = doom.chocolate_doom(tmp_path, smf(events), 6, ("GENMIDI", bank.read_bytes()))

    for i in range(60):
        our, their = (during(side, i / 10 + 0.01, i / 10 + 0.085, OPL_RATE)
                      for side in (ours, theirs))
        if i < 20:
            assert frequency(our, OPL_RATE) == pytest.approx(frequency(their, OPL_RATE), rel=3e-4)
            assert abs(db(our.std() / their.std())) < 0.85, i  # one step of the chip's
        our, their = (np.abs(np.fft.rfft(side * np.hanning(len(side)))) for side in (our, their))
        assert np.abs(our - their).max() < 0.4 * their.max(), i


def test_freedooms_music_sounds_as_in_chocolate_doom(client, tmp_path):
    song = wad_lumps(doom.FREEDOOM.read_bytes())["D_RUNNIN"]
    found = doom.difference(doom.ffsnd(client, song, 5), doom.chocolate_doom(tmp_path, song, 5))
    assert abs(found.level) < 0.4 and found.median < 1, found
