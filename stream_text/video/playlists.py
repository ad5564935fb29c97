"""Fetching HLS for FFmpeg, which does not hand its certificate authorities on to a playlist's segments."""

import errno
import io
import re
import ssl
import urllib.request
from base64 import b64encode
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.parse import unquote_to_bytes, urljoin, urlsplit

SIGNATURE = b"#EXTM3U"
ADDRESS = re.compile(r'^[^#\s].*?(?=\s*$)|(?<=URI=")[^"]+', re.MULTILINE)
ENCRYPTED = "crypto+"


class Fetcher:
    def __init__(self, authorities: str, timeout: float) -> None:
        secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authorities))
        self._opener = urllib.request.build_opener(secure, urllib.request.HTTPCookieProcessor())
        self._timeout = timeout
        self._has_playlist = False
        self.failure: OSError | None = None
        """The latest."""

    def __call__(self, url: str, _flags: int, options: dict[str, str]) -> io.BytesIO:
        """What cannot be had is empty, and so is passed over. PyAV would print an exception, URL and all."""
        try:
            data = self._fetch(url.removeprefix(ENCRYPTED))
            return io.BytesIO(decrypted(data, options) if url.startswith(ENCRYPTED) else data)
        except OSError as error:
            self.failure = error
            if isinstance(error, HTTPError):  # it holds the connection
                error.close()
        except (HTTPException, ValueError):  # their messages may quote the URL
            self.failure = OSError(errno.EPROTO, "the server's answer is incomplete or malformed")
        return io.BytesIO()

    def _fetch(self, url: str) -> bytes:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https"):
            raise OSError(errno.EPERM, "the playlist points outside the web")
        login, _, host = parts.netloc.rpartition("@")
        request = urllib.request.Request(parts._replace(netloc=host).geturl())
        if login:
            request.add_unredirected_header("Authorization", f"Basic {b64encode(unquote_to_bytes(login)).decode()}")
        response: HTTPResponse
        with self._opener.open(request, timeout=self._timeout) as response:
            data = response.read(len(SIGNATURE))
            self._has_playlist |= (is_playlist := data == SIGNATURE)
            if not self._has_playlist:  # it may have no end
                return b""
            data += response.read()
            if is_playlist and response.url != request.full_url:  # FFmpeg does not learn of the redirect
                return ADDRESS.sub(lambda found: urljoin(response.url, found[0]), data.decode()).encode()
        return bytes(data)


def decrypted(data: bytes, options: dict[str, str]) -> bytes:
    """AES-128, as RFC 8216 has it. FFmpeg has fetched the key."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
    from cryptography.hazmat.primitives.padding import PKCS7

    decryptor = Cipher(
        algorithms.AES(bytes.fromhex(options["key"])), modes.CBC(bytes.fromhex(options["iv"]))
    ).decryptor()
    unpadder = PKCS7(128).unpadder()
    return bytes(unpadder.update(decryptor.update(data) + decryptor.finalize()) + unpadder.finalize())
