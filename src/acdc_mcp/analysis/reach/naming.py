"""The places that name a file in text: a template that is rendered, data that is read, a module in a setting."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits
from typing import NamedTuple

from acdc_mcp.facts.model import Region
from acdc_mcp.index.roles import Role
from acdc_mcp.semantics.project import File

_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z][A-Z][a-z]|[^\W_][-_][^\W_]")
_PATH_BYTES = f"{ascii_letters}{digits}_-./".encode() + bytes(range(128, 256))
_QUOTES = (b'"', b"'", b"`")
_WORD = re.compile(rb"[\w\xc0-\xff]")
TEMPLATE_PATH = re.compile(r"/(?:templates?|views)/|\.(?:erb|j2|jinja2?|hbs|ejs|twig|tmpl|ftlh?|jsp)$")
_LONGEST_PATH = 200
FEW_HOLDERS = 12
"""A plain word that no more files hold than this probably means one thing."""


class Naming(NamedTuple):
    file: File
    at: int
    is_plain: bool
    """Whether it has an extension or a folder too, so that it is surely a path."""


def is_compound(name: str) -> bool:
    """Whether it has several words. Unlike the test for leftovers, it passes a short `isA`, and no `cart.html`."""
    return _COMPOUND.search(name) is not None


def may_be_template(file: File) -> bool:
    return not file.traits.kind and TEMPLATE_PATH.search(f"/{file.path}") is not None


def is_read_by_programs(file: File) -> bool:
    """A catalogue of translations names each file that has a message, and uses none."""
    is_prose = file.traits.kind == "prose" or file.name.endswith((".po", ".pot"))
    return not is_prose and not file.roles & (Role.HISTORY | Role.VENDORED | Role.GENERATED)


def places_in_text(file: File, text: bytes) -> Iterator[int]:
    """Finds the text as whole words. In code, only strings and a compiler's directives count."""
    whole = file.text
    if file.has_facts:
        places = file.header.quoted.places_of(text)
    else:
        places = (each.start() for each in re.finditer(re.escape(text), whole))
    return (at for at in places if not (_WORD.match(whole, at + len(text)) or (at and _WORD.match(whole, at - 1))))


def holds_as_text(file: File, text: bytes) -> bool:
    """A quick test, which passes every file in which `places_in_text` finds something."""
    return text in (file.header.quoted.text if file.has_facts else file.text)


def namings_of(file: File, name: str, is_rare: bool) -> list[tuple[str, bytes, Naming]]:
    """Finds `a/b.html`, `../a/b` and `a.b` for the name `b.html`, and a quoted `b` if that word is rare.

    Each comes after the last folder that it spells, or "", and the whole start of its path.
    """
    stem, found = stem_of(name).encode(), []
    for at in places_in_text(file, stem):
        before, after = _path_around(file.text, at, at + len(stem))
        is_quoted = file.text[at - 1 : at] in _QUOTES and file.text.startswith(_QUOTES, at + len(stem))
        may_be_bare = (is_quoted and is_rare) or (is_compound(name) and (is_quoted or not file.has_facts))
        if after in (b"", name.encode()[len(stem) :]) and (after or before or may_be_bare):
            last = _names(before.decode(errors="replace"))[-1:]
            found.append(("".join(last), before, Naming(file, at, bool(after or before))))
    return found


def namings_in(folder: str, by_folder: dict[str, list[tuple[bytes, Naming]]]) -> Iterator[Naming]:
    """Picks those that can mean the file in this folder."""
    for last in dict.fromkeys(["", *_names(folder)[-1:]]):
        yield from (naming for before, naming in by_folder.get(last, ()) if _is_in(folder, before))


def namings_of_folder(holders: list[File], folder: str) -> Iterator[Naming]:
    """Finds the paths in code that end with this folder, or go on with a pattern or a hole."""
    above, _, name = folder.rpartition("/")
    for file in (each for each in holders if each.has_facts):
        for at in places_in_text(file, name.encode()):
            before, after = _path_around(file.text, at, at + len(name.encode()))
            is_whole = (
                before or after or file.text[at - 1 : at] in _QUOTES or file.facts.region_at(at) is Region.COMMENT
            )
            if is_whole and after in (b"", b"/") and _is_in(above, before):
                yield Naming(file, at, True)


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def _path_around(text: bytes, start: int, end: int) -> tuple[bytes, bytes]:
    before, after = text[max(start - _LONGEST_PATH, 0) : start], text[end : end + _LONGEST_PATH]
    return before[len(before.rstrip(_PATH_BYTES)) :], after.removesuffix(after.lstrip(_PATH_BYTES))


def _is_in(folder: str, written: bytes) -> bool:
    """Whether the last two folders that are written before a name, if any, are those at the end of this one."""
    if written and not written.endswith((b"/", b".")):
        return False
    names = _names(written.decode(errors="replace"))[-2:]
    return all(one == other for one, other in zip(names[::-1], _names(folder)[::-1] or [""], strict=False))


def _names(path: str) -> list[str]:
    return [each for each in re.split(r"[./]", path) if each]
