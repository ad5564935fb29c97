"""Noticing that a container's reader has passed over damage, which most do in silence."""

import math
from enum import Enum
from typing import Any

import av


class Sign(Enum):
    NONE = 0
    DOUBT = 1
    """Bytes are unaccounted for. That is a loss if pictures are missing too."""
    LOSS = 2


RESYNCING = ("matroska", "mpeg", "flv")
TIGHTLY_PACKED = ("matroska", "flv")  # the others may hold any amount of padding
LEAST_SKIP_BYTES, LEAST_SKIP_SECONDS, FRAMING = 4096, 0.5, 1.25
LEAST_DOUBT_BYTES, PACKET_HEADER = 256, 32
REORDER_SECONDS = 1.0
SPLICE_PACKETS = 3  # a transport stream's packet count also breaks at a splice, but then a key frame comes at once


class Skips:
    def __init__(self, kind: str) -> None:
        self._resyncs, self._is_tight = kind.startswith(RESYNCING), kind.startswith(TIGHTLY_PACKED)
        self._counts_packets = kind == "mpegts"
        self._sign = Sign.NONE
        self._suspect = 0
        self._position: int | None = None
        self._bytes = self._packets = 0
        """Read since that position."""
        self._latest = -math.inf

    def note(self) -> None:
        """The reader has said so itself."""
        self._sign = Sign.LOSS

    def see_other(self, packet: "av.Packet[Any]") -> None:
        self._bytes += packet.size
        self._packets += 1

    def before(self, packet: "av.Packet[Any]") -> Sign:
        """For each packet of the video."""
        if self._resyncs and packet.pts is not None and packet.time_base and (packet.pos or -1) >= 0:
            self._see_place(float(packet.pts * packet.time_base), packet.pos or 0)
        if self._is_tight and packet.has_sidedata("matroska_block_additional"):
            self._bytes += packet.get_sidedata("matroska_block_additional").buffer_size
        self.see_other(packet)
        if self._counts_packets:
            if self._suspect == 1 and not packet.is_keyframe:
                self.note()
            self._suspect = 0 if packet.is_keyframe else max(self._suspect - 1, 0)
            self._suspect = self._suspect or SPLICE_PACKETS * packet.is_corrupt
        sign, self._sign = self._sign, Sign.NONE
        return sign

    def at_end(self) -> Sign:
        return Sign.LOSS if self._suspect else self._sign

    def _see_place(self, time: float, position: int) -> None:
        step = 0 if self._position is None else position - self._position
        if step > FRAMING * self._bytes + LEAST_SKIP_BYTES and time > self._latest + LEAST_SKIP_SECONDS:
            self.note()
        elif self._is_tight and step > self._bytes + PACKET_HEADER * self._packets + LEAST_DOUBT_BYTES:
            self._sign = Sign.DOUBT if self._sign is Sign.NONE else self._sign
        self._position, self._bytes, self._packets = position, 0, 0
        self._latest = max(time, min(self._latest, time + REORDER_SECONDS))
