"""Carrying an input's sound through to an overlay."""

import io
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import TypeAlias

import av

from stream_text.video.clock import Clock, SoundClock

Packet: TypeAlias = "av.Packet[av.AudioStream]"

# What MP4, QuickTime and Matroska all take as it is. Anything else becomes AAC.
PORTABLE_CODECS = ("aac", "mp3", "ac3", "eac3")
LOWEST_PORTABLE_RATE = 16_000
SAMPLE_RATE = 48_000
MOST_WAITING = 500


class Soundtrack:
    """Turns an input's audio packets into ones that an overlay can hold, on the pictures' clock."""

    def __init__(self, stream: av.AudioStream, pictures: Clock) -> None:
        self._clock = SoundClock(pictures)
        self._decoder = codec = stream.codec_context
        # Where there can be splices, the sound's format can change, and one header would not describe it.
        self._copies = (
            codec.codec.canonical_name in PORTABLE_CODECS
            and codec.sample_rate >= LOWEST_PORTABLE_RATE
            and not pictures.may_jump
        )
        # The input may be closed before the overlay is opened, so a container of our own describes the stream.
        self._holder = av.open(io.BytesIO(), "w", format="matroska")
        if self._copies:
            self.template = self._holder.add_stream_from_template(stream)
        else:
            self.template = self._holder.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=160_000)
            self.template.codec_context.time_base = Fraction(1, SAMPLE_RATE)
            self._holder.start_encoding()
        self._resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        self._layout: tuple[str, str, int] | None = None
        self._waiting: deque[Packet] = deque(maxlen=MOST_WAITING)
        self._end = 0.0

    def push(self, packet: Packet) -> Iterator[Packet]:
        if packet.size:
            self._waiting.append(packet)
        return self._placed()

    def _placed(self) -> Iterator[Packet]:
        while self._waiting:
            first = self._waiting[0]
            tick = float(first.time_base or 1)
            shift = 0.0 if first.pts is None else self._clock.shift(first.pts * tick)
            if shift is None:
                return
            self._waiting.popleft()
            time = self._end if first.pts is None else first.pts * tick + shift
            if self._copies:
                first.pts = first.dts = round(time / tick)
                self._end = time + (first.duration or 1) * tick
                yield first
            else:
                with suppress(av.FFmpegError):  # sound that cannot be decoded must not cost the pictures
                    yield from self._encode(first, time)

    def flush(self) -> Iterator[Packet]:
        yield from self._placed()
        if not self._copies:
            yield from self.template.encode(None)

    def _encode(self, packet: Packet, time: float) -> Iterator[Packet]:
        for frame in self._decoder.decode(packet):
            if (layout := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._layout:
                self._layout, self._resampler = layout, av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
            frame.pts, frame.time_base = round(time * frame.sample_rate), Fraction(1, frame.sample_rate)
            time += frame.samples / frame.sample_rate
            if time > self._end:  # at a splice, the two sides' sound can overlap
                self._end = time
                for resampled in self._resampler.resample(frame):
                    yield from self.template.encode(resampled)
