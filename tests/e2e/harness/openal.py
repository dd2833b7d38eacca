"""An OpenAL program that a test steers call by call, on the drop-in or on the real library.

Either renders only when it is told to: the drop-in on the daemon's manual clock, and the real
library on a loopback device.
"""

import contextlib
import functools
import os
import re
import struct
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from .audio import RATE
from .programs import BUILD, SANITIZED, SANITIZER_REPORT, run
from .rpc import RpcError
from .waiting import PATIENCE, wait_until

DROP_INS = BUILD / "compat"
HEADERS = "".join(Path(f"/usr/include/AL/{name}.h").read_text()
                  for name in ("al", "alc", "alext", "efx"))
AL, ALC = (SimpleNamespace(**{name: int(value, 0) for name, value in re.findall(
    rf"^#define {prefix}_(\w+) +\(?(0x\w+|\d+)\)?$", HEADERS, re.M)}) for prefix in ("AL", "ALC"))
# The headers also declare these, of extensions that are newer than the drop-in or that nobody has.
NOT_EXPORTED = re.compile("Static|Foldback|Event|Direct|Callback|Debug|Label|AtTime|Reopen|Ptr|EAX")
FUNCTIONS = {name: (result.replace(" ", ""), [] if words == "void" else words.split(","))
             for result, name, words in re.findall(
                 r"^ALC?_API +([\w *]+?) *ALC?_APIENTRY (\w+)\((.*?)\)", HEADERS, re.M)
             if not NOT_EXPORTED.search(name)}
CHANNELS = {"stereo": (2, 0x1501), "quad": (4, 0x1503), "5.1": (6, 0x1504)}


def compile_on_openal(source, *flags):
    """It is linked with the system's library, as a game is."""
    run("cc", "-Wall", "-Werror", *flags, *([f"-fsanitize={SANITIZED}"] if SANITIZED else []),
        source, "-lopenal", "-o", source.with_suffix(""))
    return source.with_suffix("")


def build_program(folder):
    cases = []
    for number, (name, (result, parameters)) in enumerate(FUNCTIONS.items()):
        call = name + "({})".format(", ".join(
            f"{'POINTER' if '*' in each else 'NUMBER'}({i})" for i, each in enumerate(parameters)))
        cases.append(f"case {number}: " + (
            f"give_text({call})" if result.endswith("char*") else
            f"give_number((uintptr_t){call})" if result.endswith("*") else
            f"{call}; give_number(0)" if result.endswith("void") else f"give_number({call})")
            + "; break;")
    source = folder / "program.c"
    source.write_text("\n".join([f'#include "{Path(__file__).with_suffix(".c")}"',
                                 "void call(int function) { switch (function) {", *cases, "}}"]))
    return compile_on_openal(source)


def ints(*numbers):
    return np.array(numbers, np.int32)


def floats(*numbers):
    return np.array(numbers, np.float32)


class Program:
    """program.alSourcef(source, AL.GAIN, 0.5) makes that call. An array is passed by pointer, and
    has the call's results afterwards."""

    def __init__(self, path, env, launcher=()):
        self.log_path = path.with_name(f"{id(self)}.log")
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen([*launcher, path], stdin=subprocess.PIPE, stderr=log,
                                            stdout=subprocess.PIPE, env={**os.environ, **env})

    def __getattr__(self, name):
        if name not in FUNCTIONS:
            raise AttributeError(name)
        return functools.partial(self._call, name)

    def _read(self, size):
        data = self.process.stdout.read(size)
        assert len(data) == size, f"the program died:\n{self.log()}"
        return data

    def _call(self, name, *arguments):
        result, parameters = FUNCTIONS[name]
        assert len(arguments) == len(parameters), parameters
        arguments = [np.frombuffer(each.encode() + b"\0", np.uint8).copy()
                     if isinstance(each, str) else each for each in arguments]
        self.process.stdin.write(
            struct.pack("dd", list(FUNCTIONS).index(name), len(arguments)) + b"".join(
                struct.pack("dd", 0, each.nbytes) + each.tobytes() if isinstance(each, np.ndarray)
                else struct.pack("dd", each or 0, 0) for each in arguments))
        self.process.stdin.flush()
        answer, = struct.unpack("d", self._read(8))
        if result.endswith("char*"):
            answer = None if answer < 0 else self._read(int(answer)).decode()
        elif not result.endswith(("float", "double")):
            answer = int(answer)
        for each in arguments:
            if isinstance(each, np.ndarray):
                each[...] = np.frombuffer(self._read(each.nbytes), each.dtype).reshape(each.shape)
        return answer

    def log(self):
        return self.log_path.read_text(errors="replace")

    def close(self):
        with self.process:
            try:
                self.process.stdin.close()
                assert self.process.wait(PATIENCE) == 0, self.log()
            finally:
                self.process.kill()
        assert not SANITIZER_REPORT.search(self.log()), self.log()

    def make_context(self, *attributes):
        self.context = self.alcCreateContext(self.device, ints(*attributes, 0))
        assert self.alcMakeContextCurrent(self.context) and self.context

    def make(self, noun):
        name = ints(0)
        getattr(self, f"alGen{noun}s")(1, name)
        return int(name[0])

    def buffer(self, samples, rate=RATE, format=None):
        """Of floats, with a column for each channel; or of any array, given its format."""
        if not format:
            samples = np.asarray(samples, np.float32)
            format = AL.FORMAT_MONO_FLOAT32 if samples.ndim == 1 else {
                2: AL.FORMAT_STEREO_FLOAT32, 4: AL.FORMAT_QUAD32,
                6: AL.FORMAT_51CHN32}[samples.shape[1]]
        name = self.make("Buffer")
        self.alBufferData(name, format, samples.copy(), samples.nbytes, rate)
        return name

    def set(self, source, **properties):
        for name, value in properties.items():
            if name in ("buffer", "direct_filter", "auxiliary_send_filter"):
                self.alSourceiv(source, getattr(AL, name.upper()), ints(value))
            else:
                self.alSourcefv(source, getattr(AL, name.upper()), floats(value))

    def source(self, **properties):
        source = self.make("Source")
        self.set(source, **properties)
        return source

    def play(self, buffer, **properties):
        source = self.source(buffer=buffer, **properties)
        self.alSourcePlay(source)
        return source

    def get(self, source, name):
        value = ints(-7)
        self.alGetSourcei(source, getattr(AL, name.upper()), value)
        return int(value[0])

    def queue(self, source, *buffers):
        self.alSourceQueueBuffers(source, len(buffers), ints(*buffers))

    def unqueue(self, source, count):
        names = np.zeros(count, np.int32)
        self.alSourceUnqueueBuffers(source, count, names)
        return names.tolist()

    def device_integer(self, name):
        value = ints(-7)
        self.alcGetIntegerv(self.device, name, 1, value)
        return int(value[0])


class Real(Program):
    def __init__(self, path, layout="stereo"):
        configuration = path.with_name("alsoft.conf")
        configuration.write_text("[general]\ndrivers = null\nresampler = bsinc24\n")
        super().__init__(path, {"ALSOFT_CONF": str(configuration), "ASAN_OPTIONS": "detect_leaks=0",
                                "TSAN_OPTIONS": "report_bugs=0"})
        self.channels, format = CHANNELS[layout]
        self.rendered = []
        self.device = self.alcLoopbackOpenDeviceSOFT(None)
        self.make_context(ALC.FREQUENCY, RATE, ALC.FORMAT_TYPE_SOFT, ALC.FLOAT_SOFT,
                          ALC.FORMAT_CHANNELS_SOFT, format, ALC.HRTF_SOFT, 0,
                          ALC.OUTPUT_LIMITER_SOFT, 0)

    def advance(self, frames):
        self.rendered.append(np.zeros((frames, self.channels), np.float32))
        self.alcRenderSamplesSOFT(self.device, self.rendered[-1], frames)

    def finish(self):
        """Gives all that was rendered, with a column for each speaker."""
        return np.concatenate(self.rendered).astype(float)


class DropIn(Program):
    def __init__(self, path, daemon, *attributes, launcher=()):
        super().__init__(path, {"LD_LIBRARY_PATH": str(DROP_INS),
                                "FFSND_SOCKET": str(daemon.socket), "FFSND_DAEMON": "/bin/true"},
                         launcher)
        self.daemon, self.marks = daemon, 0
        self.device = self.alcOpenDevice(None)
        self.make_context(*attributes)

    def settle(self):
        """Waits for the daemon to have all the calls so far. OpenAL has no call for that, but the
        drop-in loads a buffer that is attached last after it has sent the rest."""
        self.marks += 1
        buffer = self.buffer(np.zeros(self.marks))
        source = self.source(buffer=buffer)
        with self.daemon.connect(join="program") as client:
            def is_loaded():
                with contextlib.suppress(RpcError):
                    info = client.call("sound.info", sound=f"buffer-{buffer}")
                    return info["frames"] == self.marks
            wait_until(is_loaded, "the program's calls")
            client.call("sync")
        self.alDeleteSources(1, ints(source))
        self.alDeleteBuffers(1, ints(buffer))

    def advance(self, frames):
        self.settle()
        with self.daemon.operator() as operator:
            operator.advance(frames)

    def finish(self):
        assert "ffsnd: voice." not in self.log() and "ffsnd: reverb." not in self.log(), self.log()
        return self.daemon.finish().samples
