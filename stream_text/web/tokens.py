"""The secret in a page's address."""

import os
import re
import secrets
from contextlib import suppress

from platformdirs import user_state_path

from stream_text.output.files import replace_atomically, writing

TOKEN = re.compile(r"[\w-]{32}", re.ASCII)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def kept_token(name: str) -> str:
    """The same on every run, from a file that only the user can read. One that others could read is replaced."""
    path = user_state_path("stream-text") / f"{name}.token"
    with suppress(OSError, UnicodeDecodeError):
        is_private = os.name == "nt" or not path.stat().st_mode & 0o077
        if is_private and TOKEN.fullmatch(token := path.read_text("utf-8-sig").strip()):
            return token
    with writing(path):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    replace_atomically(path, token := new_token(), mode=0o600)
    return token
