"""The errors that stream-text raises on purpose."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class StreamTextError(Exception):
    """A failure whose message is fit to show to a user as it is."""


class InputError(StreamTextError):
    """An input cannot be read, in whole or in part."""

    def __init__(self, source: str, cause: str, lost: Sequence[tuple[float, float]] = ()) -> None:
        super().__init__(f"{source}: {cause}")
        self.source = source
        self.cause = cause
        self.lost = tuple(lost)
        """The stretches that could not be decoded, in seconds, if the rest could."""

    def __reduce__(self) -> tuple[type["InputError"], tuple[object, ...]]:
        return type(self), (self.source, self.cause, self.lost)


class ReadError(InputError):
    """The disk or the network failed, which says nothing of the input itself. Another try may work."""


class NoVideoError(InputError):
    """An input is sound and whole, but has no pictures."""


class OutputError(StreamTextError):
    """An output cannot be written."""


class SettingsError(StreamTextError, ValueError):
    """A setting, or a combination of options, is wrong."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        command = f'{python} -m pip install "stream-text[{extra}]"'
        raise StreamTextError(f"{error.name} is not installed; add the {extra} extra with: {command}") from None
