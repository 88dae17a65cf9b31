"""Networks compiled by OpenVINO, beside the same in torch, which runs them on a GPU or on ARM."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from classifiers.data import Document
from classifiers.lwan.network import Network
from classifiers.lwan.settings import Settings
from classifiers.model import silent
from classifiers.neural import device, inference
from classifiers.neural.embedding import Embedder, MeanPooled
from classifiers.neural.encoders import load_encoder
from classifiers.neural.inference import Runner
from classifiers.neural.tokens import tokenise

graphs = pytest.importorskip("classifiers.neural.compiled.graphs", reason="needs an x86 processor")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(device.device().type != "cpu", reason="is about the CPU")]

DOCUMENTS = [
    Document(
        "a", "Vitamin D and hip fractures", "We followed 312 women for six years. Falls did not differ. " * 9
    ),
    Document("b", text="Relief in just 15 minutes, with no side effects!"),
    Document("c", text="Ibuprofen may upset the stomach."),
    Document("d", text="Paracetamol may harm the liver."),
    Document("e", text="Η ασπιρίνη 阿司匹林 $$$ 0.000001"),
    Document("f"),
]


def rows(runner):
    return np.array([row for _, row in sorted(runner.rows(DOCUMENTS, silent, ""))])


@pytest.fixture
def small(tiny_encoder, monkeypatch):
    """Build runners on the tiny encoder, which would otherwise be too small to compile."""
    monkeypatch.setattr(inference, "_FEWEST_TO_COMPILE", 0)
    encoder = load_encoder(str(tiny_encoder))
    tokeniser = partial(tokenise, encoder, limit=64)
    return encoder, partial(Runner, encoder=encoder, tokeniser=tokeniser, integers=False)


def test_integer_embeddings_match_torchs_and_never_depend_on_the_batch(embedder, monkeypatch):
    assert "int8" in embedder.runtime
    vectors = embedder.documents(DOCUMENTS * 3)[: len(DOCUMENTS)]
    alone = np.concatenate([embedder.documents([document]) for document in DOCUMENTS])
    assert (alone * vectors).sum(axis=1).min() > 0.999
    monkeypatch.setenv("LITCURATE_OPENVINO", "off")
    in_torch = Embedder("minilm")
    assert in_torch.runtime == "torch"
    *with_words, empty = (in_torch.documents(DOCUMENTS) * vectors).sum(axis=1)
    assert min(with_words) > 0.99 and empty > 0.9


def test_a_cached_graph_has_no_weights_and_is_remade_when_damaged(small, tmp_path, monkeypatch):
    encoder, build = small
    monkeypatch.setattr(graphs, "user_cache_path", lambda _: tmp_path)
    network = Network(encoder.network, 3, Settings())
    first = build(network)
    before = rows(first)
    (cached,) = tmp_path.glob("graphs/*.xml")
    written = cached.stat().st_mtime_ns
    assert network.outputs.weight.detach().numpy().tobytes() not in cached.with_suffix(".bin").read_bytes()

    network.outputs.bias.detach().add_(1)
    retrained = build(network)
    assert retrained.runtime.startswith("OpenVINO") and cached.stat().st_mtime_ns == written
    assert rows(retrained) == pytest.approx(before + 1, abs=0.03)
    assert rows(first) == pytest.approx(before, abs=1e-4)
    assert network.training

    cached.write_text("<net")
    assert rows(build(network)) == pytest.approx(before + 1, abs=0.03)
    assert cached.stat().st_size > 1000

    monkeypatch.setenv("LITCURATE_OPENVINO", "off")
    in_torch = dict(build(network).run(DOCUMENTS, silent, ""))
    for position, output in retrained.run(DOCUMENTS, silent, ""):
        assert output.row == pytest.approx(in_torch[position].row, abs=0.03)
        assert output.by_token == pytest.approx(in_torch[position].by_token, abs=0.03)


class Untraceable(MeanPooled):
    def forward(self, inputs):
        if inputs["input_ids"].sum() < 0:
            raise ValueError
        return super().forward(inputs)


def test_a_network_that_cannot_be_converted_runs_in_torch(small, caplog):
    encoder, build = small
    runner = build(Untraceable(encoder.network))
    assert runner.runtime == "torch" and "runs more slowly" in caplog.text
    assert np.isfinite(rows(runner)).all()


def test_models_run_in_torch_where_openvino_is_broken(small, monkeypatch, caplog):
    encoder, build = small
    monkeypatch.setitem(sys.modules, "classifiers.neural.compiled.network", None)
    monkeypatch.setattr(inference, "_openvino_loads", inference._openvino_loads.__wrapped__)
    runner = build(MeanPooled(encoder.network))
    assert runner.runtime == "torch" and "cannot be loaded" in caplog.text
    assert np.isfinite(rows(runner)).all()


def test_importing_openvino_reports_nothing(tmp_path):
    # A stand-in for its telemetry package, so that even a failure of this test sends nothing.
    (tmp_path / "openvino_telemetry.py").write_text("raise SystemExit('Telemetry was imported.')")
    code = "import classifiers.neural.compiled, openvino; openvino.convert_model"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    run = partial(subprocess.run, env=environment, capture_output=True, text=True, check=False)
    assert "Telemetry" in run([sys.executable, "-c", "import openvino"]).stderr
    guarded = run([sys.executable, "-c", code])
    assert (guarded.returncode, guarded.stdout, guarded.stderr) == (0, "", "")
