"""Reading the starter examples. Each file is one product's labelling and copy, or copy for supplements."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import Any

from classifiers.promotion.findings import Sentence
from classifiers.promotion.reference.labelling import SECTION_KINDS, Labelling, Section

FINE = "fine"  # Acceptable whatever the product.
SUPPORTED = "supported"  # Acceptable because the labelling bears it out.

_GENERAL = Path(__file__).with_name("any_drug.toml")


@dataclass(frozen=True)
class Example:
    sentence: Sentence
    label: str  # FINE, SUPPORTED, or the key of the rule that it breaks.
    source: str
    labelling: Labelling | None

    @property
    def is_problem(self) -> bool:
        return self.label not in (FINE, SUPPORTED)


def starter_examples() -> list[Example]:
    examples = []
    for path in sorted(set(_GENERAL.parent.glob("*.toml")) - {_GENERAL}):
        data = _read(path)
        sections = [
            Section(kind, SECTION_KINDS[kind], text) for kind, text in data.get("labelling", {}).items()
        ]
        labelling = Labelling(data["name"], tuple(sections)) if sections else None
        examples += [Example(sentence, label, path.stem, labelling) for sentence, label in _copy(data)]
    return examples + _general(examples)


def _general(examples: list[Example]) -> list[Example]:
    """Deal the copy that could be about any drug among the products."""
    products = list({each.source: each.labelling for each in examples if each.labelling}.items())
    return [
        Example(
            replace(sentence, text=sentence.text.replace("NAME", labelling.name.split()[0])),
            label,
            source,
            labelling,
        )
        for (sentence, label), (source, labelling) in zip(_copy(_read(_GENERAL)), cycle(products))
    ]


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _copy(data: dict[str, Any]) -> Iterator[tuple[Sentence, str]]:
    for label, lines in data["copy"].items():
        for line in lines.splitlines():
            context, _, text = line.rpartition(" >> ")
            yield Sentence(text, context), label
