"""The sink that writes each input again with its boxes drawn on."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

import av
import cv2

from stream_text.errors import OutputError, SettingsError
from stream_text.output.drawing import outline
from stream_text.output.files import Claims, OutputFile, writing
from stream_text.types import FrameResult
from stream_text.video.decoding import Media, Sound
from stream_text.video.encoding import CONTAINERS, VideoWriter
from stream_text.video.sources import IMAGE_SUFFIXES, Source

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
FILE_SUFFIX = re.compile(r"\.(?=.*[a-zA-Z]{2}|h26)\w{2,4}")  # "seen.mp4" is a file; "run.2" and "take.v2" are folders
MOST_EARLY_SOUND = 10_000


class OverlayPlan:
    """The file for each source: `target` itself, or a file in it if it is a folder."""

    def __init__(self, target: Path, sources: list[Source], claims: Claims) -> None:
        self._claims = claims
        self._is_folder = os.path.isdir(target) or not FILE_SUFFIX.fullmatch(target.suffix)
        if self._is_folder:
            if os.path.isfile(target):
                raise OutputError(f"{target}: is a file; name a folder, or an overlay such as seen.mp4")
            self._files = {id(s): claims.claim_free(target / overlay_name(s.short_name)) for s in sources}
        elif target.suffix.lower() not in (suffixes := (*CONTAINERS, *PICTURE_SUFFIXES)):
            raise SettingsError(f"{target}: an overlay is a folder, or ends in one of {' '.join(suffixes)}")
        elif len(sources) > 1:
            raise SettingsError(f"{target}: {len(sources)} inputs need a folder for their overlays")
        else:
            self._files = {id(source): claims.claim(target) for source in sources}

    def start(self, media: Media) -> "Overlay":
        file = self._files[id(media.source)]
        if self._is_folder and not media.is_image and file.path.suffix not in CONTAINERS:  # an animated PNG or WebP
            file = self._claims.claim_free(file.path.with_suffix(".mp4"))
        return Overlay(file, media)


def overlay_name(name: PurePath) -> PurePath:
    suffix = name.suffix.lower()
    return name if suffix in PICTURE_SUFFIXES else name.with_suffix(".png" if suffix in IMAGE_SUFFIXES else ".mp4")


class Overlay:
    """One input's overlay. The file appears with the first frame."""

    def __init__(self, file: OutputFile, media: Media) -> None:
        self._file = file
        self._media = media
        self._suffix = file.path.suffix.lower()
        self._video: VideoWriter | None = None
        self._early_sound: deque[Sound] = deque(maxlen=MOST_EARLY_SOUND)
        self._frames = 0

    def write(self, result: FrameResult) -> None:
        picture = result.frame.rgb()
        outline(picture, result.detections)
        with encoding(self._file.working_path):
            if self._suffix in CONTAINERS:
                if self._video is None:
                    size = result.frame.width, result.frame.height
                    self._video = VideoWriter(self._file.prepare(), CONTAINERS[self._suffix], self._media, size)
                self._video.write(picture, result.frame.time, result.frame.duration)
                while self._early_sound:
                    self._video.write_sound(self._early_sound.popleft())
            elif self._frames or not self._media.is_image:
                raise OutputError(f"{self._file.path}: the overlay of a video ends in one of {' '.join(CONTAINERS)}")
            else:
                is_encoded, data = cv2.imencode(self._suffix, picture[..., ::-1])
                if not is_encoded:
                    raise OutputError(f"{self._file.path}: the picture is too large for this format")
                self._file.prepare().write_bytes(data.tobytes())
        self._frames += 1

    def write_sound(self, sound: Sound) -> None:
        if self._video is None:
            self._early_sound.append(sound)
        else:
            with encoding(self._file.working_path):
                self._video.write_sound(sound)

    def close(self, is_whole: bool) -> list[Path]:
        """Returns the file that was written, if any."""
        if self._video:
            with encoding(self._file.working_path):
                self._video.close()
        return [self._file.finish(is_whole)] if self._frames else []


@contextmanager
def encoding(path: Path) -> Iterator[None]:
    try:
        with writing(path):
            yield
    except av.FFmpegError as error:
        raise OutputError(f"{path}: cannot be encoded: {error.strerror}") from None
