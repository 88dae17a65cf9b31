"""Sentence boundaries, as offsets into the text."""

import sentencex


def sentence_offsets(text: str) -> list[tuple[int, int]]:
    offsets = []
    end = 0
    for segment in sentencex.segment("en", text):
        if sentence := segment.strip():
            start = text.index(sentence, end)
            end = start + len(sentence)
            offsets.append((start, end))
    return offsets
