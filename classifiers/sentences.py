"""Sentence boundaries in English abstracts and promotional copy, as offsets into the text.

General-purpose splitters keep a quotation whole, which hides one claim of a testimonial among the others,
and give a footnote mark to the next sentence.
"""

import re

# What follows a full stop and is still part of its sentence: quotes, brackets, marks, citations and emoji.
_TAIL = (
    r"(?<![.!?…].)[.!?…]*+(?:"
    r"(?=[*†‡]++[A-Z][a-z])"
    r"|(?<=[a-z]{4}\.)(?=(?!Com\b|Org\b|Net\b)[A-Z][a-zA-Z]++[ ,:])"  # The space was left out.
    r"|(?P<cited>(?<=[a-z)%]\.)\d[\d,–-]*+)?"
    r"(?:[\"'”’»)\]*†‡§™®℠⁰¹²³⁴-⁹ᵃᵇᶜ]|(?<=[⁰¹²³⁴-⁹]),|(?<=[⁰¹²³⁴-⁹])⁻|\[[\d,–-]++\]"
    r"| ?[\U0001f300-\U0001faff✨❤])*+(?P<gap>\s++))"
)
_ANY_END = re.compile(f"[.!?…]{_TAIL}")
_FULL_STOP = re.compile(rf"\.{_TAIL}")  # Several times faster to search for, and most abstracts need no more.
_PARAGRAPH = re.compile(r"\S(?:[^\n]++|\n(?![^\S\n]*+\n))*+")
_NEXT_WORD = re.compile(r"[\"'“‘*†‡]{0,3}([^\s,:;]{0,20})")
_INITIALS = re.compile(r"(?:[a-z]{1,2}\.)+[a-z]")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-Z]|[IVX]{2,4})")


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEVER_LAST = _words("dr drs mr mrs prof st mt vs v e.g i.e eg ie cf viz approx incl excl subsp")
_BEFORE_NUMBER = _words(
    "no nos fig figs tab ref refs vol p pp eq sec art ch suppl ca est ext tel pat reg max min avg wt "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
_IN_NAMES = _words("al inc corp co ltd bros jr sr ms dept univ ave mass calif fla a.m p.m")
_ABBREVIATIONS = _NEVER_LAST | _BEFORE_NUMBER | _IN_NAMES
_OPENERS = _words(
    "A An The This That These Those There It Its It's It’s They Their We Our You Your I My He She His Her "
    "All Some Most Many Each Both No Not And But So Yet If When While Although However Then Thus Therefore "
    "In On At For With By To As After Before During Of Among Here What Why How Now Also Ask Try Take Get Do "
    "Use See Call Visit Buy Order Talk Tell Feel Learn Please Results Patients"
)
# A capital after one of these is a name for a thing, such as "vitamin C", and not a person's initial.
_LETTERED = re.compile(
    r"(?i:vitamins?|hepatitis|influenza|type|group|phase|grade|class|stage|part|plan|factor|protein|and)\s$"
    r"|[\d°]\s?$"
)
_WEEKDAY = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")


def sentence_offsets(text: str) -> list[tuple[int, int]]:
    """Every character but white space is in one sentence. An empty line always ends one."""
    ends = _ANY_END if "?" in text or "!" in text or "…" in text else _FULL_STOP
    if "\n" in text:
        paragraphs = [paragraph.span() for paragraph in _PARAGRAPH.finditer(text)]
    else:
        paragraphs = [(len(text) - len(text.lstrip()), len(text))]
    offsets = []
    for start, last in paragraphs:
        for end in ends.finditer(text, start, last):
            stop, following = end.span()
            word = text[stop - 8 if stop > 8 else 0 : stop].rpartition(" ")[2]
            is_capital = text[following : following + 1].isupper()
            # The usual case is decided here, to save a call: a long word, a stop, a space and a capital.
            if following == stop + 2 and len(word) > 6 and word.isalpha() and is_capital:
                offsets.append((start, stop + 1))
                start = following
            elif _ends_sentence(text, start, end, word):
                offsets.append((start, end.start("gap") if end["gap"] else following))
                start = following
        if rest := text[start:last].rstrip():
            offsets.append((start, start + len(rest)))
    return offsets


def _ends_sentence(text: str, start: int, end: re.Match[str], word: str) -> bool:
    stop, following = end.span()
    word = word.rpartition("(")[2].lstrip("\"'“‘[\n\t\xa0")
    key = word.lower()
    first = text[following : following + 1]
    if stop - start < 7 and _LIST_NUMBER.fullmatch(text, start, stop):
        return False
    doubtful = len(key) == 1 or "." in key or key in _ABBREVIATIONS
    if first.isupper() and not doubtful:
        return True
    next_word = _NEXT_WORD.match(text, following)[1]  # type: ignore[index]
    small = first.islower() and next_word.replace("-", "").isalpha() and next_word.islower()
    if end[0].rstrip() != ".":  # Another mark, or a stop with a closing quote or a footnote mark.
        return not (first.islower() and (small or doubtful)) and not (
            doubtful and (end["cited"] or first == "(")
        )
    if key in _NEVER_LAST and not (word.isupper() and next_word in _OPENERS):
        return False
    if key in _BEFORE_NUMBER and (first in "#(" or any(map(str.isdigit, next_word[:2]))):
        return False
    if len(word) == 1 and word.isalpha():
        return first.isupper() and (
            word.islower()
            or next_word in _OPENERS
            or bool(_LETTERED.search(text, max(stop - 12, 0), stop - 1) and next_word[1:2] != ".")
        )
    if key in _IN_NAMES or (not word.islower() and _INITIALS.fullmatch(key)):
        return next_word in _OPENERS or first in "*†‡"
    if _INITIALS.fullmatch(key):  # Dosing: "b.i.d.", "p.o."
        return next_word.istitle() and next_word[1:2].islower() and not _WEEKDAY.match(next_word)
    # A short word before a small letter is likelier an abbreviation that is not listed.
    return not small or (len(word) > 4 and word.isalpha())
