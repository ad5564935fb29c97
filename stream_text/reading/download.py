"""Models for other scripts, from RapidOCR's own list and by its own download."""

import logging
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path

from stream_text.choices import Script
from stream_text.errors import InputError, OutputError

# RapidOCR's names, where they differ.
LANGUAGES = {"greek": "el", "thai": "th", "tamil": "ta", "telugu": "te", "kannada": "ka"}


def model_for(script: Script) -> Path:
    """Fetched once, checked against RapidOCR's SHA-256, and kept in the user's cache folder."""
    from rapidocr import EngineType, ModelType, OCRVersion
    from rapidocr.inference_engine.base import FileInfo, InferSession
    from rapidocr.utils.download_file import DownloadFile, DownloadFileException, DownloadFileInput
    from rapidocr.utils.typings import TaskType
    from requests import RequestException

    version = OCRVersion.PPOCRV4 if script == "kannada" else OCRVersion.PPOCRV5
    language = LANGUAGES.get(script, script)
    listed = InferSession.get_model_url(
        FileInfo(EngineType.ONNXRUNTIME, version, TaskType.REC, language, ModelType.MOBILE)
    )
    url, digest = listed["model_dir"], listed["SHA256"]
    path = user_cache_path("stream-text") / PurePosixPath(url).name
    silent = logging.Logger("download", logging.CRITICAL)
    try:
        DownloadFile.run(DownloadFileInput(url, path, silent, digest))
    except (DownloadFileException, RequestException):
        raise InputError(url, "cannot be fetched; get it another way, and name it with --reader-model") from None
    except OSError as error:
        raise OutputError(f"{path}: {str(error.strerror).lower()}") from None
    if not DownloadFile.check_file_sha256(path, digest):  # RapidOCR checks only files that were there before
        path.unlink()
        raise InputError(url, "arrived damaged; try again")
    return path
