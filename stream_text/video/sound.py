"""Carrying an input's sound through to an overlay."""

import io
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av

from stream_text.video.clock import Clock

# What MP4, QuickTime and Matroska all take as it is. Anything else becomes AAC.
PORTABLE_CODECS = ("aac", "mp3", "ac3", "eac3")
SAMPLE_RATE = 48_000


class Soundtrack:
    """Turns an input's audio packets into ones that an overlay can hold, on the pictures' clock."""

    def __init__(self, stream: av.AudioStream, clock: Clock) -> None:
        self._clock = clock
        self._copies = stream.codec_context.codec.canonical_name in PORTABLE_CODECS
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

    def packets(self, packet: "av.Packet[av.AudioStream]") -> Iterator["av.Packet[av.AudioStream]"]:
        """An empty packet ends the stream. Sound that cannot be decoded is left out; it must not cost the pictures."""
        if not self._copies:
            with suppress(av.FFmpegError):
                yield from self._encode(packet)
        elif packet.size and packet.time_base:
            tick = float(packet.time_base)
            time = self._clock.time(None if packet.pts is None else packet.pts * tick, (packet.duration or 1) * tick)
            packet.pts = packet.dts = round(time / tick)
            yield packet

    def _encode(self, packet: "av.Packet[av.AudioStream]") -> Iterator["av.Packet[av.AudioStream]"]:
        for frame in packet.decode():
            if (layout := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._layout:
                self._layout, self._resampler = layout, av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
            time = self._clock.time(frame.time, frame.samples / frame.sample_rate)
            frame.pts, frame.time_base = round(time * frame.sample_rate), Fraction(1, frame.sample_rate)
            for resampled in self._resampler.resample(frame):
                yield from self.template.encode(resampled)
        if not packet.size:
            yield from self.template.encode(None)
