"""Built-in label schemes. The descriptions guide curators, and the first suggestions come from them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files

MESH_IDENTIFIER = re.compile(r"(?:me?sh[:_]|https?://\S+/mesh/(?:\d{4}/)?)?(d(?:\d{6}|\d{9}))")
OBO_IDENTIFIER = re.compile(r"(?:https?://purl\.obolibrary\.org/obo/)?([a-z]+)_(\w*\d)")


@dataclass(frozen=True)
class Scheme:
    title: str
    labels: dict[str, str]


SCHEMES = {
    name: Scheme(**scheme)
    for name, scheme in tomllib.loads(files(__package__).joinpath("schemes.toml").read_text("utf-8")).items()
}


def comparable(label_name: str) -> str:
    """The name without what the eye, or a file, does not keep: case, spacing and invisible characters."""
    name = " ".join(label_name.split())
    if not name.isprintable():
        name = " ".join("".join(filter(_is_visible, name)).split())
    return unicodedata.normalize("NFC", name).casefold()


def comparable_identifier(identifier: str) -> str:
    """The identifier in one spelling: `D000005` is `MESH:D000005`, and `GO_0008150` is `GO:0008150`."""
    text = comparable(identifier)
    if mesh := MESH_IDENTIFIER.fullmatch(text):
        return f"mesh:{mesh[1]}"
    if obo := OBO_IDENTIFIER.fullmatch(text):
        return f"{obo[1]}:{obo[2]}"
    return text


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs") and character not in "\ufffe\uffff"


def built_in_descriptions(names: Iterable[str]) -> dict[str, str]:
    """Return the descriptions, by comparable name, of the built-in scheme that has all these labels."""
    wanted = {comparable(name) for name in names}
    for scheme in SCHEMES.values():
        descriptions = {comparable(name): description for name, description in scheme.labels.items()}
        if wanted <= descriptions.keys():
            return descriptions
    return {}
