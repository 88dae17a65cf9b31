"""Characters as a reader sees them: nothing invisible, and raised or symbol type spelled out."""

import re
import unicodedata

BULLETS = "•◦‣⁃∙●○▪▫■□◆◇❖►▶▸➢➣➤➔✓✔✅☑☐☒★☆"
# Dashes, arrows and asterisks mean other things too: only at the start, and before a space, are they bullets.
GLYPH = re.compile(rf"[{BULLETS}]\s*|[-–—*+·→\ufffd]\s+")

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|"  # A terminal's colour code.
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e01ef]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NO_MEANING = re.compile("[\ud800-\uf8ff]")  # Half characters, and codes that only one font understands.
_RAISED = str.maketrans(
    "0123456789+-−–()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_SYMBOL = dict(
    zip(
        "abcdefghiklmnopqrstuwxyzDFGLPQSW\xa3\xb3\xb4\xb7\xb9\xbb\xac\xad\xae\xaf\xd2\xd3\xd4\xe2\xe3\xe4",
        "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩ≤≥×•≠≈←↑→↓®©™®©™",
        strict=True,
    )
)
_WINGDINGS = dict(zip("\xa7\xd8\xfc\xfe\xfb\xe0\xe8\xe1\xe2lnv", "▪➢✓☑✗→→↑↓●■❖", strict=True))
_WORD_BULLETS = str.maketrans("\uf0b7\uf0a7\uf0d8\uf0fc\uf076", "•▪➢✓❖")  # As they come when pasted.


def clean(text: str) -> str:
    """One line, with single spaces."""
    text = _NO_MEANING.sub("\ufffd", _INVISIBLE.sub("", text).translate(_WORD_BULLETS))
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def raised(text: str) -> str:
    """Superscript in plain text, so that 10⁵ does not become 105. Raised words stay as they are."""
    if text.strip() == "TM":
        return text.replace("TM", "™")
    return text if re.search(r"[^\W\d]{2}", text) else text.translate(_RAISED)


def in_font(text: str, font: str) -> str:
    """Symbol fonts draw other signs than their codes say: "mg" in Symbol's "m" is a microgram."""
    name = font.lower().rpartition("+")[2]
    if name not in ("symbol", "symbolmt", "wingdings", "wingdings-regular"):
        return text
    codes = (chr(ord(code) - 0xF000) if "\uf020" <= code <= "\uf0ff" else code for code in text)
    if name.startswith("symbol"):
        return "".join(_SYMBOL.get(code, code) for code in codes)
    return "".join(_WINGDINGS.get(code, "\ufffd" if " " < code <= "\xff" else code) for code in codes)
