"""XMI: its fixed clock, its loops, branches and callbacks, and the MT-32."""

import pytest
from builders.dls import bank, instrument, region, sampling, wave
from builders.scores import bend, control, end, program, tempo, xmi, xmi_form, xmi_note
from harness import peak, refused
from music_session import PLAIN, MusicSession, assert_melody, during, level_at

FOR, NEXT, CALLBACK, BRANCH = 116, 117, 119, 120


def phrase(*items):
    """A key takes a tenth of a second; (controller, value) takes no time."""
    events, tick = [], 0
    for item in items:
        if isinstance(item, tuple):
            events.append(control(tick, *item))
        else:
            events.append(xmi_note(tick, 6, item))
            tick += 12
    return events + [end(tick)]


def tenths(*keys):
    return [(i / 10, key, 0.05) for i, key in enumerate(keys)]


@pytest.mark.parametrize("rate", [44100, 48000])
def test_the_clock_is_120_hertz_whatever_the_tempo(start_daemon, rate):
    events = [tempo(0, 60), xmi_note(1, 130, 60), tempo(100, 240), xmi_note(260, 7, 64), end(300)]
    render = MusicSession(start_daemon(rate=rate)).render(xmi(events), 2.5)
    assert_melody(render["FL"], [(1 / 120, 60, 130 / 120), (260 / 120, 64, 7 / 120)], rate)


def test_a_file_holds_several_sequences(music):
    data = xmi(phrase(60), phrase(62, 64), phrase(65))
    sequences = music.call("music.info", data=data)["sequences"]
    assert [each["notes"] for each in sequences] == [1, 2, 1]
    with refused("bad_argument", "sequence", "0 to 2"):
        music.play(data, sequence=3)
    assert_melody(music.render(data, 0.4, sequence=1)["FL"], tenths(62, 64))


@pytest.mark.parametrize("data", [xmi_form(phrase(60, 62)), xmi(phrase(60, 62))[22:]],
                         ids=["bare form", "no directory"])
def test_the_outer_chunks_are_optional(music, data):
    assert_melody(music.render(data, 0.3)["FL"], tenths(60, 62))


LOOPS = {
    "passes are a total": ([60, (FOR, 3), 62, (NEXT, 127), 64], [60, 62, 62, 62, 64]),
    "nested": ([(FOR, 2), 60, (FOR, 3), 62, (NEXT, 127), 64, (NEXT, 127), 65],
               [60, 62, 62, 62, 64] * 2 + [65]),
    "break": ([(FOR, 2), 60, (FOR, 0), 62, (NEXT, 0), 64, (NEXT, 127)], [60, 62, 64] * 2),
    "stray next": ([60, (NEXT, 127), 62], [60, 62]),
    "stray for": ([(FOR, 0), 60, (FOR, 2), 62, (NEXT, 127)], [60, 62, 62]),
    "a fifth for is ignored": ([(FOR, 1)] * 3 + [(FOR, 2), 60, (FOR, 9), 62, (NEXT, 127)],
                               [60, 62, 60, 62]),
    "endless, without loop": ([60, (FOR, 0), 62, (NEXT, 127), 64], [60, 62, 64]),
}


@pytest.mark.parametrize("name", LOOPS)
def test_for_and_next(music, name):
    items, keys = LOOPS[name]
    assert_melody(music.render(xmi(phrase(*items)), 1.3)["FL"], tenths(*keys))


def test_an_endless_loop_leaves_its_intro_and_its_junk_behind(music):
    data = xmi(phrase(60, (FOR, 0), 62, (FOR, 2), 64, (NEXT, 127), (NEXT, 127), 90))
    assert music.call("music.info", data=data)["sequences"] == [pytest.approx(
      {"duration_ms": 400, "loop_start_ms": 100, "loop_end_ms": 300, "notes": 4})]
    assert_melody(music.render(data, 0.79, loop=True)["FL"],
                  tenths(60, 62, 64, 64, 62, 64, 64, 62))


def test_loops_in_which_no_time_passes_do_not_hang(music):
    data = xmi(phrase(60, *[(FOR, 127)] * 3, (FOR, 0), (CALLBACK, 1), *[(NEXT, 127)] * 4, 62))
    music.play(xmi([control(0, FOR, 0), xmi_note(0, 1, velocity=1), control(0, NEXT, 127)]),
               channel=1, gain=0)
    assert_melody(music.render(data, 0.39, channel=0, loop=True)["FL"], tenths(60, 62, 60, 62))


def test_stuck_notes(music):
    """Notes of no length, and one that outlasts the jump, are released on time for 20 passes."""
    events = [control(0, FOR, 0), xmi_note(12, 0, 96), xmi_note(18, 12, 60), control(24, NEXT, 127)]
    music.play(xmi(events))
    music.call("music.stop", at=round(4.19 * music.rate))
    left = music.finish(4.6)["FL"]
    passes = [[(i / 5 + 0.1, 96, 1 / 120), (i / 5 + 0.15, 60, 0.1)] for i in range(20)]
    assert_melody(during(left, 0, 4.09), sum(passes, []))
    assert peak(during(left, 4.17, 4.19)) > PLAIN / 2
    assert peak(during(left, 4.2, 4.6)) == 0


@pytest.mark.parametrize("last", [0, 24])
def test_a_chord_on_the_last_tick_is_played_out(music, last):
    data = xmi([xmi_note(last, 36, 60), xmi_note(last, 6, 60, channel=1), end(last)])
    info = music.call("music.info", data=data)
    assert info["sequences"][0]["duration_ms"] == pytest.approx((last + 36) / 0.12)
    assert_melody(music.render(data, 0.7)["FL"], [(last / 120, 60, 0.3)])


def test_controllers_keep_their_values_across_a_jump(music):
    left = music.render(xmi(phrase((FOR, 2), 69, (7, 50), (NEXT, 127))), 0.3)["FL"]
    assert [level_at(left, time) / PLAIN for time in (0.025, 0.125)] == pytest.approx(
        [1, 0.25], rel=0.03)


def test_a_callback_is_a_marker_on_every_pass(music):
    music.play(xmi(phrase((FOR, 2), 60, (CALLBACK, 42), 62, (NEXT, 127))), loop=False)
    music.run_to(0.5)
    markers = music.client.take_events("music.marker")
    assert [(each["frame"], each["value"]) for each in markers] == [(4800, 42), (14400, 42)]


def test_a_branch_is_taken_250_ms_later_and_releases_notes(music):
    events = [control(0, FOR, 0), xmi_note(0, 119, 60), control(120, NEXT, 127),
              control(120, BRANCH, 7), xmi_note(132, 12, 72), end(150)]
    music.play(xmi(events))
    music.run_to(0.2)
    with refused("not_found", "branch"):
        music.call("music.seek", branch=8)
    music.call("music.seek", branch=7)
    assert_melody(music.finish(0.69)["FL"], [(0, 60, 0.45), (0.55, 72, 0.1)])


def test_the_drivers_own_controllers_never_reach_the_synthesiser(music):
    private = [control(6, number, 127) for number in (110, 111, 112, 113, 114, 118, BRANCH)]
    assert_melody(music.render(xmi([xmi_note(0, 24), *private, end(36)]), 0.4)["FL"],
                  [(0, 69, 0.2)])


@pytest.mark.parametrize("mt32", [False, True])
def test_mt32_programs_pan_bend_and_volume(start_daemon, mt32):
    harpsichord, organ = 6, 16  # in General MIDI; the MT-32's 16 is a harpsichord
    octave_up = sampling(unity=57, loop=(0, 4400))
    both = [instrument(organ, region()), instrument(harpsichord, region(wsmp=octave_up))]
    music = MusicSession(start_daemon(), bank(both, [wave()]))
    events = [program(0, 16, 1), control(0, 10, 0, 1), bend(0, 4096, 1),
              xmi_note(0, 60, channel=1), end(60)]
    render = music.render(xmi(events), 0.4, mt32=mt32)
    side, key, volume = ("FR", 69 + 12 - 6, 127) if mt32 else ("FL", 69 - 1, 100)
    assert render.sounding(PLAIN / 30) == {side}
    assert_melody(render[side], [(0, key)])
    assert peak(render[side]) == pytest.approx(PLAIN * 2 ** 0.5 * (volume / 100) ** 2, rel=0.03)
