"""How far a run has come, in footage."""

from dataclasses import dataclass

from stream_text.index.inventory import Summary


@dataclass
class Progress:
    summary: Summary
    """Of the run so far."""
    files: int
    size: int
    """Bytes of all the files that need work."""
    files_done: int = 0
    measured_size: int = 0
    measured_seconds: float = 0.0
    workers: int = 0
    path: str = ""

    @property
    def seconds(self) -> float | None:
        """Files that have not been opened yet are taken to be like those that have."""
        return self.measured_seconds * self.size / self.measured_size if self.measured_size else None
