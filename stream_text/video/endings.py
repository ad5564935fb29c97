"""Whether a file stops where its format does not allow it to. FFmpeg takes most such files for short ones."""

import mmap
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import UUID

HEAD_BYTES, TAIL_BYTES = 2**16, 2**17
MATROSKA_SEGMENT = bytes.fromhex("18538067")
ASF_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
PROGRAM_PACKET = re.compile(rb"\0\0\x01[\xbb-\xff](..)", re.DOTALL)
PROGRAM_END = b"\0\0\x01\xb9"
TRANSPORT_SYNC, TRANSPORT_PACKET, TRANSPORT_STRIDES = 0x47, 188, (188, 192, 204)
DV_FRAMES = 120_000, 144_000  # bytes: NTSC and PAL


def is_cut_short(path: Path | None, kind: str) -> bool:
    """`kind` is FFmpeg's name for the format. False where it cannot be told."""
    if path and kind in CHECKS and path.is_file():
        with (
            suppress(OSError, ValueError, IndexError, struct.error),
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            return CHECKS[kind](data)
    return False


def _avi(data: mmap.mmap) -> bool:
    stated = int.from_bytes(data[4:8], "little")
    return len(data) < stated < 2**32 - 1


def _matroska(data: mmap.mmap) -> bool:
    at = data[:HEAD_BYTES].index(MATROSKA_SEGMENT) + len(MATROSKA_SEGMENT)
    length = 9 - data[at].bit_length()
    unknown = (1 << 7 * length) - 1
    stated = int.from_bytes(data[at : at + length]) & unknown
    return len(data) - at - length < stated < unknown


def _asf(data: mmap.mmap) -> bool:
    stated, flags = struct.unpack_from("<40xQ40xI", data, data[:HEAD_BYTES].index(ASF_PROPERTIES))
    return bool(not flags & 1 and len(data) < stated)  # a broadcast's size means nothing


def _transport_stream(data: mmap.mmap) -> bool:
    return not any(
        data[-last] == data[-last - stride] == TRANSPORT_SYNC
        for stride in TRANSPORT_STRIDES
        for last in (TRANSPORT_PACKET, stride)
    )


def _program_stream(data: mmap.mmap) -> bool:
    tail = data[-TAIL_BYTES:]
    ends = [found.end() + int.from_bytes(found[1]) for found in PROGRAM_PACKET.finditer(tail)]
    is_whole = (end <= len(tail) and not tail[end:].removeprefix(PROGRAM_END).strip(b"\0\xff") for end in ends[::-1])
    return not (tail.endswith(PROGRAM_END) or any(is_whole))


def _gif(data: mmap.mmap) -> bool:
    def palette(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    at = 13 + palette(data[10])
    try:
        while data[at : at + 1] in (b"!", b",", b"\0"):  # an extension, a picture or padding, then blocks of data
            if data[at]:
                at += 2 if data[at] == ord("!") else 11 + palette(data[at + 9])
            while data[at]:
                at += 1 + data[at]
            at += 1
    except IndexError:
        return True
    return data[at : at + 1] not in (b";", b"")


CHECKS: dict[str, Callable[[mmap.mmap], bool]] = {
    "avi": _avi,
    "matroska,webm": _matroska,
    "asf": _asf,
    "mpegts": _transport_stream,
    "mpeg": _program_stream,
    "gif": _gif,
    "apng": lambda data: data.rfind(b"\0\0\0\0IEND") < 0,
    "dv": lambda data: all(len(data) % size for size in DV_FRAMES),
}
