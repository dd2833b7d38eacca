"""The structs of ffsnd.h can grow: programs and libraries of different ages work together.

The later library is built here, under AddressSanitizer, from a copy of the sources in which every
struct has grown twice. A stand-in for the daemon shows what each program's options became.
"""

import contextlib
import json
import re
import shutil
import sys
from pathlib import Path

import abi
import msgpack
import pytest
from harness import BUILD, ROOT, run
from harness.game import HEADER, compile_program
from harness.stand_in import HELLO, StandIn

pytestmark = pytest.mark.no_tsan

RELEASE = "733ccfe"
ASAN = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# For each struct of the release: a call that takes it as `s`, a value for its last member, and the
# parameter that this must become.
OPTIONS = {
    "sound_options": ('sound_load(audio, "s", "/p", s, NULL)', "true", None),
    "voice_options": ('voice_play(audio, "s", s)', "7", {"loop_count": 7}),
    "stop_options": ("voice_stop(audio, 1, s)", "0.1F", {"fade_ms": pytest.approx(0.1)}),
    "target": ("voice_stop_many(audio, s, NULL)", "true", {"all": True}),
    "listener_options": ("listener_set(audio, s)", "ffsnd_bool(true)", {"right_handed": True}),
    "music_options": ('music_play(audio, "/p", s)', "3", {"beats_per_bar": 3}),
    "music_set_options": ("music_set(audio, 0, s)", "ffsnd_bool(false)", {"loop": False}),
    "bus_options": ("bus_set(audio, FFSND_BUS_UI, s)", "ffsnd_bool(true)", {"blocked": True}),
    "duck_options": ("bus_duck(audio, FFSND_BUS_UI, FFSND_BUS_SFX, s)", "ffsnd_float(2)",
                     {"release_ms": 2}),
    "reverb_options": ("reverb_set(audio, NULL, s)", "ffsnd_float(3)", {"decay_ms": 3}),
    "volume_options": ("volume_set(audio, FFSND_BUS_UI, s)", "ffsnd_bool(true)", {"mute": True}),
    "output_options": ("output_set(audio, s)", "ffsnd_int(1)", {"disabled": ["FL"]}),
    "ff8_options": ('ff8_open(audio, "/p", s, NULL)', '"/i"', {"instruments": "/i"}),
    "ff8_sfx_options": ("ff8_sfx_stop(audio, s)", "4", {"steps": 4}),
    "ff8_music_options": ("ff8_music_volume(audio, s)", "5", {"steps": 5}),
}
# The same for results, with what must then be true of the last member.
RESULTS = {
    "hello_result": ("hello(audio, s)", 'ffsnd_value_int(ffsnd_value_get(@, "rate")) == 48000'),
    "clock_result": ("clock_get(audio, s)", "@ == 11"),
    "sound_info_result": ('sound_info(audio, "s", s)', "@ == 12"),
    "stream_status_result": ('stream_status(audio, "s", s)', "@ == 13"),
    "voice_status_result": ("voice_status(audio, 1, s)", "@ == 14.5"),
    "music_status_result": ("music_status(audio, 0, s)", "@ == 15"),
    "music_info_result": ('music_info(audio, "/p", NULL, s)', "@ == 16"),
    "ff8_open_result": ('ff8_open(audio, "/p", NULL, s)', "@ == true"),
    "ff8_sfx_result": ("ff8_sfx_play(audio, NULL, s)", "@ == 17"),
    "ff8_music_result": ("ff8_music_play(audio, NULL, s)", '!strcmp(@, "/song")'),
}
ANSWER = dict(latency_frames=11, loop_end=12, played=13, position_ms=14.5, client=15,
              sequences=[{"notes": 16}], tables="exe", voice=17, path="/song")
# The structs that take a row of protocol/params.h, by the list that the row goes in.
GENERATED = {"MUSIC": ["voice_options", "music_options", "music_set_options"],
             "LISTENER": ["listener_options"], "BUS": ["bus_options"], "DUCK": ["duck_options"],
             "REVERB_TUNING": ["reverb_options"]}

PROGRAM = """
#include "%s"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Exactly as long as the program's header says, with rubbish in the padding at its end. */
#define MAKE(type, last, sized) \\
    struct ffsnd_##type *s = malloc(sizeof(*s)); \\
    memset(s, 0xff, sizeof(*s)); \\
    memset(s, 0, offsetof(struct ffsnd_##type, last) + sizeof(s->last)); \\
    s->size = sized ? sizeof(*s) : 0

static void on_event(void *user, const struct ffsnd_event *event) {
    *(int *)user += event->error == FFSND_ERROR_DENIED && !strcmp(event->text, "no");
}

int main(int argc, char **argv) {
    int denials = 0;
    bool sized = argv[2][0] == '1';
    MAKE(connect_options, %s, sized);
    s->socket = argv[1], s->once = true, s->on_event = on_event, s->user = &denials;
    struct ffsnd *audio = ffsnd_connect("game", s);
    free(s);
    %s
    ffsnd_quit(audio);
    ffsnd_update(audio);
    assert(denials == 1);
    ffsnd_disconnect(audio);
}"""


def members(header):
    """Of each struct that begins with `size`, the names of its members."""
    return {name.removeprefix("ffsnd_"): [re.search(r"(\w+)(\[.*)?$", one)[1] for one in declared]
            for name, declared in abi.structs(abi.facts(header.read_text())).items()
            if declared[0] == "size_t size"}


def grow(tree, member):
    """Adds a member to every struct: by a row and the generator where there are rows."""
    params, header = tree / "protocol/params.h", tree / "client-lib/ffsnd.h"
    text = params.read_text()
    for group in GENERATED:
        start = f"#define {group}_PARAMS(X) "
        row = f'X({member}, {group}_{member}, NUMBER, LEVEL, DEFAULT(0), "new", RANGE(0, 9)) '
        text = text.replace(start, start + row)
    params.write_text(text)
    stale = run(sys.executable, tree / "protocol/generate.py", "--check", status=1)
    assert "./dev generate" in stale.stderr
    run(sys.executable, tree / "protocol/generate.py")
    assert f"X({member})" in (tree / "protocol/keys.h").read_text()
    text = header.read_text()
    for name in {*members(header), "event"} - set(sum(GENERATED.values(), [])):
        text = re.sub(rf"(?s)(struct ffsnd_{name} \{{.*?)\}};",
                      rf"\1\tFFSND_ADDED struct ffsnd_optional_float {member};\n}};", text, 1)
    header.write_text(text)
    assert all(names[-1] == member for names in members(header).values())
    return Path(shutil.copy(header, tree / f"{member}.h"))


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    header = tmp_path_factory.mktemp("released") / "ffsnd.h"
    header.write_text(run("git", "-C", ROOT, "show", f"{RELEASE}:client-lib/ffsnd.h").stdout)
    return header


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """A folder with the later library as grown.so, and the headers first.h and second.h."""
    tree = tmp_path_factory.mktemp("grown")
    for folder in "client-lib", "common", "protocol":
        shutil.copytree(ROOT / folder, tree / folder)
    grow(tree, "first")
    grow(tree, "second")
    sources = [(BUILD / entry["file"]).resolve().relative_to(ROOT)
               for entry in json.loads((BUILD / "compile_commands.json").read_text())
               if "libffsnd_objects" in entry["output"]]
    run("cc", *ASAN, "-shared", "-fPIC", "-fvisibility=hidden", "-D_GNU_SOURCE", "-I.",
        '-DFFSND_VERSION="1.2.0"', '-DFFSND_DAEMON_PATH="ffsndd"', *sources,
        "-o", tree / "grown.so", cwd=tree)
    return tree


def respond(method, params):
    if method == "quit":
        return msgpack.packb([2, "error", [{"code": "denied", "message": "no"}]])
    return HELLO if method == "hello" else ANSWER


@pytest.fixture
def play(tmp_path, private_environment):
    """Runs statements with `size` 0 and then set. Gives the parameters that each run sent."""
    def play(header, library, statements):
        source = tmp_path / "game.c"
        last = members(header)["connect_options"][-1]
        source.write_text(PROGRAM % (header, last, "\n".join(statements)))
        program = tmp_path / "game"
        if library:
            run("cc", *ASAN, source, library / "grown.so", "-o", program)
        else:
            compile_program(source)
        for sized in "01":
            path = private_environment / f"stand-in{sized}"
            with contextlib.closing(StandIn(path, respond)) as server:
                run(program, path, sized)
            yield [params for _, params in server.calls[1:-1]]
    return lambda *arguments: list(play(*arguments))


def test_the_generated_files_are_up_to_date():
    run(sys.executable, ROOT / "protocol/generate.py", "--check")


def test_members_since_the_release_are_marked_and_no_struct_holds_one_that_grows(released):
    then, now = (abi.structs(abi.facts(header.read_text())) for header in (released, HEADER))
    for name, declared in then.items():
        assert all(one.startswith("FFSND_ADDED ") for one in now[name][len(declared):]), name
    growing = "|".join([*members(HEADER), "event"])
    assert re.findall(rf"struct ffsnd_(?:{growing}) \w+[,;\[)]",
                      re.sub(r"(?s)/\*.*?\*/", "", HEADER.read_text())) == []


@pytest.mark.parametrize("age", ["today", "grown"])
def test_a_released_program_has_all_its_members_used_and_nothing_beyond(
        released, request, play, age):
    last = {name: names[-1] for name, names in members(released).items()}
    assert set(last) == {*OPTIONS, *RESULTS, "connect_options"}
    statements = [
        f"{{ MAKE({name}, {last[name]}, sized); s->{last[name]} = {value};"
        f"assert(ffsnd_{call} >= 0); free(s); }}" for name, (call, value, _) in OPTIONS.items()]
    statements += [
        f"{{ MAKE({name}, {last[name]}, sized); assert(ffsnd_{call} >= 0);"
        f"assert({check.replace('@', 's->' + last[name])});"
        "assert(s->size == (sized ? sizeof(*s) : 0)); free(s); }"
        for name, (call, check) in RESULTS.items()]
    # In the background a load has no result, which is how its last member shows.
    statements += ["""{ MAKE(sound_options, background, sized); s->background = true;
        struct ffsnd_sound_info_result info = {0};
        ffsnd_sound_load(audio, "s", "/p", s, &info); assert(info.loop_end == 0); free(s); }"""]
    library = request.getfixturevalue("grown") if age == "grown" else None
    for sent in play(released, library, statements):
        for params, (_, _, wanted) in zip(sent[:len(OPTIONS)], OPTIONS.values(), strict=True):
            assert {key: params.get(key) for key in wanted or {}} == (wanted or {})
        assert not any({"first", "second"} & set(params) for params in sent)


@pytest.mark.parametrize("added", [["first"], ["first", "second"]])
def test_a_later_program_has_its_added_members_used_if_it_sets_the_size(grown, play, added):
    given = "".join(f"s->{member} = ffsnd_float(2);" for member in added)
    structs = sum(GENERATED.values(), [])
    statements = [f"{{ MAKE({name}, {added[-1]}, sized); {given}"
                  f"assert(ffsnd_{OPTIONS[name][0]} >= 0); free(s); }}" for name in structs]
    # This library has nothing to put in a result's added members, and so zeroes them.
    statements += [f"{{ MAKE({name}, {added[-1]}, sized); {given} assert(ffsnd_{call} >= 0);"
                   f"assert(s->{added[-1]}.given == !sized); free(s); }}"
                   for name, (call, _) in RESULTS.items()]
    without, with_size = (
        [[key for key in ("first", "second") if params.get(key) == 2] for params in sent]
        for sent in play(grown / f"{added[-1]}.h", grown, statements))
    assert not any(without) and with_size[:len(structs)] == [added] * len(structs)


def test_an_earlier_library_refuses_added_options_and_leaves_added_results(grown, play):
    statements = [f"{{ MAKE({name}, first, true); memset(s, 0, sizeof(*s));"
                  f"s->size = sizeof(*s); assert(ffsnd_{call} >= 0); s->first = ffsnd_float(0);"
                  f"assert(ffsnd_{call} == FFSND_ERROR_BAD_ARGUMENT); free(s); }}"
                  for name, (call, _, _) in OPTIONS.items()]
    statements += [f"{{ MAKE({name}, first, true); s->first = ffsnd_float(2);"
                   f"assert(ffsnd_{call} >= 0 && s->first.value == 2); free(s); }}"
                   for name, (call, _) in RESULTS.items()]
    for sent in play(grown / "first.h", None, statements):
        assert len(sent) == len(OPTIONS) + len(RESULTS) - 1  # ffsnd_hello() sends nothing
