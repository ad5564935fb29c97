"""Reading one input from start to end."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import cast

import av
from av.container import InputContainer

from stream_text.errors import InputError
from stream_text.types import Frame
from stream_text.video.clock import Clock
from stream_text.video.opening import choose_streams, explain, open_container
from stream_text.video.pictures import Deinterlacer, FrameMaker
from stream_text.video.sound import Soundtrack
from stream_text.video.sources import Selection, Source

WHOLE = Selection()
USUAL_RATE = Fraction(25)
# Sound and pictures seldom end together, and stated lengths are rounded.
SHORTFALL_SECONDS = 0.5
SEEKABLE = ("mov", "matroska")
UNKNOWN_FRAMES = 2**30  # what an AVI says if it was written to a pipe


@dataclass(frozen=True, eq=False)
class Media:
    """An open input, as its progress and its overlay need to know it."""

    source: Source
    is_image: bool
    duration: float | None
    rate: Fraction
    soundtrack: Soundtrack | None = None
    subtitle_streams: int = 0


@dataclass(frozen=True, eq=False)
class Sound:
    packet: "av.Packet[av.AudioStream]" = field(repr=False)


def decode(source: Source, selection: Selection = WHOLE) -> Generator[Media | Frame | Sound, None, None]:
    """The input's `Media`, then its frames and sound as they come.

    A damaged input gives every frame that it can, and then raises InputError.
    """
    with open_container(source) as container:
        try:
            yield from Decoding(source, container, selection)
        except (av.FFmpegError, OSError) as error:
            raise InputError(source.name, explain(error, source)) from None


def still_image(source: Source) -> Frame:
    with closing(decode(source)) as items:
        first, *others = islice((item for item in items if isinstance(item, Frame)), 2)
    if others:
        raise InputError(source.name, "is a video; search it with Pipeline().open()")
    return first


def fraction(rational: av.AVRational) -> Fraction | None:
    """FFmpeg says "unknown" with 0/0 or 0/1."""
    return Fraction(rational.numerator, rational.denominator) if rational else None


class Decoding:
    def __init__(self, source: Source, container: InputContainer, selection: Selection) -> None:
        self._selection = selection
        self._container = container
        self._video, audio = choose_streams(container, source.name, selection.program)
        kind = container.format
        is_image = (
            kind.name in ("image2", "jpeg_mpf")
            or kind.name.endswith("_pipe")
            or container.metadata.get("major_brand") in ("avif", "heic", "mif1")
        )
        # One decoding thread outruns the search, and frame threads would hide which packet was damaged.
        self._video.codec_context.thread_type = "SLICE"
        if selection.is_draft:
            self._video.codec_context.options = {"skip_loop_filter": "all"}

        # Each program of a multiplex has a clock of its own.
        own = [self._video, audio] if kind.name == "mpegts" else container.streams
        starts = [
            float(s.start_time * s.time_base)
            for s in own
            if s and s.type in ("video", "audio") and s.start_time is not None and s.time_base
        ]
        origin = min(starts, default=None)
        may_jump = bool(kind.flags & av.format.Flags.ts_discont.value)
        # AVI keeps only decoding times, which run late by the decoder's delay.
        self._by_decoding_time = kind.name == "avi"
        self._clock = Clock(None if self._by_decoding_time else origin, may_jump)
        self._is_length_exact = (
            not may_jump and container.duration_estimation_method == "stream" and self._video.frames != UNKNOWN_FRAMES
        )

        sound_follows = Clock(origin or 0.0, may_jump=False) if self._by_decoding_time else self._clock
        soundtrack = Soundtrack(audio, sound_follows) if audio and selection.with_sound else None
        self._audio = audio
        duration = container.duration / av.time_base if container.duration and not is_image else None
        rate = fraction(self._video.guessed_rate) or USUAL_RATE
        self._media = Media(source, is_image, duration, rate, soundtrack, len(container.streams.subtitles))
        self._maker = FrameMaker(source.name, float(self._video.sample_aspect_ratio or 1), is_image)
        self._deinterlacer = Deinterlacer()
        self._times: deque[tuple[float, float]] = deque()
        self._frames = self._damaged = 0
        self._last_packet_end = 0.0
        # Elsewhere a time is known only by counting from the start.
        if selection.start and source.path and kind.name.startswith(SEEKABLE):
            with suppress(av.FFmpegError):
                container.seek(round((selection.start + (origin or 0)) * av.time_base))

    def __iter__(self) -> Iterator[Media | Frame | Sound]:
        yield self._media
        start, end = self._selection.start, self._selection.end
        showing: list[Frame] = []  # the frame that is on screen at the start, however long it has been
        for item in self._items():
            if isinstance(item, Frame) and start and item.time <= start + 1e-6:
                showing = [item]
                continue
            yield from showing
            showing = []
            if isinstance(item, Frame) and item.time >= end:
                yield item  # it tells how long the frame before it shows
                return
            yield item
        if self._clock.end > start:
            yield from showing
        if start and self._clock.end <= start:
            raise InputError(self._media.source.name, f"ends at {self._clock.end:.1f} s, before the start")

    def _items(self) -> Iterator[Frame | Sound]:
        soundtrack, broken = self._media.soundtrack, None
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._last_packet_end = max(self._last_packet_end, end)
                if packet.stream_index == self._video.index and packet.size:
                    yield from self._pictures(cast("av.Packet[av.VideoStream]", packet))
                elif soundtrack and packet.stream is self._audio:
                    yield from map(Sound, soundtrack.push(cast("av.Packet[av.AudioStream]", packet)))
        except (av.FFmpegError, OSError) as error:
            broken = error
        yield from self._pictures(None)
        yield from map(self._frame, self._deinterlacer.flush())
        if soundtrack:
            yield from map(Sound, soundtrack.flush())
        if fault := self._fault(broken):
            raise InputError(self._media.source.name, fault)

    def _pictures(self, packet: "av.Packet[av.VideoStream] | None") -> Iterator[Frame]:
        try:
            pictures = self._video.codec_context.decode(packet)
        except av.FFmpegError:
            # A recording may well begin between key frames, and lose those before the first.
            self._damaged += bool(self._frames or (packet and packet.is_keyframe and self._is_length_exact))
            return
        tick = fraction(self._video.time_base) or Fraction(1)
        for picture in pictures:
            picture.time_base = tick
            stamp = picture.dts if self._by_decoding_time else picture.pts
            stated = 0 if self._by_decoding_time else picture.duration * tick
            duration = float(stated or 1 / self._media.rate)
            time = self._clock.time(None if stamp is None else float(stamp * tick), duration)
            self._times.append((max(time, 0.0), duration))
            self._damaged += picture.is_corrupt
            picture.pts = round(time / tick)
            yield from map(self._frame, self._deinterlacer.push(picture))

    def _frame(self, picture: av.VideoFrame) -> Frame:
        self._frames += 1
        return self._maker.make(picture, self._frames - 1, *self._times.popleft())

    def _fault(self, broken: Exception | None) -> str | None:
        source, duration, reached = self._media.source, self._media.duration, self._clock.end
        if not self._frames:
            return explain(broken or av.InvalidDataError(0, ""), source)
        if broken:
            cause = "the data is damaged" if isinstance(broken, av.InvalidDataError) else explain(broken, source)
            return f"breaks off at {reached:.1f} s: {cause}"
        # A stated length counts from zero in some formats and from the first timestamp in others.
        if (
            duration
            and self._is_length_exact
            and max(self._last_packet_end, reached) < duration - SHORTFALL_SECONDS - 1 / self._media.rate
        ):
            return f"is cut short: it ends at {reached:.1f} s of {duration:.1f} s"
        if self._damaged:
            return f"is damaged: {self._damaged} of its frames could not be decoded in full"
        return None
