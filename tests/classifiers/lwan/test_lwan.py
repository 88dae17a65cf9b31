import json
from dataclasses import replace

import numpy as np
import pytest

from classifiers.data import Document, Examples, Label
from classifiers.lwan import model as lwan
from classifiers.lwan.model import LwanModel
from classifiers.lwan.settings import PRESETS
from classifiers.metrics import evaluate
from classifiers.model import MIN_EXAMPLES, ModelError, Options, silent
from classifiers.neural import trainer


class Cancelled(Exception):
    pass


@pytest.fixture
def fit(tiny_encoder):
    def fit(examples, progress=silent, epochs=1, preset="default", encoder=tiny_encoder, **options):
        settings = replace(PRESETS[preset], epochs=epochs)
        return LwanModel.fit_with(settings, examples, Options(encoder, **options), progress)

    return fit


def cancel_in_second_epoch(fraction, phrase):
    if phrase == "Epoch 2 of 2":
        raise Cancelled


@pytest.mark.slow
def test_learns_several_labels_per_document(minilm_blend, examples):
    model, test = minilm_blend.deep, examples(48, seed=1)
    assert (
        evaluate(model.labels, test.targets, model.choose(model.scores(test.documents)))["micro"]["f1"] > 0.95
    )
    assert json.loads(json.dumps(model.details))["losses"][-1] < model.details["losses"][0] / 2


@pytest.mark.slow
def test_scores_do_not_depend_on_the_batch(minilm_blend):
    documents = [
        Document("a", "Fever"),
        Document("b", text="Chest pain and a cough."),
        Document("c", "Itch", "The clinic was small. " * 40, publication_types=("Review",)),
        Document("d"),
    ]
    alone = np.vstack([minilm_blend.deep.scores([document]) for document in documents])
    assert minilm_blend.deep.scores(documents) == pytest.approx(alone, abs=0.01)
    assert minilm_blend.deep.scores([]).shape == (0, 3)


def test_too_few_examples(fit, examples):
    few = examples(MIN_EXAMPLES)
    few.targets[0] = np.nan
    with pytest.raises(ModelError, match=f"there are {MIN_EXAMPLES - 1}"):
        fit(few)


def test_an_unknown_preset_lists_the_known_ones(examples):
    with pytest.raises(ModelError, match="default, fast, best, paper"):
        LwanModel.fit(examples(MIN_EXAMPLES), Options(preset="finest"))


@pytest.mark.parametrize("preset", ["paper", "plain-head"])
def test_presets_train_save_and_load(fit, examples, tmp_path, preset):
    data, fractions = examples(MIN_EXAMPLES), []
    model = fit(data, lambda fraction, _: fractions.append(fraction), preset=preset)
    model.save(tmp_path)
    assert LwanModel.load(tmp_path).predict(data.documents[:3]) == model.predict(data.documents[:3])
    assert fractions == sorted(fractions) and fractions[0] == 0 and 0.95 < fractions[-1] <= 1


def test_a_resumed_run_ends_as_an_unbroken_one_unless_the_data_changed(fit, examples, tmp_path, monkeypatch):
    data = examples(24)
    unbroken = fit(data, epochs=2)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(Cancelled):
        fit(data, cancel_in_second_epoch, epochs=2, checkpoints=tmp_path / "same")
    (tmp_path / "changed").mkdir()
    (tmp_path / "changed/checkpoint.safetensors").hardlink_to(tmp_path / "same/checkpoint.safetensors")
    monkeypatch.undo()

    resumed = fit(data, epochs=2, checkpoints=tmp_path / "same")
    assert resumed.details["resumed_at_step"] == 2
    assert (resumed.scores(data.documents) == unbroken.scores(data.documents)).all()
    assert not list((tmp_path / "same").iterdir())
    data.targets[0] = 1
    assert fit(data, epochs=2, checkpoints=tmp_path / "changed").details["resumed_at_step"] is None


def test_training_stops_early_and_keeps_its_best_epoch(fit, examples, monkeypatch):
    losses = iter([0.3, 0.5, 0.6, 0.1])
    seen = []

    def scripted(documents, real_loss):
        return trainer.Validation(
            documents, lambda progress: seen.append(real_loss(progress)) or next(losses)
        )

    monkeypatch.setattr(lwan, "_FEWEST_TO_VALIDATE", 1)
    monkeypatch.setattr(lwan, "Validation", scripted)
    model = fit(examples(30), epochs=4)
    assert (model.details["held_out_losses"], model.details["kept_epoch"]) == ([0.3, 0.5, 0.6], 1)
    held = model.held_out
    assert -np.log(np.abs(1 - held.targets - held.scores)).mean() == pytest.approx(seen[0], abs=1e-4)


@pytest.mark.slow
def test_a_warm_start_keeps_what_it_knew_among_hundreds_of_new_labels(fit, minilm_blend, examples, tmp_path):
    minilm_blend.save(tmp_path)
    old, test = examples(60), examples(24, seed=1)
    labels = [*(Label(f"New {number}") for number in range(300)), *old.labels[::-1]]
    targets = np.full((60, len(labels)), np.nan, np.float32)
    targets[:, 0] = 0  # Nothing about the old labels is taught again.
    model = fit(Examples(labels, old.documents, targets), encoder="minilm", start_from=tmp_path)
    assert ((model.scores(test.documents)[:, :-4:-1] > 0.5) == test.targets).mean() > 0.9
    assert model.held_out.keys.tolist() == minilm_blend.deep.held_out.keys.tolist() != []


def test_a_warm_start_refuses_another_encoder(blend_folder, examples):
    with pytest.raises(ModelError, match="Keep that encoder"):
        LwanModel.fit(examples(20), Options("specter", start_from=blend_folder / "lwan"))
