"""The network: an encoder, self-attention layers, and one attention and one output per label."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from classifiers.lwan.settings import Settings

_DROPOUT = 0.1


class SelfAttention(nn.Module):
    """The paper's equation 2, with one head."""

    def __init__(self, width: int, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.projection = nn.Linear(width, 3 * width)
        with torch.no_grad():
            self.projection.bias.zero_()
            # Values start at nothing beside a residual, else as the input: the encoder's output survives.
            self.projection.weight[2 * width :] = 0 if residual else torch.eye(width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.projection(states)[:, None].chunk(3, dim=-1)
        attended = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])[:, 0]
        return states + attended if self.residual else attended


class Network(nn.Module):
    def __init__(self, encoder: Any, labels: int, settings: Settings) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.label_attention = settings.label_attention
        self.encoder = encoder
        self.dropout = nn.Dropout(_DROPOUT)
        self.attention = nn.ModuleList(
            SelfAttention(width, settings.residual) for _ in range(settings.attention_layers)
        )
        self.queries = nn.Linear(width, labels, bias=False)  # The softmax cancels equation 3's bias.
        self.outputs = nn.Linear(width, labels)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Logits (documents by labels), and what each token counts for (documents by tokens by labels)."""
        mask = inputs["attention_mask"].bool()
        states = self.dropout(self.encoder(**inputs).last_hidden_state)
        for layer in self.attention:
            states = layer(states, mask)
        # Equation 6 is linear, so it can come before equation 5's sum. That spares a vector for each label.
        votes = self.outputs(states).float()
        if not self.label_attention:
            return votes[:, 0], votes.softmax(dim=1)
        attention = self.queries(states).float().masked_fill(~mask[:, :, None], -torch.inf).softmax(dim=1)
        return (attention * votes).sum(dim=1), attention

    def inherit(self, earlier: "Network", rows: dict[int, int]) -> None:
        """Takes over an earlier network's head. `rows` maps this one's labels to those it had too."""
        self.attention.load_state_dict(earlier.attention.state_dict())
        ours, theirs = list(rows), list(rows.values())
        with torch.no_grad():
            self.queries.weight[ours] = earlier.queries.weight[theirs]
            self.outputs.weight[ours] = earlier.outputs.weight[theirs]
            self.outputs.bias[ours] = earlier.outputs.bias[theirs]
