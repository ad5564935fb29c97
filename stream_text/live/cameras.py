"""Finding the source that the user means: a camera by number or name, a URL or a file."""

import glob
import os
import re
import shlex
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, files
from pathlib import Path
from typing import NamedTuple

import av

from stream_text.errors import InputError, SettingsError
from stream_text.video.sources import STANDARD_INPUT, Device, Source

FORMATS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}
PERMISSIONS = {
    "linux": "join the group `video`, and log in again",
    "darwin": "allow your terminal under System Settings > Privacy & Security > Camera",
    "win32": "allow desktop apps under Settings > Privacy & security > Camera",
}
STAND_IN = "lavfi:"
USUAL_FPS = 30


class Camera(NamedTuple):
    name: str
    address: str


def cameras() -> list[Camera]:
    """A camera's number is its place in this list."""
    found = []
    with suppress(av.FFmpegError, KeyError, ValueError):
        listed = av.enumerate_input_devices(FORMATS[sys.platform])
        found = [Camera(d.description, d.name) for d in listed if "video" in (d.media_types or ["video"])]
    if sys.platform == "linux":  # FFmpeg passes over those that it may not open, and lists the rest in no order
        found += [Camera(path, path) for path in glob.glob("/dev/video[0-9]*") if not os.access(path, os.W_OK)]
        found.sort(key=lambda camera: (len(camera.address), camera.address))
    return found


def live_source(given: str | None, size: str | None, fps: float | None, name: str | None) -> Source:
    """A URL goes by its host alone, since a path may be a stream key, or hold a password."""
    source = Source((given if given and os.path.exists(given) else (given or "").strip()) or "0")
    if source.scheme or source.location == STANDARD_INPUT or (given and _is_file(Path(given))):
        if size or fps:
            raise SettingsError("--size and --fps are for cameras")
        return Source(source.location, label=name or source.host)
    if source.location.startswith(STAND_IN):
        return Source(source.location.removeprefix(STAND_IN), device=Device("lavfi", {}), label=name or "lavfi")
    if size and not re.fullmatch(r"[1-9]\d*x[1-9]\d*", size):
        raise SettingsError(f"{size}: a size is WIDTHxHEIGHT, such as 1280x720")
    camera = _camera(source.location)
    # AVFoundation asks for 29.97 unless told, which few cameras have.
    wanted = {"video_size": size, "framerate": fps or (sys.platform == "darwin" and USUAL_FPS)}
    options = {option: str(value) for option, value in wanted.items() if value}
    address = f"video={camera.address}" if sys.platform == "win32" else camera.address
    return Source(address, device=Device(FORMATS[sys.platform], options), label=name or camera.name)


def _is_file(path: Path) -> bool:
    return os.path.exists(path) and not path.is_char_device()


def _camera(given: str) -> Camera:
    if os.path.exists(given):
        return Camera(given, given)
    found = cameras()
    if given.isdecimal():
        chosen = found[int(given) :][:1]
    else:
        chosen = [camera for camera in found if given.casefold() in (camera.name.casefold(), camera.address.casefold())]
        chosen = chosen or [camera for camera in found if given.casefold() in camera.name.casefold()]
    if len(chosen) == 1:
        return chosen[0]
    listing = ", ".join(f"{number} ({camera.name})" for number, camera in enumerate(found))
    if not given.isdecimal():
        problem = "names several cameras" if chosen else "no such file or camera"
        shown = re.sub(r"\?.*", "", re.sub(r".*@", "...@", given, flags=re.DOTALL))  # it may be a mistyped URL
        raise InputError(shown, f"{problem}; the cameras are {listing}" if found else problem)
    problem = f"not found; the cameras are {listing}" if found else f"no camera is connected. {sample_advice()}"
    raise InputError(f"camera {given}", problem)


def camera_failure(error: InputError, source: Source) -> InputError:
    """Why a camera that exists would not open."""
    if not source.device or source.device.format == "lavfi":
        return error
    permission = PERMISSIONS[sys.platform]
    if "permi" in error.cause:
        cause = f"no permission to use this camera; {permission}"
    elif "busy" in error.cause:
        cause = "another program is using this camera"
    else:  # macOS and Windows give the same error for a refusal as for any other fault
        cause = "this camera cannot be opened" + (" at that size and rate" if source.device.options else "")
        cause += "" if sys.platform == "linux" else f"; if permission is missing, {permission}"
    return InputError(error.source, f"{cause}. {sample_advice()}")


def sample_advice() -> str:
    sample = "samples/news.mp4"
    with suppress(PackageNotFoundError):
        installed = (file for file in files("stream-text") or () if file.name == "news.mp4")
        sample = next((os.path.normpath(str(file.locate())) for file in installed), sample)
    return f"To see it work on the sample: stream-text live {shlex.quote(sample)}"
