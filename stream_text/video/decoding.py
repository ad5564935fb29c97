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

from stream_text.errors import InputError
from stream_text.types import Frame
from stream_text.video.clock import Clock, Steadier
from stream_text.video.damage import Damage
from stream_text.video.decoder import Decoder, TooLargeError
from stream_text.video.opening import choose_streams, failure, most_pixels, open_container, too_large
from stream_text.video.packets import Timing, is_image, packets
from stream_text.video.pictures import Deinterlacer, FrameMaker, PixelShape, separate_opacity
from stream_text.video.skips import Sign, Skips
from stream_text.video.sound import Soundtrack
from stream_text.video.sources import Mark, Selection, Source
from stream_text.video.thinning import Thinner
from stream_text.video.verdict import Verdict

WHOLE = Selection()
LONGEST_WITHOUT_VIDEO = 4.0  # seconds of a live stream
SEEKABLE = ("mov", "matroska")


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
        self._most_pixels = most_pixels(is_still)
        if codec.width * codec.height > self._most_pixels:
            raise too_large(source.name, is_still, f"{codec.width}x{codec.height}")
        self._decoder = Decoder(self._video, selection, is_still)
        self._steadier: Steadier[tuple[av.VideoFrame, int]] = Steadier()
        self._thinner: Thinner[Timed] | None = Thinner() if selection.is_thinned else None

        sound_follows = Clock(timing.origin or 0.0, may_jump=False) if timing.by_decoding_time else self._clock
        soundtrack = Soundtrack(self._audio, sound_follows) if self._audio and selection.with_sound else None
        duration = None if is_still else timing.length
        is_endless = bool(source.device or (source.scheme and not duration and (kind == "hls" or not container.size)))
        subtitles = len(container.streams.subtitles)
        self._media = Media(
            source, is_still, duration, timing.rate, soundtrack, subtitles, kind, timing.origin or 0.0, is_endless
        )
        self._maker = FrameMaker(source.name, is_still, separate_opacity(container, self._video) if is_still else None)
        self._shape = PixelShape(self._video, may_change=timing.may_jump)
        self._deinterlacer = Deinterlacer()
        self._skips = Skips(kind)
        self._damage = Damage(selection.start, self._decoder.lag, selection.is_thinned)
        self._verdict = Verdict(source, kind, timing, self._damage, is_still)
        self._times: deque[tuple[float, float, int]] = deque()
        self._frames = 0
        self._has_begun = False
        self._is_key_due = kind.startswith("mov")  # it starts with one, even if damage hides that
        self._packets = packets(container, self._skips.note if source.path else None)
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
                self._verdict.check_part(start, item.time)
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
                self._verdict.see_packet(packet)
                if packet.stream_index == self._video.index and packet.size:
                    yield from self._feed(cast("av.Packet[av.VideoStream]", packet))
                    last_video = monotonic()
                    continue
                self._skips.see_other(packet)
                if self._selection.is_live and self._media.is_endless and monotonic() - last_video > patience:
                    raise TimeoutError  # only the sound goes on
                if soundtrack and packet.stream is self._audio:
                    yield from map(Sound, soundtrack.push(cast("av.Packet[av.AudioStream]", packet)))
        except (av.FFmpegError, OSError) as error:
            broken = error
        yield from self._last_frames()
        if soundtrack:
            yield from map(Sound, soundtrack.flush())
        if not self._frames:
            raise self._verdict.on_nothing(broken)
        self._verdict.check_whole(self._selection.start, self._clock.end, broken)

    def _feed(self, packet: "av.Packet[av.VideoStream]") -> Iterator[Frame]:
        stamp, may_skip = None if self._timing.is_counted else self._timing.seconds(packet)[0], False
        if self._thinner:
            may_skip = self._thinner.may_skip(stamp)
            self._decoder.codec.skip_frame = "NONREF" if may_skip else "DEFAULT"
        is_owed = self._decoder.owes_picture(packet) and not may_skip
        is_key, self._is_key_due = packet.is_keyframe or self._is_key_due, False
        self._damage.see_packet(is_key, self._skips.before(packet), stamp if is_owed else None)
        return self._decoded(packet)

    def _last_frames(self) -> Iterator[Frame]:
        for filler in self._decoder.fillers():
            self._damage.see_packet(is_key=False, before=Sign.NONE)
            yield from self._decoded(filler)
        yield from self._decoded(None)
        yield from self._timed(self._steadier.flush())
        self._damage.see_end(self._skips.at_end())
        yield from self._frames_of(self._thinner.flush() if self._thinner else ())
        yield from map(self._frame, self._deinterlacer.flush())

    def _decoded(self, packet: "av.Packet[av.VideoStream] | None") -> Iterator[Frame]:
        try:
            pictures, is_sound = self._decoder.decode(packet)
        except TooLargeError:
            return self._leave_out()
        if not is_sound and (pictures or self._is_failure_a_loss()):
            self._damage.note()
        for picture in pictures:
            picture.time_base, self._has_begun = self._timing.tick, True
            width = self._shape.square_width(picture)
            if width * picture.height > self._most_pixels:
                self._leave_out()
            else:
                stamp, item = self._timing.seconds(picture)[0], (picture, width)
                yield from self._timed([(stamp, item)] if self._selection.is_live else self._steadier.push(stamp, item))

    def _is_failure_a_loss(self) -> bool:
        if self._media.is_image:  # what follows an image, as a phone's film clip does, is no part of it
            return not self._has_begun
        # A recording may well begin between key frames, and lose those before the first.
        return self._has_begun or (self._damage.is_at_key and self._timing.exact_length > 0)

    def _leave_out(self) -> None:
        self._verdict.has_met_too_large = True
        self._damage.note()

    def _timed(self, pictures: Iterable[tuple[float | None, tuple[av.VideoFrame, int]]]) -> Iterator[Frame]:
        for stamp, (picture, width) in pictures:
            if self._damage.is_overdue(stamp):
                continue
            (stated, duration), splices = self._timing.seconds(picture), len(self._clock.origins)
            time = self._clock.time(stamp, duration)
            if stamp != stated or (0 < splices < len(self._clock.origins) and not self._timing.may_jump):
                self._damage.note(spreads=False)
            self._damage.see_picture(picture, stamp, time, duration)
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
