"""Vocabularies that have been read, kept so that a second look needs no second upload.

Each has a folder among the jobs' that belongs to no job, which the sweep removes after a day.
"""

from pathlib import Path
from uuid import UUID

import msgspec
from django.conf import settings

from curation.exchange.formats.record import UnreadableFile
from curation.exchange.formats.vocabularies.reading import read_vocabulary
from curation.exchange.formats.vocabularies.terms import Progress, Vocabulary
from curation.web.errors import Refused


def read(path: Path, encoding: str = "", progress: Progress = lambda count: None) -> Vocabulary:
    try:
        return read_vocabulary(path, encoding=encoding, progress=progress)
    except UnreadableFile as error:
        raise Refused(str(error), field="file") from error


def keep(upload: UUID | str, vocabulary: Vocabulary) -> None:
    path = _path(upload)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".part")
    partial.write_bytes(msgspec.json.encode(vocabulary))
    partial.replace(path)


def is_kept(upload: UUID | str) -> bool:
    return _path(upload).exists()


def kept(upload: UUID | str) -> Vocabulary:
    try:
        return msgspec.json.decode(_path(upload).read_bytes(), type=Vocabulary)
    except FileNotFoundError:
        raise Refused("That file is no longer here. Upload it again.", field="file") from None


def _path(upload: UUID | str) -> Path:
    return settings.HOME / "jobs" / str(upload) / "vocabulary.json"
