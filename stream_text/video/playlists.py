"""Fetching HLS for FFmpeg, which passes over a lost segment in silence, and hands no certificate authorities on."""

import errno
import io
import re
import ssl
import urllib.request
from base64 import b64encode
from collections import deque
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

from stream_text.spans import Span, merged

SIGNATURE = b"#EXTM3U"
ADDRESS = re.compile(r'^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]+', re.MULTILINE)
SEGMENT = re.compile(r"^#EXTINF:\s*(\d+(?:\.\d*)?).*\n(?:\s*#.*\n)*\s*([^#\s].*?)\s*$", re.MULTILINE)
SLACK_SECONDS = 1e-3
END_TAG = "#EXT-X-ENDLIST"
ENCRYPTED = "crypto+"


class Fetcher:
    def __init__(self, authorities: str, timeout: float) -> None:
        secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authorities))
        self._opener = urllib.request.build_opener(secure, urllib.request.HTTPCookieProcessor())
        self._timeout = timeout
        self._has_playlist = False
        self.failure: OSError | None = None
        """The latest."""
        self.holes: list[Span] = []
        """When the segments that could not be had would have played."""
        self._asked_until = 0.0
        self._due: dict[str, deque[Span]] = {}
        """For each address. It may hold several segments, which are asked for in turn."""

    @property
    def has_stopped_early(self) -> bool:
        """To FFmpeg, a server that is too slow is a playlist that ends."""
        return any(start > self._asked_until - SLACK_SECONDS for due in self._due.values() for start, _ in due)

    def __call__(self, url: str, _flags: int, options: dict[str, str]) -> io.BytesIO:
        """What cannot be had is empty, and so is passed over. PyAV would print an exception, URL and all."""
        address = url.removeprefix(ENCRYPTED)
        due = self._due.get(address)
        if span := due.popleft() if due else None:
            self._asked_until = max(self._asked_until, span[1])
        try:
            data = self._fetch(address, options)
            return io.BytesIO(decrypted(data, options) if url.startswith(ENCRYPTED) else data)
        except OSError as error:
            self.failure = error
            if isinstance(error, HTTPError):  # it holds the connection
                error.close()
        except (HTTPException, ValueError):  # their messages may quote the URL
            self.failure = OSError(errno.EPROTO, "the server's answer is incomplete or malformed")
        if span:
            self.holes[:] = merged([*self.holes, span])
        return io.BytesIO()

    def _fetch(self, url: str, options: dict[str, str]) -> bytes:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise OSError(errno.EPERM, "the playlist points outside the web")
        login, _, host = parts.netloc.rpartition("@")
        request = urllib.request.Request(parts._replace(netloc=host).geturl())
        if login:
            request.add_unredirected_header("Authorization", f"Basic {b64encode(unquote_to_bytes(login)).decode()}")
        first, end = int(options.get("offset", 0)), int(options.get("end_offset", 0))
        if end:
            request.add_header("Range", f"bytes={first}-{end - 1}")
        response: HTTPResponse
        with self._opener.open(request, timeout=self._timeout) as response:
            data = response.read(len(SIGNATURE))
            self._has_playlist |= (is_playlist := data == SIGNATURE)
            if not self._has_playlist:  # it may have no end
                return b""
            data += response.read()
            if end and response.status != HTTPStatus.PARTIAL_CONTENT:
                return bytes(data[first:end])
            if not is_playlist:
                return bytes(data)
            # FFmpeg does not learn of a redirect, so it gets whole addresses.
            base = url if response.url == request.full_url else response.url
            playlist = ADDRESS.sub(lambda found: urljoin(base, found[0]), data.decode())
        if END_TAG in playlist:
            self._note_segments(playlist)
        return playlist.encode()

    def _note_segments(self, playlist: str) -> None:
        start = 0.0
        for length, address in SEGMENT.findall(playlist):
            self._due.setdefault(address, deque()).append((start, start := start + float(length)))


def decrypted(data: bytes, options: dict[str, str]) -> bytes:
    """AES-128, as RFC 8216 has it. FFmpeg has fetched the key."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
    from cryptography.hazmat.primitives.padding import PKCS7

    decryptor = Cipher(
        algorithms.AES(bytes.fromhex(options["key"])), modes.CBC(bytes.fromhex(options["iv"]))
    ).decryptor()
    unpadder = PKCS7(128).unpadder()
    return bytes(unpadder.update(decryptor.update(data) + decryptor.finalize()) + unpadder.finalize())
