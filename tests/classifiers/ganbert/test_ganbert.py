from dataclasses import replace

import numpy as np
import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, RobertaTokenizer

from classifiers.data import Document
from classifiers.ganbert import teacher
from classifiers.ganbert.dataset import adversarial_loss
from classifiers.ganbert.model import Collapse, GanBertModel
from classifiers.ganbert.network import FAKE, Dense
from classifiers.ganbert.settings import PRESETS
from classifiers.model import Options, key_hashes, silent
from classifiers.neural import trainer
from classifiers.neural.encoders import resolve
from tests.classifiers.sentences import make_sentences

TINY = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}


class Cancelled(Exception):
    pass


@pytest.fixture(scope="module")
def encoders(tmp_path_factory, embedder):
    """Folders of tiny, untrained encoders, by architecture."""
    folder = tmp_path_factory.mktemp("encoders")
    pieces = ByteLevelBPETokenizer()
    texts = [f" {document.text}" for document in make_sentences(200).documents]
    pieces.train_from_iterator(texts, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    pieces.save_model(str(folder))
    word_pieces = AutoTokenizer.from_pretrained(resolve("minilm"), local_files_only=True)
    for name in ("bert", "distilbert", "roberta"):
        tokenizer = RobertaTokenizer.from_pretrained(folder) if name == "roberta" else word_pieces
        torch.manual_seed(0)
        AutoModel.from_config(AutoConfig.for_model(name, vocab_size=len(tokenizer), **TINY)).save_pretrained(
            folder / name
        )
        tokenizer.save_pretrained(folder / name)
    return folder


def fit(encoder, data, preset="no-teacher", progress=silent, changes=(), **options):
    quickly = {"epochs": 10, "batch_size": 16, "rate": 5e-3, "head_rate": 5e-3, "embedding_rate": 5e-3}
    settings = replace(PRESETS[preset], **quickly | dict(changes))
    return GanBertModel.fit_with(settings, data, Options(encoder and str(encoder), **options), progress)


@pytest.mark.parametrize("architecture", ["bert", "distilbert", "roberta"])
def test_runs_on_the_papers_encoders(encoders, architecture, tmp_path):
    fit(encoders / architecture, make_sentences(60, 12)).save(tmp_path)
    model, test = GanBertModel.load(tmp_path), make_sentences(30, seed=1)
    assert (model.choose(model.scores(test.documents)) == test.targets).mean() > 0.9
    bare, dressed = (
        model.predict([Document("a", text=text)])[0]
        for text in ("Oreli cures cancer", " - Oreli cures  cancer.")
    )
    assert bare.scores == dressed.scores
    assert not any("generator" in name for name in model.network.state_dict())


def test_the_papers_preset_passes_at_its_fixed_alpha(encoders):
    model = fit(encoders / "bert", make_sentences(60, 12), "paper", changes={"mean_pooled": True})
    assert dict(zip(model.labels, model.thresholds, strict=True))["Compliant"] == pytest.approx(0.7)
    assert len(model.network.discriminator) == 5 and model.network.discriminator[-1].out_features == 3


def test_a_run_that_learnt_nothing_is_refused(encoders):
    data = make_sentences(30)
    data = replace(data, documents=[replace(document, text="The same words") for document in data.documents])
    with pytest.raises(Collapse, match=r"collapsed.*not kept"):
        fit(encoders / "bert", data, changes={"epochs": 1})


def test_each_player_learns_only_from_its_own_loss():
    torch.manual_seed(0)
    discriminator, real, fakes = Dense(4, 4, 3).eval(), torch.randn(5, 4), torch.randn(5, 4)
    players = [real.requires_grad_(), discriminator[0].weight], [fakes.requires_grad_()]
    (features, logits), (fake_features, fake_logits) = discriminator(real), discriminator(fakes)
    real_as_fake, fake_as_fake = logits.softmax(dim=1)[:, FAKE], fake_logits.softmax(dim=1)[:, FAKE]
    published = (
        -(1 - real_as_fake).log().mean() - fake_as_fake.log().mean(),
        -(1 - fake_as_fake).log().mean() + (features.mean(dim=0) - fake_features.mean(dim=0)).square().mean(),
    )
    ours = adversarial_loss(discriminator, features, logits, fakes)
    for weights, loss in zip(players, published, strict=True):
        torch.testing.assert_close(
            *(torch.autograd.grad(each, weights, retain_graph=True) for each in (ours, loss))
        )


def test_a_cancelled_run_resumes_and_ends_as_an_unbroken_one(encoders, tmp_path, monkeypatch):
    def cancel(fraction, phrase):
        if phrase == "Epoch 2 of 10":
            raise Cancelled

    data = make_sentences(40, 12)
    unbroken = fit(encoders / "bert", data)
    with monkeypatch.context() as patch, pytest.raises(Cancelled):
        patch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
        fit(encoders / "bert", data, progress=cancel, checkpoints=tmp_path)
    resumed = fit(encoders / "bert", data, checkpoints=tmp_path)
    assert resumed.details["resumed_at_step"] > 0 and not list(tmp_path.iterdir())
    assert (resumed.scores(data.documents) == unbroken.scores(data.documents)).all()


@pytest.mark.slow
def test_groups_are_held_out_whole_and_the_teacher_never_sees_them(encoders, monkeypatch):
    seen, real_fit = [], teacher.QuickModel.fit
    monkeypatch.setattr(
        teacher.QuickModel, "fit", lambda data, *rest: seen.append(data) or real_fit(data, *rest)
    )
    data = make_sentences(60, 12)
    model = fit(encoders / "bert", data, "default")
    held = np.isin(key_hashes(data.documents), model.held_out.keys)
    assert held.any() and (held[::2] == held[1::2]).all()
    assert np.isin(key_hashes(data.documents), key_hashes(seen[0].documents)).tolist() == (~held).tolist()


def test_a_warm_start_keeps_what_it_knew(encoders, tmp_path):
    data = make_sentences(60)
    fit(encoders / "bert", data, changes={"layers": 5}).save(tmp_path)
    barely = {"epochs": 1, "rate": 1e-9, "head_rate": 1e-9, "embedding_rate": 0}
    model = fit(None, data, changes=barely, start_from=tmp_path)
    assert model.settings.layers == 5
    assert (model.choose(model.scores(data.documents)) == data.targets).mean() > 0.9
