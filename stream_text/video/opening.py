"""Opening an input with FFmpeg, safely, and choosing its streams."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.error import HTTPError

import av
import certifi
from av.container import InputContainer
from av.stream import Disposition, Stream

from stream_text.errors import InputError, NoVideoError, ReadError
from stream_text.video.playlists import Fetcher
from stream_text.video.sources import STANDARD_INPUT, Selection, Source

TIMEOUT_SECONDS = 20
LIVE_TIMEOUTS = 8, 4  # to open, and to read
QUICK_START = {"analyzeduration": "100000", "fpsprobesize": "0"}
LIVE_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # UDP loses packets, and a camera's reboot goes unnoticed
    "overrun_nonfatal": "1",
    "m3u8_hold_counters": "3",  # a playlist that stops growing ends, and is opened anew
    "rw_timeout": "5000000",  # microseconds
}
MOST_PIXELS, MOST_VIDEO_PIXELS = 2**27, 2**26  # a video has dozens of frames in memory at once
# Formats that hold pictures or sound themselves. Playlists are left out, since they open other files,
# and so are FFmpeg's renderers of plain text.
FORMATS = (
    "mov,matroska,mpegts,mpeg,mpegvideo,avi,flv,live_flv,asf,mxf,nut,ogg,dv,rm,wtv,ivf,obu,yuv4mpegpipe,h264,hevc,m4v,"
    "mjpeg,mpjpeg,gif,apng,webp_anim,image2,jpeg_mpf,jpeg_pipe,png_pipe,bmp_pipe,tiff_pipe,webp_pipe,gif_pipe,j2k_pipe,"
    "pbm_pipe,pgm_pipe,ppm_pipe,mp3,wav,flac,aac,ac3,aiff"
)
SCHEMES = ("http", "https", "rtsp", "rtmp", "udp", "rtp", "tcp")


def open_container(source: Source, selection: Selection) -> InputContainer:
    options = {"format_whitelist": FORMATS, "merge_pmt_versions": "1", "pattern_type": "none"}
    options["max_pixels"] = str(MOST_PIXELS)  # opening decodes a frame or two
    if selection.mark:
        options["skip_initial_bytes"] = str(selection.mark.position)
    try:
        if source.device:
            options = source.device.options | QUICK_START
            return av.open(source.location, "r", format=source.device.format, options=options)
        if source.scheme:
            return _open_url(source, options, selection)
        if source.location == STANDARD_INPUT:
            options = options | QUICK_START if selection.is_live else options
            return av.open("pipe:0", "r", options=options)
        if os.path.isfile(source.location) and not os.path.getsize(source.location):
            raise InputError(source.name, "the file is empty")
        return av.open(f"file:{source.location}", "r", options=options)  # the prefix lets a name hold a colon
    except (av.FFmpegError, OSError) as error:
        raise failure(error, source) from None  # its message would show a password


def _open_url(source: Source, options: dict[str, str], selection: Selection) -> InputContainer:
    if source.scheme not in SCHEMES:
        raise InputError(source.name, f"unsupported kind of URL; use one of {', '.join(SCHEMES)}")
    authorities = os.environ.get("SSL_CERT_FILE") or certifi.where()
    options |= {"format_whitelist": f"{FORMATS},hls,rtsp,rtp,sdp", "tls_verify": "1", "ca_file": authorities}
    options["http_persistent"] = "0"  # a hanging HLS segment otherwise aborts the process
    timeouts = TIMEOUT_SECONDS, TIMEOUT_SECONDS
    if selection.is_live:
        options |= LIVE_OPTIONS
        # A playlist is silent for a segment at a time, and may be served under any name.
        if source.scheme not in ("http", "https"):
            options, timeouts = options | QUICK_START, LIVE_TIMEOUTS

    attempt = partial(av.open, source.location, "r", options=options, timeout=timeouts)
    if selection.is_live and source.scheme == "udp":
        # PyAV passes over streams that come later, and their packets hold off its timeout. Refused, they are silence,
        # so a sender that returns with other packet ids is opened anew.
        with attempt() as trial:
            options["max_streams"] = str(len(trial.streams))
    if not (source.is_playlist and (source.scheme == "https" or not selection.is_live)):
        try:
            container = attempt()
            if selection.is_live or container.format.name != "hls":
                return container
            container.close()
        except av.InvalidDataError:  # it may be a playlist all the same, with segments that FFmpeg does not trust
            if source.scheme not in ("http", "https"):
                raise
    fetcher = Fetcher(authorities, LIVE_TIMEOUTS[0] if selection.is_live else TIMEOUT_SECONDS)
    try:
        return attempt(format="hls", io_open=fetcher)
    except av.FFmpegError as error:
        raise fetcher.failure or error from None


def most_pixels(is_still: bool) -> int:
    return MOST_PIXELS if is_still else MOST_VIDEO_PIXELS


def too_large(name: str, is_still: bool, picture: str = "a picture") -> InputError:
    limit = f"{most_pixels(is_still) // 10**6} megapixels for {'an image' if is_still else 'a video'}"
    return InputError(name, f"{picture} is over the limit of {limit}")


def failure(error: Exception, source: Source) -> InputError:
    kind = ReadError if isinstance(error, OSError | av.ExitError) else InputError
    return kind(source.name, explain(error, source))


def explain(error: Exception, source: Source) -> str:
    """The cause in a user's words, and never with the URL."""
    if isinstance(error, av.ExitError | TimeoutError):
        return "no answer in time"
    if isinstance(error, HTTPError):
        return f"server returned {error.code} {error.reason}"
    if isinstance(error, av.InvalidDataError | av.ArgumentError | av.EOFError):
        hint = "; an MP4 needs its index first to be piped" if source.location == STANDARD_INPUT else ""
        return f"not a video or an image, or too damaged to open{hint}"
    cause = getattr(error, "strerror", None) or str(getattr(error, "reason", "cannot be read"))
    hint = " (is its certificate trusted?)" if source.scheme == "https" and cause == "Input/output error" else ""
    return cause[0].lower() + cause[1:] + hint


def programs_of(container: InputContainer) -> dict[int, Any]:
    """Those of a transport stream that have video, by number."""
    is_multiplex = container.format.name == "mpegts"
    return {p.program_num: p for p in container.programs if _videos(p.streams)} if is_multiplex else {}


def choose_streams(
    container: InputContainer, name: str, program: int | None
) -> tuple[av.VideoStream, av.AudioStream | None]:
    streams: Sequence[Stream] = list(container.streams)
    if container.format.name == "mpegts":
        programs = programs_of(container)
        if len(programs) > 1 if program is None else program not in programs:
            names = [f"{number} ({p.metadata.get('service_name', 'unnamed')})" for number, p in programs.items()]
            problem = "holds several programs" if program is None else f"has no video in program {program}"
            raise InputError(name, f"{problem}; choose with --program: {', '.join(names) or 'none'}")
        if programs:
            streams = programs[min(programs) if program is None else program].streams
    sounds = [stream for stream in streams if isinstance(stream, av.AudioStream) and stream.codec_context]
    if not (videos := _videos(streams)):
        if sounds and not any(s.type == "video" and not s.codec_context for s in streams):
            raise NoVideoError(name, "holds sound but no video")
        raise InputError(name, "holds no video that can be decoded")
    best = container.streams.best("video")
    video = next((stream for stream in videos if best and stream.index == best.index), videos[0])
    if video.disposition & Disposition.dependent and len(videos) > 1 and container.format.name.startswith("mov"):
        raise InputError(name, "is stored in tiles, which cannot be joined; save it as a JPEG or a PNG")
    return video, max(sounds, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)


def _videos(streams: Sequence[Stream]) -> list[av.VideoStream]:
    """Those that are neither cover art nor in a codec that FFmpeg lacks."""
    return [
        s
        for s in streams
        if isinstance(s, av.VideoStream) and s.codec_context and not s.disposition & Disposition.attached_pic
    ]
