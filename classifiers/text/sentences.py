"""Sentence boundaries in abstracts and promotional copy, as offsets into the text.

General-purpose splitters keep a quotation whole, which hides one claim of a testimonial among the others,
and give a footnote mark to the next sentence.

The patterns stay linear because the alternatives of each repeat exclude one another, and the repeats are
bounded.
"""

import re
from itertools import pairwise

from classifiers.text import sentence_words as words

# What footnotes are marked with, beside asterisks and numbers.
FOOTNOTE_SIGNS = "†‡§¶‖◊¤"
RAISED_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"

_RAISED = f"⁰¹²³⁴-⁹{RAISED_LETTERS}"
_NUMBERS = r"\d{1,3}(?:(?:[,;] ?|[–-])\d{1,3}){0,30}"
# What follows a full stop and is still part of its sentence: quotes, brackets, marks, citations and emoji.
_MARKS = (
    rf"(?:[\"'”’»)\]*{FOOTNOTE_SIGNS}|#^+~™®℠{_RAISED}⁺⁻⁽⁾˒]"
    rf"|(?<=[{_RAISED}*†‡])[,–-]|(?<=[{_RAISED},]) (?=[{_RAISED}])"
    rf"|[\[(](?:(?:[Rr]efs?\.? )?{_NUMBERS}|[a-h])[\])]|(?<=\])[,–-](?=\[)"
    # The look-ahead leaves out what the line above takes.
    rf"|\[(?![a-h]\]|[Rr]efs?\.? )[^\W\d][\w ,.-]{{0,40}}\]| \[{_NUMBERS}\]"
    r"| ?[\U0001f300-\U0001faff✨❤]\ufe0f?){0,60}"
)
# A citation that has lost its raised type. After a digit it is a decimal, but for "COVID-19.1" and a year.
_CITED = (
    r"(?:(?<=[^\W\d]\.|[)\]%™®”\"]\.|\D[!?”\"’*†‡™®^])|(?<=[A-Za-z]-\d\.)|(?<=[A-Za-z]-\d\d\.)"
    rf"|(?<= (?:19|20)\d\d\.)){_NUMBERS}[a-d]?|(?<=[a-z]{{4}}\.)[a-d](?:,[a-d]){{0,3}}"
)
_TAIL = (
    r"(?<![.!?…].)[.!?…]*(?:"
    r"(?=[*†‡]{1,9}[A-Z][a-z])"
    r"|(?<=[a-z]{4}\.)(?=(?!Com\b|Org\b|Net\b)[A-Z][a-zA-Z]+[ ,:])"  # The space was left out.
    rf"|(?<=[a-z]{{4}}\.)(?:[{_RAISED}]{{1,3}}|\[{_NUMBERS}\])(?=[A-Z][a-z]{{2}})"
    rf"|{_MARKS}(?:(?P<cited>{_CITED}){_MARKS})?(?:(?<=\.);)?(?P<gap>\s+))"
)
_ANY_END = re.compile(f"[.!?…]{_TAIL}")
_FULL_STOP = re.compile(rf"\.{_TAIL}")  # Several times faster to search for, and most abstracts need no more.
# Chinese and Japanese put no space after these, and do not abbreviate with them.
_WIDE_STOPS = "。！？｡"
_WIDE_END = re.compile(
    rf"[{_WIDE_STOPS}][{_WIDE_STOPS}”’」』）》】)~*†‡{_RAISED}]*(?:[\[［]{_NUMBERS}[\]］])?(?![，、,])"
)
_EMPTY_LINE = re.compile(r"\n[^\S\n]*\n")
_NEXT_WORDS = re.compile(r"[\"'“‘*†‡~]{0,3}([^\s,:;]{0,20})[,:;]?\s?(\S{0,20})")
_INITIALS = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[IVX]{2,4})")
# A capital after one of these is a name for a thing, such as "vitamin C", and not a person's initial.
_LETTERED = re.compile(
    r"(?i:vitamins?|hepatitis|influenza|type|group|phase|grade|class|stage|part|plan|factor|protein|and"
    r"|kinase|formula|complex|schedule|category|table|figure|appendix)\s$|[\d°]\s?$"
)
_PLAIN_WORD = re.compile(r"(?<!\S)([a-z][a-z-]*)\s$")
_LINEAGE = re.compile(r"[A-Z]{1,2}|X[A-Z]{2}")  # Of a virus, as in "BA.2".


def sentence_offsets(text: str) -> list[tuple[int, int]]:
    """Splits a text into sentences, and returns each one's start and end.

    Every character but white space is in one sentence. An empty line always ends one.
    """
    ends = _ANY_END if "?" in text or "!" in text or "…" in text else _FULL_STOP
    offsets = []
    for start, last in pairwise([0, *_certain_ends(text), len(text)]):
        start = last - len(text[start:last].lstrip())
        for end in ends.finditer(text, start, last):
            stop, following = end.span()
            word = text[stop - 8 if stop > 8 else 0 : stop].rpartition(" ")[2]
            is_capital = text[following : following + 1].isupper()
            # The usual case is decided here, to save a call: a long word, a stop, a space and a capital.
            is_usual = following == stop + 2 and len(word) > 6 and word.isalpha() and is_capital
            if is_usual or _ends_sentence(text, start, end, word):
                offsets.append((start, end.start("gap") if end["gap"] else following))
                start = following
        if rest := text[start:last].rstrip():
            offsets.append((start, start + len(rest)))
    return offsets


def _certain_ends(text: str) -> list[int]:
    ends = [line.end() for line in _EMPTY_LINE.finditer(text)] if "\n" in text else []
    if not text.isascii() and any(stop in text for stop in _WIDE_STOPS):
        ends += (stop.end() for stop in _WIDE_END.finditer(text))
    return sorted(ends)


def _ends_sentence(text: str, start: int, end: re.Match[str], word: str) -> bool:
    stop, following = end.span()
    word = word.rpartition("(")[2].lstrip("\"'“‘[~\n\t\xa0")
    key = word.lower()
    first = text[following : following + 3].lstrip("~")[:1]
    if stop - start < 7 and _LIST_NUMBER.fullmatch(text, start, stop):
        return False
    doubtful = len(key) == 1 or "." in key or key in words.ABBREVIATIONS
    if first.isupper() and not (doubtful or end["cited"]):
        return True
    if end[0].startswith(".;"):  # Some databases join an abstract's sections with semicolons.
        return first.isdigit() and not doubtful
    next_word, third_word = _NEXT_WORDS.match(text, following).groups()  # type: ignore[union-attr]
    before = text[max(stop - len(word) - 24, start) : stop - len(word)]
    small = first.islower() and next_word.replace("-", "").isalpha() and next_word.islower()
    if end["cited"]:
        return _is_citation(word, before, first, next_word, doubtful=doubtful)
    if end[0].rstrip() != ".":  # Another mark, or a stop with a closing quote or a footnote mark.
        return not (first.islower() and (small or doubtful)) and not (doubtful and first == "(")
    if key in words.BEFORE_NUMBER and (first in "#(" or any(map(str.isdigit, next_word[:2]))):
        return False
    if len(word) == 1 and word.isalpha() and word != "v":
        return first.isupper() and (word.islower() or _ends_at_initial(before, next_word, third_word))
    if key in words.NEVER_LAST | words.BEFORE_NAME:
        return _ends_at_homonym(word, next_word, third_word)
    if key in words.AFTER_NAME and (word != key or "." not in key or key.endswith("m")):
        return first in "*†‡" or _opens(next_word, third_word) or _reads_as_prose(next_word, third_word)
    if _INITIALS.fullmatch(key) and word != key:
        return first in "*†‡" or _ends_at_initial(before, next_word, third_word)
    if _INITIALS.fullmatch(key):  # Dosing: "b.i.d.", "p.o."
        return _is_capitalised(next_word) and next_word not in words.NAME_PARTS
    # A short word before a small letter is likelier an abbreviation that is not listed.
    return not small or (len(word) > 4 and word.isalpha())


def _is_citation(word: str, before: str, first: str, next_word: str, *, doubtful: bool) -> bool:
    """Whether the digits after a stop cite something, and are not those of "No.1" or "BA.2"."""
    if word.lower() in words.BEFORE_NUMBER:
        return False
    if word[-1:].isdigit():
        return _is_capitalised(next_word) or next_word in words.OPENERS
    if doubtful or _LINEAGE.fullmatch(word):
        is_thing = word.lower() in words.AFTER_NAME or (len(word) == 1 and bool(_LETTERED.search(before)))
        return next_word in words.OPENERS | words.CLAIM_OPENERS or (is_thing and first.isupper())
    return not (first.islower() and (word.isupper() or next_word.islower()))


def _ends_at_initial(before: str, next_word: str, third_word: str) -> bool:
    """Tells "protein kinase C." from "John Q. Public" and "a study by J. Smith"."""
    if _opens(next_word, third_word):
        return True
    if next_word[1:2] == "." or next_word.lower().rstrip(".") in words.SPECIES or third_word == "et":
        return False
    if _LETTERED.search(before):
        return next_word[:1].isupper()
    noun = _PLAIN_WORD.search(before)
    return noun is not None and noun[1] not in words.BEFORE_INITIAL and _is_capitalised(next_word)


def _ends_at_homonym(word: str, next_word: str, third_word: str) -> bool:
    """Tells "body mass.", "20 ms." and "with MS." from the abbreviations that are spelled alike."""
    if word in ("mass", "ms") or (word.isupper() and word.isalpha()):
        return _opens(next_word, third_word) or _is_capitalised(next_word)
    return word.lower() in words.BEFORE_NAME and _opens(next_word, third_word)


def _opens(next_word: str, third_word: str) -> bool:
    return next_word in words.OPENERS or (next_word in words.CLAIM_OPENERS and not third_word[:1].isupper())


def _reads_as_prose(next_word: str, third_word: str) -> bool:
    """A capital and then a small letter, which is how a sentence begins and few names go on."""
    in_name = next_word in words.NAME_PARTS or next_word.lower().rstrip(".)") in words.AFTER_NAME
    return _is_capitalised(next_word) and not in_name and third_word[:1].islower()


def _is_capitalised(word: str) -> bool:
    return word[:1].isupper() and word[1:2].islower()
