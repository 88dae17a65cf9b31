import json
import shutil

import pytest

from classifiers import storage
from classifiers.kinds import load_model, model_class
from classifiers.model import ModelError


@pytest.fixture
def folder(blend_folder, tmp_path):
    return shutil.copytree(blend_folder / "quick", tmp_path / "model")


def test_folders_hold_only_json_and_safetensors(blend_folder):
    assert {path.suffix for path in blend_folder.rglob("*") if path.is_file()} == {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["model.json", "words.safetensors", "weights.safetensors"])
def test_a_changed_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-4] + b"oops")
    with pytest.raises(ModelError, match=f"damaged: {name}"):
        load_model(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "model.json").write_text(json.dumps({"format": storage.FORMAT + 1}))
    with pytest.raises(ModelError, match="Upgrade"):
        load_model(folder)


def test_unknown_and_wrong_kinds_are_refused(folder):
    with pytest.raises(ModelError, match="quick, lwan, blend"):
        model_class("forest")
    with pytest.raises(ModelError, match="holds a quick model"):
        model_class("lwan").load(folder)


def test_saving_never_replaces_other_files(blend, tmp_path):
    (tmp_path / "thesis.txt").write_text("Chapter one")
    with pytest.raises(ModelError, match="not a model"):
        blend.quick.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_failed_save_leaves_the_earlier_model(blend, folder, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage.os, "fsync", full_disk)
    with pytest.raises(ModelError, match="No space left"):
        blend.quick.save(folder)
    assert list(folder.parent.iterdir()) == [folder]
    assert load_model(folder).labels == blend.labels
