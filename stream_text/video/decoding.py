"""Reading one input from start to end."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, islice
from time import monotonic
from typing import cast

import av
from av.container import InputContainer

from stream_text.errors import InputError, ReadError
from stream_text.spans import Span, described, merged
from stream_text.types import Frame
from stream_text.video.clock import Clock, is_stray
from stream_text.video.damage import Damage
from stream_text.video.decoder import Decoder, TooLargeError
from stream_text.video.endings import is_cut_short
from stream_text.video.opening import MOST_PIXELS, MOST_VIDEO_PIXELS, choose_streams, failure, open_container, too_large
from stream_text.video.packets import Timing, is_image, packets
from stream_text.video.pictures import Deinterlacer, FrameMaker, PixelShape, separate_opacity
from stream_text.video.sound import Soundtrack
from stream_text.video.sources import Mark, Selection, Source
from stream_text.video.thinning import Thinner

WHOLE = Selection()
# Sound and pictures seldom end together, and stated lengths are rounded.
SHORTFALL_SECONDS = 0.5
LONGEST_WITHOUT_VIDEO = 4.0  # seconds of a live stream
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
    format: str = ""
    origin: float = 0.0
    """The timestamp of time zero."""
    is_endless: bool = False


@dataclass(frozen=True, eq=False)
class Sound:
    packet: "av.Packet[av.AudioStream]" = field(repr=False)


def decode(source: Source, selection: Selection = WHOLE) -> Generator[Media | Frame | Sound, None, None]:
    """The input's `Media`, then its frames and sound as they come.

    A damaged input gives every frame that it can, and then raises InputError.
    """
    for may_seek in True, False:  # where a seek goes astray, the packets before the mark are read and passed over
        with open_container(source, selection) as container, suppress(MissedMarkError):
            try:
                yield from Decoding(source, container, selection, may_seek)
                return
            except (av.FFmpegError, OSError) as error:
                raise failure(error, source) from None
    raise InputError(source.name, f"has no key frame at {selection.start:.1f} s")


def still_image(source: Source) -> Frame:
    with closing(decode(source)) as items:
        first, *others = islice((item for item in items if isinstance(item, Frame)), 2)
    if others:
        raise InputError(source.name, "is a video; search it with Pipeline().open()")
    return first


Timed = tuple[av.VideoFrame, float, float, int]
"""With its time, its duration and its width in square pixels."""


class MissedMarkError(Exception):
    pass


class Decoding:
    def __init__(self, source: Source, container: InputContainer, selection: Selection, may_seek: bool) -> None:
        self._selection = selection
        self._container = container
        self._video, self._audio = choose_streams(container, source.name, selection.program)
        self._timing = timing = Timing(container, self._video, self._audio)
        self._clock = timing.clock()
        kind, codec, is_still = container.format.name, self._video.codec_context, is_image(container, source)
        self._most_pixels = MOST_PIXELS if is_still else MOST_VIDEO_PIXELS
        if codec.width * codec.height > self._most_pixels:
            raise too_large(source.name, self._most_pixels, (codec.width, codec.height))
        self._decoder = Decoder(self._video, selection, is_still, self._most_pixels)
        self._thinner: Thinner[Timed] | None = Thinner() if selection.is_thinned else None
        self._is_length_exact = (
            not timing.may_jump
            and container.duration_estimation_method == "stream"
            and self._video.frames != UNKNOWN_FRAMES
        )

        sound_follows = Clock(timing.origin or 0.0, may_jump=False) if timing.by_decoding_time else self._clock
        soundtrack = Soundtrack(self._audio, sound_follows) if self._audio and selection.with_sound else None
        duration = container.duration / av.time_base if container.duration and not is_still else None
        if duration and kind == "avi" and self._is_length_exact:  # FFmpeg shortens it to suit a file that is cut
            duration = max(duration, float(self._video.frames * timing.tick))
        is_endless = bool(source.device or (source.scheme and not duration and (kind == "hls" or not container.size)))
        subtitles = len(container.streams.subtitles)
        self._media = Media(
            source, is_still, duration, timing.rate, soundtrack, subtitles, kind, timing.origin or 0.0, is_endless
        )
        self._maker = FrameMaker(source.name, is_still, separate_opacity(container, self._video) if is_still else None)
        self._shape = PixelShape(self._video)
        self._deinterlacer = Deinterlacer()
        self._damage = Damage(kind, selection.start, self._decoder.lag)
        self._times: deque[tuple[float, float, int]] = deque()
        self._frames = 0
        self._last_packet_end = 0.0
        self._is_last_packet_short = self._has_met_too_large = False
        self._last_stamp: float | None = None
        self._leapt: tuple[av.VideoFrame, int] | None = None
        """A picture whose timestamp leaps, until the next one tells whether to believe it."""
        self._packets = packets(container, self._damage.note_skip if source.path else None)
        if selection.mark:
            self._go_to(selection.mark, may_seek)
        elif selection.start and source.path and kind.startswith(SEEKABLE):  # elsewhere a time is known by counting
            with suppress(av.FFmpegError):
                container.seek(round((selection.start + (timing.origin or 0)) * av.time_base))

    def _go_to(self, mark: Mark, may_seek: bool) -> None:
        self._clock = Clock(mark.origin, self._timing.may_jump)
        self._clock.end = mark.time
        codec = self._decoder.codec
        if mark.position:
            codec.extradata = codec.extradata or mark.header or None
            return
        if may_seek:
            with suppress(av.FFmpegError):
                self._container.seek(max(mark.stamp - round(1 / self._timing.tick), 0), stream=self._video)
        for packet in packets(self._container, on_damage=lambda: None):
            stamp = self._timing.stamp(packet)
            if (
                packet.stream_index == self._video.index
                and packet.is_keyframe
                and stamp is not None
                and stamp >= mark.stamp
            ):
                if stamp > mark.stamp:
                    break
                self._packets = chain([packet], self._packets)
                return
        raise MissedMarkError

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
            yield item
            if isinstance(item, Frame) and item.time >= end:  # it tells how long the frame before it shows
                self._check_damage(item.time, item.time)
                return
        if self._clock.end > start:
            yield from showing
        if start and self._clock.end <= start:
            raise InputError(self._media.source.name, f"ends at {self._clock.end:.1f} s, before the start")

    def _items(self) -> Iterator[Frame | Sound]:
        soundtrack, broken, last_video = self._media.soundtrack, None, monotonic()
        patience = math.inf if self._media.format == "hls" else LONGEST_WITHOUT_VIDEO + 3 / self._media.rate
        try:
            for packet in self._packets:
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._last_packet_end = max(self._last_packet_end, end)
                if packet.size:
                    self._is_last_packet_short = packet.is_corrupt
                is_video = packet.stream_index == self._video.index and packet.size > 0
                self._damage.see_packet(packet, is_video)
                if is_video:
                    yield from self._pictures(cast("av.Packet[av.VideoStream]", packet))
                    last_video = monotonic()
                elif self._selection.is_live and self._media.is_endless and monotonic() - last_video > patience:
                    raise TimeoutError  # only the sound goes on
                elif soundtrack and packet.stream is self._audio:
                    yield from map(Sound, soundtrack.push(cast("av.Packet[av.AudioStream]", packet)))
        except (av.FFmpegError, OSError) as error:
            broken = error
        for filler in self._decoder.fillers():
            self._damage.see_packet(filler, is_video=True)
            yield from self._pictures(filler)
        yield from self._pictures(None)
        if self._leapt:
            yield from self._timed(*self._leapt)
        self._damage.see_end()
        yield from self._frames_of(self._thinner.flush() if self._thinner else ())
        yield from map(self._frame, self._deinterlacer.flush())
        if soundtrack:
            yield from map(Sound, soundtrack.flush())
        self._check_ending(broken)

    def _pictures(self, packet: "av.Packet[av.VideoStream] | None") -> Iterator[Frame]:
        if self._thinner and packet and not self._timing.is_counted:
            may_skip = self._thinner.may_skip(self._timing.seconds(packet)[0])
            self._decoder.codec.skip_frame = "NONREF" if may_skip else "DEFAULT"
        try:
            pictures, is_sound = self._decoder.decode(packet)
        except TooLargeError:
            pictures, is_sound, self._has_met_too_large = [], False, True
        if self._media.is_image:  # what follows an image, as a phone's film clip does, is no part of it
            is_sound |= self._last_stamp is not None and not pictures
        # A recording may well begin between key frames, and lose those before the first.
        elif self._last_stamp is None and not self._has_met_too_large:
            is_sound |= not self._is_length_exact
        if not is_sound:
            self._damage.note()
        for picture in pictures:
            picture.time_base = self._timing.tick
            width = self._shape.square_width(picture)
            if width * picture.height > self._most_pixels:
                self._has_met_too_large = True
                self._damage.note()
            else:
                yield from self._steadied(picture, width)

    def _steadied(self, picture: av.VideoFrame, width: int) -> Iterator[Frame]:
        stamp = self._timing.seconds(picture)[0]
        if leapt := self._leapt:
            self._leapt = None
            yield from self._timed(*leapt, is_stray(self._last_stamp, self._timing.seconds(leapt[0])[0], stamp))
        if is_stray(self._last_stamp, stamp, (self._last_stamp or 0) + 1e-3) and not self._selection.is_live:
            self._leapt = picture, width
        else:
            yield from self._timed(picture, width)

    def _timed(self, picture: av.VideoFrame, width: int, is_stamp_stray: bool = False) -> Iterator[Frame]:
        stamp, duration = self._timing.seconds(picture)
        time = self._clock.time(None if is_stamp_stray else stamp, duration)
        self._damage.see_picture(picture, time, duration)
        if is_stamp_stray:
            self._damage.note(spreads=False)
        else:
            self._last_stamp = (self._last_stamp or 0) if stamp is None else stamp
        timed = picture, time, duration, width
        yield from self._frames_of(self._thinner.push(time, timed) if self._thinner else [timed])

    def _frames_of(self, pictures: Iterable[Timed]) -> Iterator[Frame]:
        for picture, time, duration, width in pictures:
            self._times.append((max(time, 0.0), duration, width))
            picture.pts = round(time / self._timing.tick)
            yield from map(self._frame, self._deinterlacer.push(picture))

    def _frame(self, picture: av.VideoFrame) -> Frame:
        self._frames += 1
        return self._maker.make(picture, self._frames - 1, *self._times.popleft())

    def _check_ending(self, broken: Exception | None) -> None:
        source, duration, reached = self._media.source, self._media.duration, self._clock.end
        error = failure(broken or av.InvalidDataError(0, ""), source)
        if not self._frames:
            raise too_large(source.name, self._most_pixels) if self._has_met_too_large else error
        damaged = self._lost(reached)
        lost = merged([*damaged, (reached, max(duration or 0, reached))])
        if broken:
            cause = error.cause if isinstance(error, ReadError) else "the data is damaged"
            raise type(error)(source.name, f"breaks off at {reached:.1f} s: {cause}{also(damaged, reached)}", lost)
        # A stated length counts from zero in some formats and from the first timestamp in others.
        stated = duration if self._is_length_exact else None
        is_short = stated and max(self._last_packet_end, reached) < stated - SHORTFALL_SECONDS - 1 / self._media.rate
        is_last_packet_cut = self._is_last_packet_short and not self._timing.may_jump
        if (is_short and not self._has_met_too_large) or is_last_packet_cut or is_cut_short(source.path, self._media.format):
            length = f" of {stated:.1f} s" if stated and stated > reached and self._media.format != "gif" else ""
            raise InputError(source.name, f"is cut short: it ends at {reached:.1f} s{length}{also(damaged, reached)}", lost)
        self._check_damage(max(reached, duration or 0) if self._has_met_too_large else reached, math.inf)

    def _lost(self, reached: float, until: float = math.inf) -> list[Span]:
        holes = (hole for hole in self._timing.holes if hole[0] < until and hole[1] > self._selection.start)
        return merged([*self._damage.spans(max(reached, 1e-3)), *holes])

    def _check_damage(self, reached: float, until: float) -> None:
        name = self._media.source.name
        if not (lost := self._lost(reached, until)):
            return
        if self._media.is_image:
            raise InputError(name, "is damaged or cut short, so part of the picture may be missing", lost)
        if self._has_met_too_large:
            raise InputError(name, f"lost {described(lost)}: {too_large(name, self._most_pixels).cause}", lost)
        raise InputError(name, f"{'lacks segments' if self._timing.holes else 'is damaged'} from {described(lost)}", lost)


def also(damaged: list[Span], end: float) -> str:
    """Damage that is more than the ragged end of a file."""
    earlier = [span for span in damaged if span[0] < end - SHORTFALL_SECONDS]
    return f", and is damaged from {described(earlier)}" if earlier else ""
