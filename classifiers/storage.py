"""Model folders: JSON and safetensors, written whole or not at all."""

import json
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from classifiers.labels.groups import Group
from classifiers.model import HeldOut, Model, ModelError
from classifiers.tasks.registry import COMPLIANCE, TASKS, TOPICS

FORMAT = 2  # Word weights are sparse since 2.
MANIFEST = "model.json"
HELD_OUT = "held_out.safetensors"
WEIGHTS = "weights.safetensors"


@contextmanager
def writing(model: Model, folder: Path) -> Iterator[Path]:
    """Yields a folder for the kind's own files, adds what all kinds share, and moves it into place."""
    folder = Path(folder).absolute()
    check_destination(folder)
    staging = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
    replaced = staging.with_name(f"{staging.name}.old")
    try:
        staging.mkdir(parents=True)
        yield staging
        write_arrays(staging / HELD_OUT, vars(model.held_out))
        _write_manifest(model, staging)
        _flush(staging)
        if folder.exists():
            folder.rename(replaced)
        staging.rename(folder)
        shutil.rmtree(replaced, ignore_errors=True)
    except OSError as error:
        raise ModelError(f"The model could not be saved in {folder}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def check_destination(folder: Path) -> None:
    """Refuses a folder in which no model can be saved, which is worth asking before a long training."""
    if folder.exists() and not _replaceable(folder):
        raise ModelError(f"{folder} holds something that is not a model. Choose a new or empty folder.")
    parent = next(parent for parent in folder.absolute().parents if parent.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise ModelError(f"The model could not be saved in {folder}: {parent} is not a writable folder.")


def write_arrays(path: Path, arrays: dict[str, NDArray[Any]]) -> None:
    path.write_bytes(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise damaged(path.parent, path.name) from error


def read_manifest(folder: Path, kind: str | None = None) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        newer = manifest["format"] > FORMAT
    except (FileNotFoundError, NotADirectoryError) as error:
        raise ModelError(f"There is no model in {folder}. Give the folder that training wrote.") from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, MANIFEST) from error
    if newer:
        raise ModelError(f"The model in {folder} has a newer format. Upgrade Litcurate, or train it again.")
    if not {"kind", "labels", "thresholds", "at_least_one", "encoder", "embedder", "details", "files"} <= set(
        manifest
    ):
        raise damaged(folder, MANIFEST)
    if kind not in (None, manifest["kind"]):
        raise ModelError(f"{folder} holds a {manifest['kind']} model, but a {kind} model is needed here.")
    # Format 0.1 named no task, and had these two.
    manifest.setdefault("task", (COMPLIANCE if COMPLIANCE.has_labels(manifest["labels"]) else TOPICS).name)
    if manifest["task"] not in TASKS:
        raise ModelError(f"The model in {folder} is for another task. Upgrade Litcurate, or train it again.")
    return manifest


def read_held_out(folder: Path) -> HeldOut:
    return HeldOut(**read_arrays(folder / HELD_OUT))


def read_shared_fields(folder: Path, kind: str) -> dict[str, Any]:
    """Checks every file, and returns the arguments that each kind's constructor takes."""
    manifest = read_manifest(folder, kind)
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file() or checksum_of(folder / name) != checksum:
            raise damaged(folder, name)
    fields = {name: manifest[name] for name in ("labels", "at_least_one", "encoder", "embedder", "details")}
    thresholds = np.array(manifest["thresholds"], np.float32)
    return {
        **fields,
        "task": TASKS[manifest["task"]],
        "thresholds": thresholds,
        "held_out": read_held_out(folder),
        "groups": [Group(*group) for group in manifest.get("groups", ())],  # Format 0.1 has none.
    }


def damaged(folder: Path, name: str) -> ModelError:
    return ModelError(
        f"The model in {folder} is damaged: {name} is missing or has changed. Restore it, or train again."
    )


def _replaceable(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    return not any(folder.iterdir()) or ((folder / MANIFEST).exists() and (folder / HELD_OUT).exists())


def _write_manifest(model: Model, folder: Path) -> None:
    manifest = {
        "format": FORMAT,
        "kind": model.kind,
        "task": model.task.name,
        "labels": model.labels,
        "thresholds": model.thresholds.tolist(),
        "at_least_one": model.at_least_one,
        "groups": model.groups,
        "encoder": model.encoder,
        "embedder": model.embedder,
        "details": model.details,
        "files": {path.relative_to(folder).as_posix(): checksum_of(path) for path in _files(folder)},
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def checksum_of(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _flush(folder: Path) -> None:
    # Without this, a power cut can leave a renamed folder of empty files.
    for path in _files(folder):
        with path.open("r+b") as file:
            os.fsync(file.fileno())
