"""Finding labels by what someone types: a part of a name, a synonym or an identifier."""

import re
import unicodedata
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from curation.library.labels.schemes import comparable, comparable_identifier
from curation.library.labels.snapshot import LabelSnapshot
from curation.library.models import Label

MAX_QUERY = 200
ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[^\W_]+|[+#]")

# Each label's texts, a line for each: its name, its identifier, and then its other names.
_texts: WeakKeyDictionary[LabelSnapshot, dict[int, str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Match:
    label: Label
    synonym: str = ""  # Or a former name, if it matched better than the name.


def search_snapshot(snapshot: LabelSnapshot, query: str, *, retired: bool = False) -> list[Match]:
    """Return the labels that have all the query's words in one name, synonym or identifier, best first.

    Letter case, accents, punctuation and the order of words do not matter. `retired` adds retired labels.
    """
    if snapshot not in _texts:
        _texts[snapshot] = {
            pk: "\n".join(map(_plain, [label.name, label.identifier, *_other_names(label)]))
            for pk, label in snapshot.labels.items()
        }
    phrase = _plain(query)
    words = phrase.split()
    named = snapshot.by_name.get(comparable(query)) or snapshot.by_identifier.get(
        comparable_identifier(query)
    )
    ranked = []
    for pk, texts in _texts[snapshot].items():
        if pk != named and not (words and all(word in texts for word in words)):
            continue
        label = snapshot.labels[pk]
        ranks = [
            (_rank(text, phrase, words, is_name=line == 0), line)
            for line, text in enumerate(texts.split("\n"))
            if all(word in text for word in words)
        ]
        if (ranks or pk == named) and (retired or not label.retired):
            rank, line = min(ranks, default=(0, 0))
            match = Match(label, _other_names(label)[line - 2] if line >= 2 else "")
            ranked.append(((pk != named, label.retired, rank, len(label.name), label.name), match))
    return [match for _, match in sorted(ranked, key=lambda pair: pair[0])]


def _other_names(label: Label) -> list[str]:
    identifiers = [*label.other_identifiers, *label.merged_identifiers]
    return [*label.synonyms, *label.former_names, *label.merged_names, *identifiers]


def _plain(text: str) -> str:
    """Return the text's words in lower case and without accents, each after a space."""
    words = WORD.findall(ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())))
    return "".join(f" {word}" for word in words)


def _rank(text: str, phrase: str, words: list[str], *, is_name: bool) -> int:
    """Rank a match. After exact ones, a word's start beats its middle, and then a name beats the rest."""
    if text == phrase:
        return 0 if is_name else 1
    if text.startswith(phrase):
        return 2 if is_name else 4
    if all(f" {word}" in text for word in words):
        return 3 if is_name else 5
    return 6 if is_name else 7
