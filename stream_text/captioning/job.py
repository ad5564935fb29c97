"""The `captions` job: each input's cues, into its files."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from stream_text.captioning.choosing import Captions, Choice, format_of, refuse_existing
from stream_text.captioning.formats import WRITERS
from stream_text.captioning.review import review_page
from stream_text.captioning.videos import Finder, Video, find_videos
from stream_text.choices import STANDARD_OUTPUT, CaptionFormat, Role
from stream_text.errors import InputError, OutputError, SettingsError, StreamTextError
from stream_text.output.files import Claims, OutputFile, partial_path
from stream_text.output.table import TextSink
from stream_text.output.track_files import as_lines
from stream_text.pipeline.engine import Event

NAME, ROLE = "{name}", "{role}"


@dataclass(frozen=True)
class Targets:
    """Output names as the user gave them."""

    outputs: Sequence[str]
    format: CaptionFormat | None = None
    review: str | None = None
    tracks: str | None = None
    overwrite: bool = False


@dataclass
class Plan:
    video: Video
    files: list[tuple[OutputFile | None, str, Sequence[Role]]] = field(default_factory=list)
    """Each with its format and roles; None is standard output."""
    review: OutputFile | None = None
    tracks: OutputFile | None = None

    @property
    def editable_files(self) -> list[OutputFile]:
        """Those that a user may have corrected."""
        return list(filter(None, [*(file for file, _, _ in self.files), self.tracks]))


@dataclass(frozen=True)
class Outcome:
    video: Video
    captions: Captions
    written: list[Path]
    has_text: bool


class CaptionsJob:
    """Checks every output when it is made, so that a clash costs no work."""

    def __init__(self, inputs: Sequence[str], choice: Choice, targets: Targets) -> None:
        self._choice, self._targets = choice, targets
        found = find_videos(inputs)
        videos = [video for video in found if isinstance(video, Video)]
        self._is_batch = len(videos) > 1
        self._claims = Claims(video.source for video in videos)
        self.plans = [self._plan(video) if isinstance(video, Video) else video for video in found]
        self.failures = 0

    def _plan(self, video: Video) -> Plan | OutputError:
        targets, plan, roles = self._targets, Plan(video), list(self._choice.roles)
        for given in targets.outputs or ["-"]:
            if given in STANDARD_OUTPUT and not self._is_batch:
                plan.files.append((None, targets.format or "srt", roles))
                continue
            for group in [[role] for role in roles] if ROLE in given else [roles]:
                path = self._path(given.replace(ROLE, group[0]), video, targets.format or "srt")
                name = targets.format if targets.format and path.suffix[1:].lower() not in WRITERS else format_of(path)
                plan.files.append((self._claim(path), name, group))
        plan.review = self._claim(self._path(targets.review, video, "html")) if targets.review else None
        plan.tracks = self._claim(self._path(targets.tracks, video, "jsonl")) if targets.tracks else None
        for file, suffix in (plan.review, ".html"), (plan.tracks, ".jsonl"):
            if file and file.path.suffix.lower() != suffix:
                raise SettingsError(f"{file.path}: this output ends in {suffix}")
        try:
            for file in plan.editable_files:
                refuse_existing(file.path, targets.overwrite)
        except OutputError as error:
            return error
        return plan

    def _path(self, given: str, video: Video, suffix: str) -> Path:
        if os.path.isdir(given) or given.endswith(("/", os.sep)):
            given = os.path.join(given, f"{NAME}.{suffix}")
        elif self._is_batch and NAME not in given:
            raise SettingsError(f"several videos need an output for each: a folder such as subs/, or {NAME}.{suffix}")
        return Path(given.replace(NAME, str(video.name)))

    def _claim(self, path: Path) -> OutputFile:
        return self._claims.claim_free(path) if self._is_batch else self._claims.claim(path)

    def run(self, finder: Finder, watch: Callable[["Event | Outcome | StreamTextError"], None]) -> None:
        """However a video's search ends, what it found is written."""
        for plan in self.plans:
            if isinstance(plan, InputError | OutputError):
                self.failures += 1
                watch(plan)
                continue
            try:
                with closing(finder.fill(plan.video)) as events:
                    for event in events:
                        watch(event)
            except KeyboardInterrupt:
                # Under its own name, the next run would take the part for a whole.
                for file in plan.editable_files:
                    file.working_path = partial_path(file.path)
                raise
            finally:
                self.failures += not plan.video.is_whole
                if plan.video.is_whole or plan.video.frames:
                    watch(self._write(plan))

    def _write(self, plan: Plan) -> Outcome:
        video, written = plan.video, []
        captions = self._choice.captions(video.tracks)
        for file, name, roles in plan.files:
            text = WRITERS[name]([cue for cue in captions if cue.role in roles])
            if file:
                written.append(file.write(text, video.is_whole))
            else:
                TextSink(None).write(text)
        if plan.tracks:
            written.append(plan.tracks.write(as_lines(video.tracks), video.is_whole))
        if plan.review:
            written.append(plan.review.write(review_page(video.name.name, captions), video.is_whole))
        has_text, video.tracks = bool(video.tracks), []  # a long batch must not keep every video's pictures
        return Outcome(video, captions, written, has_text)
