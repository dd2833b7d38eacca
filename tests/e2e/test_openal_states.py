"""The drop-in OpenAL's states, errors and offsets, against the real library's in the same scene."""

import numpy as np
import pytest
from harness import RATE, run, tone
from harness.openal import AL, ALC, DROP_INS, floats, ints


class Notes(list):
    """What a scene saw. Each note ends with the error that was pending."""

    def __init__(self, al):
        self.al = al

    def __call__(self, what, *values):
        self.append((what, *values, hex(self.al.alGetError())))

    def source(self, what, source):
        self(what, hex(self.al.alGetError()), *(self.al.get(source, name) for name in (
            "source_state", "source_type", "buffer", "buffers_queued", "buffers_processed",
            "sample_offset", "byte_offset")))


def assert_alike(ours, real):
    assert len(ours) == len(real)
    differences = [f"ours {one}\nreal {other}" for one, other in zip(ours, real) if one != other]
    assert not differences, "\n".join(differences[:10])


def symbols(library):
    lines = run("nm", "-D", "--defined-only", library).stdout.splitlines()
    return {line.split()[-1] for line in lines if " T " in line}


def test_it_exports_what_debians_library_does_and_nothing_else(daemon, start_openal):
    ours = symbols(DROP_INS / "libopenal.so.1")
    assert ours == symbols(run("cc", "-print-file-name=libopenal.so.1").stdout.strip())
    al = start_openal(daemon)
    assert all(al.alGetProcAddress(name) == al.alcGetProcAddress(None, name) != 0 for name in ours)
    assert not al.alGetProcAddress("alarm") and not al.alGetProcAddress("ffsnd_connect")


def test_constants_by_name(daemon, start_openal):
    al = start_openal(daemon)
    for name in "GAIN", "FORMAT_QUAD16", "FORMAT_MONO_FLOAT32", "EFFECT_REVERB", "LOWPASS_GAINHF":
        assert al.alGetEnumValue(f"AL_{name}") == getattr(AL, name)
    assert al.alcGetEnumValue(None, "ALC_CONNECTED") == ALC.CONNECTED
    assert al.alGetEnumValue("AL_EFFECT_CHORUS") == al.alGetEnumValue("AL_FORMAT_MONO_IMA4") == 0


def test_a_source_with_one_buffer(on_both_openals):
    def scene(al):
        note = Notes(al)
        buffer = al.buffer(np.zeros((9600, 2), np.int16), format=AL.FORMAT_STEREO16)
        source = al.source()
        for step in ["Stop", "Pause", "Play", "Rewind", {"buffer": buffer}, "Play", 1024, "Pause",
                     "Pause", {"buffer": 0}, {"sample_offset": 2000}, "Play", 1024, "Play", 2048,
                     {"sample_offset": 9600}, {"byte_offset": 4002}, 1024, {"sec_offset": 0.125},
                     {"sec_offset": -1}, 4096, "Pause", {"sample_offset": 640}, "Play", 1024,
                     "Stop", {"sample_offset": 640}, "Stop", "Play", "Rewind",
                     {"sample_offset": 99999}, "Play", "Stop", {"looping": 1, "pitch": 2}, "Play",
                     6400, {"looping": 0}, 1024, 4096, "Rewind", {"buffer": 99}, {"buffer": 0}]:
            if isinstance(step, str):
                getattr(al, f"alSource{step}")(source)
            elif isinstance(step, dict):
                al.set(source, **step)
            else:
                al.advance(step)
            note.source(f"{len(note)}: {step}", source)
        return note
    assert_alike(*on_both_openals(scene))


def test_a_queue(on_both_openals):
    def scene(al):
        note, source = Notes(al), al.source()
        a, b, c, d = (al.buffer(np.zeros(frames)) for frames in (1000, 3000, 500, 2000))
        other = al.buffer(np.zeros(100), rate=8000)
        for step in [[a, b], -1, [other], [c, 99], "Play", 512, -1, 1024, -1, [c, 0, a], 3072, -2,
                     -1, {"sample_offset": 10}, 512, 2048, [d], -1, "Play", 1024, "Pause", [b],
                     "Rewind", -1, {"looping": 1, "sample_offset": 1500}, "Play", 4096, -1,
                     {"looping": 0}, "Stop", -9, -2, "Play", {"buffer": a}, [b], {"buffer": 0},
                     [other], "Play", 2048, -1, [a], "Play", 512]:
            removed = None
            if isinstance(step, str):
                getattr(al, f"alSource{step}")(source)
            elif isinstance(step, dict):
                al.set(source, **step)
            elif isinstance(step, list):
                al.queue(source, *step)
            elif step < 0:
                removed = al.unqueue(source, -step)
            else:
                al.advance(step)
            note.source(f"{len(note)}: {step} {removed}", source)
        return note
    assert_alike(*on_both_openals(scene))


@pytest.mark.parametrize("is_queue", [False, True])
def test_a_source_paused_just_before_its_end_goes_on_if_given_more(on_both_openals, is_queue):
    def scene(al):
        note, source, buffer = Notes(al), al.source(), al.buffer(np.zeros(1034))
        al.queue(source, buffer) if is_queue else al.set(source, buffer=buffer)
        al.alSourcePlay(source)
        al.advance(1024)
        al.alSourcePause(source)
        al.advance(1024)
        note.source("paused", source)
        al.queue(source, al.buffer(np.zeros(9000))) if is_queue else al.set(source, looping=1)
        al.alSourcePlay(source)
        al.advance(2048)
        note.source("played", source)
        return note
    assert_alike(*on_both_openals(scene))


def test_looping_is_not_deferred(on_both_openals):
    def scene(al):
        note, source = Notes(al), al.play(al.buffer(np.zeros(3000)))
        al.advance(1024)
        al.alDeferUpdatesSOFT()
        for looping in 1, 0:
            al.set(source, looping=looping)
            al.advance(4096)
            note.source(f"looping {looping}", source)
        return note
    assert_alike(*on_both_openals(scene))


def test_properties_have_the_same_defaults_and_ranges(on_both_openals):
    def scene(al):
        note = Notes(al)

        def probe(noun, subject, names, prefix=""):
            for name in names.split():
                param = getattr(AL, prefix + name)
                kind = "i" if name.endswith(("AUTO", "LIMIT", "LOOPING", "RELATIVE")) else "f"
                for value in (None, -1, 0, 0.5, 1, 2, 15, 400) + (np.nan, np.inf) * (kind == "f"):
                    numbers = (ints if kind == "i" else floats)(*[value or 0] * 6)
                    if value is not None:
                        getattr(al, f"al{noun}{kind}v")(*subject, param, numbers)
                    getattr(al, f"alGet{noun}{kind}v")(*subject, param, numbers)
                    note(f"{noun} {name} = {value}", str(numbers))

        probe("Source", [al.source()], """GAIN MIN_GAIN MAX_GAIN PITCH POSITION VELOCITY DIRECTION
              REFERENCE_DISTANCE MAX_DISTANCE ROLLOFF_FACTOR CONE_INNER_ANGLE CONE_OUTER_ANGLE
              CONE_OUTER_GAIN CONE_OUTER_GAINHF LOOPING SOURCE_RELATIVE DOPPLER_FACTOR SOURCE_RADIUS
              AIR_ABSORPTION_FACTOR ROOM_ROLLOFF_FACTOR DIRECT_FILTER_GAINHF_AUTO FREQUENCY""")
        probe("Listener", [], "GAIN POSITION VELOCITY ORIENTATION METERS_PER_UNIT PITCH")
        effect, filter = al.make("Effect"), al.make("Filter")
        reverb = """DENSITY DIFFUSION GAIN GAINHF DECAY_TIME DECAY_HFRATIO REFLECTIONS_GAIN
            REFLECTIONS_DELAY LATE_REVERB_GAIN LATE_REVERB_DELAY AIR_ABSORPTION_GAINHF
            ROOM_ROLLOFF_FACTOR DECAY_HFLIMIT"""
        al.alEffecti(effect, AL.EFFECT_TYPE, AL.EFFECT_REVERB)
        probe("Effect", [effect], reverb, "REVERB_")
        al.alEffecti(effect, AL.EFFECT_TYPE, AL.EFFECT_EAXREVERB)
        probe("Effect", [effect], reverb + " GAINLF ECHO_TIME HFREFERENCE LATE_REVERB_PAN",
              "EAXREVERB_")
        al.alFilteri(filter, AL.FILTER_TYPE, AL.FILTER_BANDPASS)
        probe("Filter", [filter], "GAIN GAINLF GAINHF", "BANDPASS_")
        probe("AuxiliaryEffectSlot", [al.make("AuxiliaryEffectSlot")], "GAIN AUXILIARY_SEND_AUTO",
              "EFFECTSLOT_")
        for name, setter in [("DOPPLER_FACTOR", al.alDopplerFactor),
                             ("DOPPLER_VELOCITY", al.alDopplerVelocity),
                             ("SPEED_OF_SOUND", al.alSpeedOfSound),
                             ("DISTANCE_MODEL", al.alDistanceModel)]:
            for value in -1, 0, 2, AL.LINEAR_DISTANCE:
                setter(value)
                note(f"{name} = {value}", *(get(getattr(AL, name)) for get in (
                    al.alGetInteger, al.alGetFloat, al.alGetDouble)))
        return note
    assert_alike(*on_both_openals(scene))


def test_misuse_gives_the_same_errors(on_both_openals):
    def scene(al):
        note = Notes(al)
        buffer, spare = al.buffer(tone(440, 100)), al.make("Buffer")
        slot, filter = al.make("AuxiliaryEffectSlot"), al.make("Filter")
        source = al.source(buffer=buffer, auxiliary_send_filter=(slot, 0, filter))
        data, out = np.zeros(16, np.uint8), ints(0, 0, 0)
        for name, *arguments in [
                ("GenSources", -1, out), ("GenSources", 0, None), ("GenBuffers", -1, out),
                ("GenSources", 300, np.zeros(300, np.int32)), ("DeleteSources", 1, ints(0)),
                ("DeleteSources", 2, ints(source, 77)), ("IsSource", source), ("IsSource", 0),
                ("IsBuffer", 0), ("IsBuffer", 77), ("IsEffect", 0), ("IsFilter", 0),
                ("IsAuxiliaryEffectSlot", 0), ("DeleteBuffers", 1, ints(0)),
                ("DeleteBuffers", 2, ints(spare, buffer)), ("IsBuffer", spare),
                ("BufferData", buffer, AL.FORMAT_MONO8, data, 16, RATE),
                ("BufferData", 77, AL.FORMAT_MONO8, data, 16, RATE),
                ("BufferData", spare, 1, data, 16, RATE),
                ("BufferData", spare, AL.FORMAT_STEREO16, data, 6, RATE),
                ("BufferData", spare, AL.FORMAT_MONO8, data, -1, RATE),
                ("BufferData", spare, AL.FORMAT_MONO8, data, 16, 0),
                ("GetBufferi", spare, AL.BITS, out), ("GetBufferi", spare, AL.FREQUENCY, out),
                ("BufferData", spare, AL.FORMAT_STEREO_MULAW, None, 16, 8000),
                *(("GetBufferi", spare, name, out) for name in (AL.BITS, AL.SIZE, AL.CHANNELS, 1)),
                ("Bufferiv", spare, AL.LOOP_POINTS_SOFT, ints(2, 9)),
                ("Bufferiv", spare, AL.LOOP_POINTS_SOFT, ints(2, 8)),
                ("Bufferiv", buffer, AL.LOOP_POINTS_SOFT, ints(2, 8)),
                ("GetBufferiv", spare, AL.LOOP_POINTS_SOFT, out), ("Bufferi", spare, AL.SIZE, 1),
                ("Sourcef", 77, AL.GAIN, 1), ("Sourcef", source, AL.POSITION, 1),
                ("Source3f", source, AL.GAIN, 1, 1, 1), ("Sourcefv", source, AL.GAIN, None),
                ("GetSourcei", source, AL.GAIN, None), ("Sourcei", source, AL.SOURCE_STATE, 1),
                ("Source3i", source, AL.POSITION, 1, 2, 3),
                ("GetSourceiv", source, AL.POSITION, out),
                ("Sourcei", source, AL.DIRECT_FILTER, 77),
                ("Sourcei", source, AL.DISTANCE_MODEL, 5),
                ("Source3i", source, AL.AUXILIARY_SEND_FILTER, slot, 99, 0),
                ("Source3i", source, AL.AUXILIARY_SEND_FILTER, 77, 0, 0),
                ("AuxiliaryEffectSloti", slot, AL.EFFECTSLOT_EFFECT, 77),
                ("Filteri", filter, AL.FILTER_TYPE, 9), ("Filterf", filter, AL.LOWPASS_GAIN, 1),
                ("SourcePlayv", 2, ints(source, 77)), ("GetSourcei", source, AL.SOURCE_STATE, out),
                ("SourceQueueBuffers", source, 1, ints(buffer)), ("SourceStopv", -1, out),
                ("Listener3f", AL.ORIENTATION, 0, 0, 1), ("GetInteger", 1), ("GetString", 1),
                ("GetString", AL.INVALID_NAME), ("Enable", 1), ("IsEnabled", 1),
                ("IsExtensionPresent", "al_ext_float32"), ("IsExtensionPresent", "AL_EXT"),
                ("IsExtensionPresent", None), ("DeleteSources", 1, ints(source)),
                ("DeleteBuffers", 1, ints(buffer)), ("DeleteAuxiliaryEffectSlots", 1, ints(slot))]:
            note(f"{len(note)}: {name}", getattr(al, f"al{name}")(*arguments), out.tolist())
        al.alSourcePlay(77)
        al.alDopplerFactor(-1)
        note("the first error stays")
        for name, *arguments in [
                ("MakeContextCurrent", 8), ("CloseDevice", 8), ("CreateContext", 8, None),
                ("DestroyContext", 8), ("GetContextsDevice", 8), ("GetString", None, 1),
                ("GetIntegerv", None, ALC.MINOR_VERSION, 1, out), ("GetIntegerv", None, 1, 1, out),
                ("GetIntegerv", None, ALC.FREQUENCY, 1, out),
                ("GetIntegerv", al.device, ALC.FREQUENCY, 1, out),
                ("GetIntegerv", al.device, ALC.FREQUENCY, 0, out),
                ("GetIntegerv", al.device, ALC.ALL_ATTRIBUTES, 3, out),
                ("GetIntegerv", al.device, ALC.MONO_SOURCES, 1, out),
                ("IsExtensionPresent", al.device, None), ("CaptureStart", al.device),
                ("CaptureOpenDevice", "none", RATE, AL.FORMAT_MONO16, 99),
                ("MakeContextCurrent", None), ("GetCurrentContext",), ("CloseDevice", al.device)]:
            note(f"{len(note)}: {name}", getattr(al, f"alc{name}")(*arguments), out.tolist(),
                 al.alcGetError(None), name == "CloseDevice" or al.alcGetError(al.device))
        note("without a context", al.make("Source"), al.alGetString(AL.VERSION))
        return note
    assert_alike(*on_both_openals(scene))


def test_what_is_not_served_fails_and_is_logged_once(daemon, start_openal):
    al = start_openal(daemon)
    effect = al.make("Effect")
    for _ in range(2):
        assert not al.alcCaptureOpenDevice(None, RATE, AL.FORMAT_MONO16, 1024)
        assert not al.alcLoopbackOpenDeviceSOFT(None)
        al.alEffecti(effect, AL.EFFECT_TYPE, AL.EFFECT_CHORUS)
        assert al.alGetError() == AL.INVALID_VALUE
    capture, loopback, chorus = al.log().splitlines()
    assert "capture" in capture and "loopback" in loopback and "effects" in chorus
    assert al.alcGetString(None, ALC.CAPTURE_DEVICE_SPECIFIER) == ""
    assert not al.alcIsExtensionPresent(None, "ALC_SOFT_loopback")


@pytest.mark.parametrize("asked, given", [(8, 256), (600, 601), (5000, 1024)])
def test_a_context_has_the_sources_that_it_asks_for(daemon, start_openal, asked, given):
    al = start_openal(daemon, ALC.MONO_SOURCES, asked)
    assert al.device_integer(ALC.MONO_SOURCES) + al.device_integer(ALC.STEREO_SOURCES) == given
    al.alGenSources(given, np.zeros(given, np.int32))
    assert al.alGetError() == AL.NO_ERROR
    assert not al.make("Source") and al.alGetError() == AL.OUT_OF_MEMORY
