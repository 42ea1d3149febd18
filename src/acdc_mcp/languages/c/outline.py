"""Outlines of text that the C preprocessor would change. C++ and C# use them too."""

import re
from collections.abc import Iterator
from itertools import pairwise

from acdc_mcp.languages.c.bodies import hide_annotations, hide_bodies
from acdc_mcp.languages.c.preprocessor import hide_directives
from acdc_mcp.syntax.definitions import Extent
from acdc_mcp.syntax.grammars import grammar_of
from acdc_mcp.syntax.language import Language
from acdc_mcp.syntax.outlining import Wanted, parsed_extents
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_AFTER_A_NAMED_TAG = re.compile(rb"[*&),]|\w++ ?[=;,\[)]")


def extents_without_directives(language: Language, text: bytes, wanted: Wanted, limit: TimeLimit) -> Iterator[Extent]:
    """This serves a language that has `#if` and no macros."""
    code, macros = hide_directives(text, limit, wanted.word)
    yield from macros
    yield from parsed_extents(grammar_of(language), bytes(code), 0, wanted.word, limit, wanted.offsets)


def extents_of_each_declaration(language: Language, text: bytes, wanted: Wanted, limit: TimeLimit) -> Iterator[Extent]:
    """In C no top-level declaration depends on another, so each is parsed alone and an error spoils only one."""
    return extents_of_whole(language, text, wanted, limit, in_pieces=True)


def extents_of_whole(
    language: Language, text: bytes, wanted: Wanted, limit: TimeLimit, *, in_pieces: bool = False
) -> Iterator[Extent]:
    word, offsets = wanted
    code, macros = hide_directives(text, limit, word)
    yield from macros
    cuts, functions = hide_bodies(code, limit)
    yield from functions
    # A macro's depth depends on the piece around it, where its name is hidden.
    places = [macro.name_at for macro in macros] if word else offsets
    bounds = [0, *cuts, len(code)] if in_pieces else [0, len(code)]
    for start, end in pairwise(bounds):
        inside = [at - start for at in places if start <= at < end]
        if (inside or (not offsets and code.find(word, start, end) >= 0)) and not limit.past(STOP_READING):
            piece = hide_annotations(bytes(code[start:end]))
            yield from parsed_extents(grammar_of(language), piece, start, word, limit, inside)


def is_plain_use(before: bytes, after: bytes) -> bool:
    """Whether the name follows or precedes `.` or `->`, is a tag that is only named, or is a directive's word."""
    if before.startswith(b"#"):
        return not before.endswith(b"define")
    is_tag = before.endswith((b"struct", b"union", b"enum")) and _AFTER_A_NAMED_TAG.match(after)
    is_member = before.endswith((b".", b"->")) and not before.endswith(b"...")
    return bool(is_tag or is_member or after.startswith((b"->", b".")))
