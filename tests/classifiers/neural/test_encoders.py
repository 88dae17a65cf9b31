import socket
import threading

import numpy as np
import pytest
import torch

from classifiers.data import Document
from classifiers.model import ModelError
from classifiers.neural import device
from classifiers.neural.encoders import load_encoder
from classifiers.neural.tokens import tokenise


@pytest.fixture(scope="module")
def encoder():
    return load_encoder("minilm")


def test_a_cached_encoder_loads_quietly_without_the_network(encoder, monkeypatch, capfd):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    assert load_encoder("minilm").name == "sentence-transformers/all-MiniLM-L6-v2"
    assert not attempts
    assert capfd.readouterr() == ("", "")


def test_a_folder_is_an_encoder_only_when_complete(encoder, tmp_path):
    with pytest.raises(ModelError, match="could not be loaded"):
        load_encoder(str(tmp_path / "absent"))
    encoder.network.config.save_pretrained(tmp_path)
    torch.save(encoder.network.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="tokenizer"):
        load_encoder(str(tmp_path))
    encoder.tokenizer.save_pretrained(tmp_path)
    assert load_encoder(str(tmp_path)).max_tokens == 512
    torch.save({"unrelated": torch.zeros(1)}, tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="weights are missing"):
        load_encoder(str(tmp_path))


@pytest.mark.parametrize("pair", [True, False])
def test_a_long_abstract_keeps_its_opening_and_conclusion(encoder, pair):
    abstract = "Opening remarks. " + "Methods were varied. " * 300 + "Aspirin works."
    document = Document("a", "Title", abstract, keywords=("pain",) * 200, publication_types=("Review",))
    (tokens,) = tokenise(encoder, [document], 64, pair=pair)
    text = encoder.tokenizer.decode(tokens.ids)
    assert len(tokens.ids) == 64
    assert text.startswith("[CLS] title review ; pain") and "opening remarks" in text
    assert text.endswith("aspirin works. [SEP]")


def test_terse_reading_drops_fillers_but_not_negations_or_parts_of_words(encoder):
    document = Document("a", "Of mice", "The dose (of atorvastatin) was not safe.")
    (tokens,) = tokenise(encoder, [document], 64, terse=True)
    assert encoder.tokenizer.decode(tokens.ids) == "[CLS] of mice [SEP] dose atorvastatin not safe. [SEP]"


def test_embeddings_follow_meaning_and_not_the_batch(embedder):
    texts = ["Myocardial infarction", "Heart attack", "Crop rotation in wheat farming. " * 30, ""]
    documents = [Document(text, text=text) for text in texts]
    vectors = embedder.documents(documents)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert embedder.documents(documents[:1])[0] @ vectors[0] > 0.999
    assert embedder.documents([]).shape == (0, 384)


def test_a_batch_is_split_when_memory_runs_out():
    def work(items, room=2):
        if len(items) > room:
            raise torch.OutOfMemoryError
        return list(items)

    assert device.in_parts(work, [1, 2, 3, 4, 5]) == [[1, 2], [3], [4, 5]]
    with pytest.raises(ModelError, match="smaller encoder"):
        device.in_parts(lambda items: work(items, room=0), [1, 2])


def test_the_drivers_ways_of_saying_that_memory_ran_out_get_the_same_advice():
    for words in ("CUDA error: out of memory", "CUDA error: CUBLAS_STATUS_ALLOC_FAILED"):
        with pytest.raises(ModelError, match="smaller encoder"), device.enough_memory():
            raise RuntimeError(words)
    with pytest.raises(RuntimeError, match="shapes"), device.enough_memory():
        raise RuntimeError("the shapes differ")


def test_streams_keep_the_order_beat_while_waiting_and_give_the_threads_back():
    threads, beats, released = torch.get_num_threads(), [], threading.Event()

    def heartbeat():
        beats.append(1)
        if len(beats) == 2:
            released.set()

    with device.Streams() as streams:
        assert list(streams.map(lambda item: released.wait(30) and item, [1, 2, 3], heartbeat)) == [1, 2, 3]
    assert torch.get_num_threads() == threads
