"""Documents as token ids, and batches of them that waste little on padding."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from classifiers.data import Document, Flags
from classifiers.model import Progress
from classifiers.neural import device
from classifiers.neural.encoders import Encoder
from classifiers.text.normalising import origins, plain
from classifiers.text.spans import field_starts
from classifiers.text.words import STOP_WORDS

ARTICLE_STEP = 16  # Batches are padded to a multiple of so many tokens.
SENTENCE_STEP = 2

_CHUNK = 256  # Documents tokenised between reports of progress.
_FILLERS = STOP_WORDS - {"no", "nor", "not", "without"} | set(",;:()[]-/%=<>'\"")
_WORD_MARKS = "\u0120\u2581"  # How some tokenizers write the space before a word.
_HEADING_SHARE = 0.4  # Of the tokens, when the abstract needs the rest.
_ENDING_SHARE = 0.35  # Of a shortened abstract.


class Tokens(NamedTuple):
    ids: NDArray[np.int32]
    segments: NDArray[np.int32]
    starts: NDArray[np.int32]  # In the document's joined fields; -1 for a token that is in none.


type Inputs = dict[str, NDArray[np.int64]]  # An encoder's arguments, each documents by tokens.
type Tokeniser = Callable[[Sequence[Document]], list[Tokens]]


def tokenise(
    encoder: Encoder, documents: Sequence[Document], limit: int, *, pair: bool = True, terse: bool = False
) -> list[Tokens]:
    """Tokenise the heading and the body, as a pair or as one text. A long body loses its middle."""
    backend = encoder.tokenizer.backend_tokenizer
    limit = min(limit, encoder.max_tokens)
    texts = [(heading(document), f"{document.abstract} {document.text}") for document in documents]
    encodings = backend.encode_batch(texts if pair else [" ".join(parts) for parts in texts])
    tokenised = []
    for document, (head, _), encoding in zip(documents, texts, encodings, strict=True):
        ids = _integers(encoding.ids)
        places = _integers([end for _, end in encoding.offsets]) - 1
        in_heading = _integers(encoding.special_tokens_mask) == 0
        if pair:
            in_body = in_heading.copy()
            in_body[: _body_start(encoding)] = False
        else:
            in_body = in_heading & (places > len(head))
        in_heading ^= in_body
        special = ~(in_heading | in_body)
        places[special | in_heading & (places >= len(document.title))] = -1
        places[in_body] += field_starts(document)["abstract"] - (0 if pair else len(head) + 1)
        if terse:
            in_body &= ~_fillers(backend)[ids] | _parts_of_words(encoding)
        kept = _within_limit(special, in_heading.nonzero()[0], in_body.nonzero()[0], limit)
        tokenised.append(Tokens(ids[kept], _integers(encoding.type_ids)[kept], places[kept]))
    return tokenised


def tokenise_plainly(encoder: Encoder, documents: Sequence[Document], limit: int) -> list[Tokens]:
    """Tokenise as one text, a lone sentence without its typography. Tokens point into the original."""
    stripped = [replace(item, text=plain(item.text)) if item.text else item for item in documents]
    tokenised = tokenise(encoder, stripped, limit, pair=False)
    for document, tokens in zip(documents, tokenised, strict=True):
        if places := origins(document.text):
            offset = field_starts(document)["text"]
            inside = tokens.starts >= offset
            tokens.starts[inside] = offset + np.take(places, tokens.starts[inside] - offset, mode="clip")
    return tokenised


def heading(document: Document) -> str:
    indexing = "; ".join(document.publication_types + document.keywords)
    return f"{document.title} {indexing}".rstrip()


def _integers(numbers: list[int]) -> NDArray[np.int32]:
    return np.frombuffer(array("I", numbers), np.int32)  # Twice as fast as NumPy's own conversions.


def _body_start(encoding: Any) -> int:
    sequences = encoding.sequence_ids
    return sequences.index(1) if 1 in sequences else len(sequences)


@lru_cache(maxsize=2)
def _fillers(backend: Any) -> Flags:
    """Mark the token ids that spell a stop word, or a mark other than a full stop."""
    vocabulary = backend.get_vocab()
    fillers = np.zeros(max(vocabulary.values()) + 1, dtype=bool)
    for token, number in vocabulary.items():
        fillers[number] = token.lstrip(_WORD_MARKS).lower() in _FILLERS
    return fillers


def _parts_of_words(encoding: Any) -> Flags:
    """Mark the tokens that share their word with a neighbour."""
    words = np.array([None, *encoding.word_ids, None], np.float32)  # None becomes NaN, which equals nothing.
    joined = words[1:] == words[:-1]
    return joined[:-1] | joined[1:]


def _within_limit(special: Flags, heading: NDArray[np.intp], body: NDArray[np.intp], limit: int) -> Flags:
    """Mark the special tokens, and those of the heading and the body that there is room for."""
    room = limit - int(np.count_nonzero(special))
    heading_room = min(len(heading), max(room - len(body), int(room * _HEADING_SHARE)))
    body_room = min(len(body), room - heading_room)
    ending = int(body_room * _ENDING_SHARE)
    kept = special.copy()
    kept[heading[:heading_room]] = kept[body[: body_room - ending]] = kept[body[len(body) - ending :]] = True
    return kept


def pad(encoder: Encoder, batch: Sequence[Tokens], step: int) -> dict[str, torch.Tensor]:
    """Pad a batch into the encoder's arguments, on the device."""
    inputs = padded_arrays(encoder, batch, step)
    return dict(zip(inputs, device.tensor(list(inputs.values()), torch.int64), strict=True))


def padded_arrays(encoder: Encoder, batch: Sequence[Tokens], step: int) -> Inputs:
    lengths = np.array([len(tokens.ids) for tokens in batch])
    # Each new shape costs a compiled kernel and its memory, so lengths are rounded up.
    present = np.arange(min(math.ceil(lengths.max() / step) * step, encoder.max_tokens)) < lengths[:, None]
    arrays = np.zeros((3, *present.shape), np.int64)
    arrays[0] = encoder.tokenizer.pad_token_id or 0
    arrays[0][present] = np.concatenate([tokens.ids for tokens in batch])
    arrays[1][present] = np.concatenate([tokens.segments for tokens in batch])
    arrays[2] = present
    ids, segments, mask = arrays
    inputs = {"input_ids": ids, "attention_mask": mask}
    if getattr(encoder.network.config, "type_vocab_size", 1) > 1:
        inputs["token_type_ids"] = segments
    return inputs


def tokenise_all(tokeniser: Tokeniser, documents: Sequence[Document], progress: Progress) -> list[Tokens]:
    tokenised: list[Tokens] = []
    for chunk in batched(documents, _CHUNK, strict=False):
        progress(len(tokenised) / len(documents), "Reading the examples")
        tokenised += tokeniser(chunk)
    return tokenised
