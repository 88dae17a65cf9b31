"""A one-layer encoder with random weights, for tests of what surrounds the models."""

import string

from tests.articles import FILLER, WORDS


def save_tiny_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *characters, *(f"##{c}" for c in characters)]
    pieces += " ".join([FILLER, *WORDS.values()]).split()
    BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(**sizes)).save_pretrained(folder)
    return str(folder)
