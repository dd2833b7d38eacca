"""Takes Ogg files apart into pages, and puts pages together with the right checksums."""

import struct
import zlib
from dataclasses import dataclass

FIRST, LAST = 2, 4
REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass
class Page:
    flags: int
    position: int
    serial: int
    number: int
    lacing: bytes
    body: bytes

    @classmethod
    def of(cls, *packets, flags=0, position=0, serial=77, number=0):
        lacing = b"".join(b"\xff" * (len(each) // 255) + bytes([len(each) % 255])
                          for each in packets)
        return cls(flags, position, serial, number, lacing, b"".join(packets))

    def packets(self):
        """Of a page that begins and ends with whole packets."""
        ends = [sum(self.lacing[:i + 1]) for i, size in enumerate(self.lacing) if size < 255]
        return [self.body[start:end] for start, end in zip([0, *ends], ends)]

    def __bytes__(self):
        page = struct.pack("<5sBqII4xB", b"OggS", self.flags, self.position, self.serial,
                           self.number, len(self.lacing)) + self.lacing + self.body
        # Ogg's checksum is zlib's with the bits in the other order, and nothing inverted.
        checksum = zlib.crc32(page.translate(REVERSED), 0xFFFFFFFF) ^ 0xFFFFFFFF
        return page[:22] + checksum.to_bytes(4, "big").translate(REVERSED) + page[26:]


def split(data):
    pages, at = [], 0
    while at < len(data):
        *fields, count = struct.unpack_from("<5xBqII4xB", data, at)
        lacing, at = data[at + 27:at + 27 + count], at + 27 + count
        pages.append(Page(*fields, lacing, data[at:at + sum(lacing)]))
        at += sum(lacing)
    return pages


def join(pages):
    """Takes bytes among the pages too."""
    return b"".join(map(bytes, pages))


def joined_late(data):
    """The same pages, with those after the headers numbered as if 100 had been missed."""
    pages = split(data)
    for page in pages:
        page.number += 100 if page.position > 0 else 0
    return join(pages)
