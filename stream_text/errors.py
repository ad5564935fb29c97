"""The errors that stream-text raises on purpose."""


class StreamTextError(Exception):
    """A failure whose message is fit to show to a user as it is."""


class InputError(StreamTextError):
    """An input cannot be read, in whole or in part."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(f"{source}: {cause}")
        self.source = source
        self.cause = cause

    def __reduce__(self) -> tuple[type["InputError"], tuple[str, str]]:
        return type(self), (self.source, self.cause)


class OutputError(StreamTextError):
    """An output cannot be written."""


class SettingsError(StreamTextError, ValueError):
    """A setting, or a combination of options, is wrong."""
