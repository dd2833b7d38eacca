"""DirectSound from Python: the calls are made by windows/caller.c, under `ffsndctl launch`."""

import struct
import uuid

import numpy as np
from harness import RATE, tone, wait_until

UNKNOWN = "QueryInterface AddRef Release "
# Each interface's id, and its methods in the order of their table.
INTERFACES = {
    "device": ("279afa83-4981-11ce-a521-0020af0be560", UNKNOWN + """CreateSoundBuffer GetCaps
        DuplicateSoundBuffer SetCooperativeLevel Compact GetSpeakerConfig SetSpeakerConfig
        Initialize"""),
    "buffer": ("279afa85-4981-11ce-a521-0020af0be560", UNKNOWN + """GetCaps GetCurrentPosition
        GetFormat GetVolume GetPan GetFrequency GetStatus Initialize Lock Play SetCurrentPosition
        SetFormat SetVolume SetPan SetFrequency Stop Unlock Restore"""),
    "space": ("279afa86-4981-11ce-a521-0020af0be560", UNKNOWN + """GetAllParameters GetConeAngles
        GetConeOrientation GetConeOutsideVolume GetMaxDistance GetMinDistance GetMode GetPosition
        GetVelocity SetAllParameters SetConeAngles SetConeOrientation SetConeOutsideVolume
        SetMaxDistance SetMinDistance SetMode SetPosition SetVelocity"""),
    "listener": ("279afa84-4981-11ce-a521-0020af0be560", UNKNOWN + """GetAllParameters
        GetDistanceFactor GetDopplerFactor GetOrientation GetPosition GetRolloffFactor GetVelocity
        SetAllParameters SetDistanceFactor SetDopplerFactor SetOrientation SetPosition
        SetRolloffFactor SetVelocity CommitDeferredSettings"""),
    "notify": ("b0210783-89cd-11d0-af08-00a0c925cd16", UNKNOWN + "SetNotificationPositions"),
    "properties": ("31efac30-515c-11d0-a9aa-00aa0061be93", UNKNOWN + "Get Set QuerySupport"),
}
PRIMARY, CTRL3D, FREQUENCY, PAN, VOLUME, NOTIFY, MUTE_AT_MAX = 1, 16, 32, 64, 128, 256, 0x20000
LOOPING, DEFERRED, PRIORITY = 1, 1, 2
INVALID_PARAM, BAD_FORMAT, CONTROL_UNAVAILABLE = 0x80070057, 0x88780064, 0x8878001e
NO_DRIVER, INVALID_CALL, PROPERTY_UNSUPPORTED = 0x88780078, 0x88780032, 0x80070490
PRIORITY_NEEDED, ALLOCATED = 0x88780046, 0x8878000a
SETTLE = 2400


def guid(text):
    return uuid.UUID(text).bytes_le


def wave_format(rate=RATE, channels=1, bits=16, tag=1, align=None):
    align = channels * bits // 8 if align is None else align
    return struct.pack("<HHIIHHH", tag, channels, rate, rate * align % 2**32, align, bits, 0)


def pcm16(samples):
    return np.round(np.asarray(samples) * 32768).astype("<i2").tobytes()


class Failure(Exception):
    """A method's HRESULT."""

    def __init__(self, code):
        super().__init__(f"{code:#x}")
        self.code = code


class Windows:
    """An argument is an int, a float, an Interface, bytes to point at, or ... for a result."""

    def __init__(self, conversation):
        self.conversation = conversation

    def _ask(self, *words):
        answer = self.conversation.ask(*words)
        assert answer, self.conversation.errors()
        return answer

    def write(self, data, address=0):
        return int(self._ask("write", f"{address:x}", data.hex()), 16)

    def read(self, address, size):
        return bytes.fromhex(self._ask("read", f"{address:x}", f"{size:x}"))

    def word_at(self, address):
        return int.from_bytes(self.read(address, 4), "little")

    def _word(self, argument):
        if isinstance(argument, float):
            return struct.unpack("<I", struct.pack("<f", argument))[0]
        if argument is ... or isinstance(argument, bytes):
            return self.write(bytes(4) if argument is ... else argument)
        return argument.address if isinstance(argument, Interface) else argument % 2**32

    def call(self, address, *arguments):
        """Gives what it returned, and the words that it wrote."""
        words = [self._word(argument) for argument in arguments]
        result = int(self._ask("call", *(f"{word:x}" for word in [address, *words])), 16)
        return result, [self.word_at(word) for word, each in zip(words, arguments) if each is ...]

    def succeed(self, address, *arguments):
        """Gives the one word that it wrote, or a list of several."""
        result, written = self.call(address, *arguments)
        if result >> 31:
            raise Failure(result)
        return written[0] if len(written) == 1 else written

    def find(self, name):
        """Such as kernel32.Sleep."""
        return int(self._ask("find", *name.split(".")), 16)

    def api(self, name, *arguments):
        return self.call(self.find(name), *arguments)[0]


class Interface:
    def __init__(self, windows, kind, address):
        self.windows, self.address = windows, address
        self._methods = INTERFACES[kind][1].split()

    def __getattr__(self, name):
        method = self.windows.word_at(self.windows.word_at(self.address)
                                      + 4 * self._methods.index(name))
        return lambda *arguments: self.windows.succeed(method, self, *arguments)

    def query(self, kind):
        return Interface(self.windows, kind, self.QueryInterface(guid(INTERFACES[kind][0]), ...))


class DirectSoundSession:
    """A device with a listener. Only listen() and run() need the manual clock."""

    def __init__(self, daemon, windows):
        self.daemon, self.windows = daemon, windows
        self.device = self.open_device()
        self.primary = self.create(PRIMARY | CTRL3D | VOLUME, 0, None)
        self.listener = self.primary.query("listener")
        self.game = daemon.connect(join="caller")
        self.frame, self._marks = 0, 10
        self._silence = self.create(0, 2)

    def open_device(self, device=0):
        address = self.windows.succeed(self.windows.find("dsound.DirectSoundCreate"), device, ...,
                                       0)
        opened = Interface(self.windows, "device", address)
        opened.SetCooperativeLevel(0, PRIORITY)
        return opened

    def description(self, flags, size, form):
        return struct.pack("<5I", 20, flags, size, 0, self.windows.write(form) if form else 0)

    def create(self, flags, frames, form=wave_format()):
        size = frames * struct.unpack_from("<H", form, 12)[0] if form else 0
        address = self.device.CreateSoundBuffer(self.description(flags, size, form), ..., 0)
        return Interface(self.windows, "buffer", address)

    def fill(self, buffer, data, offset=0):
        first, first_size, second, second_size = buffer.Lock(offset, len(data), ..., ..., ..., ...,
                                                             0)
        self.windows.write(data[:first_size], first)
        if second:
            self.windows.write(data[first_size:], second)
        buffer.Unlock(first, first_size, second, second_size)

    def load(self, samples, flags=0):
        samples = np.asarray(samples)
        buffer = self.create(flags, len(samples), wave_format(channels=samples[0].size))
        self.fill(buffer, pcm16(samples))
        return buffer

    def play_tone(self, hertz, flags=0):
        """At a level of 0.25, and endless."""
        buffer = self.load(tone(hertz, RATE // 10, 0.25), flags)
        buffer.Play(0, 0, LOOPING)
        return buffer

    def settle(self):
        """Waits until the daemon has all calls so far, which a buffer of a new length follows."""
        self._marks += 1
        self._silence.Play(0, 0, LOOPING)
        self.load(np.zeros(self._marks))

        def has_arrived():
            names = self.game.call("sound.list")["sounds"]
            newest = max(names, key=lambda name: (len(name), name), default=None)
            return newest and self.game.call("sound.info", sound=newest)["frames"] == self._marks
        wait_until(has_arrived, "the game's calls")

    def run(self, frames):
        """Moves the clock, and gives those frames as a slice of the render."""
        self.settle()
        start, self.frame = self.frame, self.game.advance(frames)
        return slice(start, self.frame)

    def listen(self, frames=4800):
        self.run(SETTLE)
        return self.run(frames)

    def finish(self):
        assert "ffsnd:" not in self.windows.conversation.errors()
        return self.daemon.finish()
