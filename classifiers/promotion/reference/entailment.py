"""Whether a passage bears a sentence out or contradicts it, by a cross-encoder."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from classifiers.data import Document, Floats
from classifiers.model import ModelError, Progress, silent
from classifiers.neural.encoders import Encoder, cached_first, load_tokenizer
from classifiers.neural.errors import first_line
from classifiers.neural.inference import Runner
from classifiers.neural.tokens import SENTENCE_STEP, Tokens

_ANSWERS = ("entailment", "contradiction", "neutral")
_MAX_TOKENS = 128


class _Network(nn.Module):
    def __init__(self, classifier: nn.Module) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Return the logits, and the tokens' states in a late layer."""
        output = self.classifier(**inputs, output_hidden_states=True)
        return output.logits, output.hidden_states[len(output.hidden_states) * 3 // 4]


class Entailment:
    def __init__(self, name: str) -> None:
        try:
            network, tokenizer = cached_first(_load, name)
        except Exception as error:  # transformers has no common base for the ways in which loading fails.
            raise ModelError(f"{name} could not be loaded: {first_line(error)}.") from error
        columns = {label.lower(): column for column, label in network.config.id2label.items()}
        if set(columns) != set(_ANSWERS):
            raise ModelError(f"{name} is not an entailment model.")
        self._columns = [columns[answer] for answer in _ANSWERS]
        self._width = len(_ANSWERS) + network.config.hidden_size
        encoder = Encoder(name, network, tokenizer)
        # The findings' weights were fitted to its exact states.
        self._runner = Runner(
            _Network(network), encoder, partial(_tokenise, tokenizer), SENTENCE_STEP, integers=False
        )
        network.to("meta")  # Frees the weights, of which the runner has its own copy.

    def judge(self, pairs: Sequence[tuple[str, str]], progress: Progress = silent) -> Floats:
        """Return a row for each passage and sentence.

        It has the probabilities that the passage entails the sentence, contradicts it, or does neither. Then
        come the sentence's mean states in a late layer, which also show its tone.
        """
        judged = np.zeros((len(pairs), self._width), np.float32)
        documents = [Document("", title=passage, abstract=sentence) for passage, sentence in pairs]
        outputs = self._runner.run(documents, progress, "Comparing with the labelling")
        for position, (logits, tokens, states) in outputs:
            in_sentence = states[tokens.segments == 1]
            tone = in_sentence.sum(axis=0) / max(len(in_sentence), 1)
            judged[position] = np.concatenate([softmax(logits)[self._columns], tone])
        return judged


def _tokenise(tokenizer: Any, documents: Sequence[Document]) -> list[Tokens]:
    """Tokenise each title and abstract as a pair, the longer of which loses its end."""
    encoded = tokenizer(
        [document.title for document in documents],
        [document.abstract for document in documents],
        truncation=True,
        max_length=_MAX_TOKENS,
        return_token_type_ids=True,
    )
    return [
        Tokens(np.array(ids, np.int32), np.array(segments, np.int32), np.full(len(ids), -1, np.int32))
        for ids, segments in zip(encoded["input_ids"], encoded["token_type_ids"], strict=True)
    ]


def _load(source: str, *, local_files_only: bool) -> tuple[Any, Any]:
    network = AutoModelForSequenceClassification.from_pretrained(
        source,
        dtype=torch.float32,
        weights_only=True,
        local_files_only=local_files_only,
        trust_remote_code=False,
    )
    return network, load_tokenizer(source, local_files_only=local_files_only)
