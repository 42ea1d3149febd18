"""Finds what a change did to a file that no tool can then read: conflict markers, and new syntax errors."""

import re

from acdc_mcp.analysis.changes.bundles import is_minified
from acdc_mcp.languages.outlines import outline
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.resolver import Resolvers
from acdc_mcp.syntax.blanking import only_code
from acdc_mcp.syntax.errors import parse_errors

_MARKER = re.compile(rb"^(?:<{7}|>{7})(?: [^\n]*)?$", re.MULTILINE)
_SAMPLES = re.compile(r"(?:^|/)(?:_*fixtures?_*|test[-_]?data|__snapshots__)/|\{\{")
"""Tests keep broken code in such folders on purpose, and a template's path has braces."""


def conflict_lines(old: File | None, new: File) -> list[int]:
    """The line of each conflict's first marker. One in a string or a comment, as in a test of a merge, is only text."""
    if new.traits.kind in ("", "prose") or _SAMPLES.search(new.path) or not _MARKER.search(new.text):
        return []
    if old and _MARKER.findall(old.text) == _MARKER.findall(new.text):
        return []
    markers = [each.start() for each in _MARKER.finditer(only_code(new.traits.tokens, new.text))]
    if new.has_facts and not new.facts.unread:
        return []
    starts = [at for at in markers if new.text.startswith(b"<", at)]
    return [new.line_at(at) for at in starts or markers]


def new_error_line(resolvers: Resolvers, old: File | None, new: File) -> int | None:
    """The line of a syntax error that the change brought, in a language whose grammar is trusted that far."""
    rules = resolvers(new).rules
    if not rules.has_trusted_grammar or not new.grammar or new.grammar.is_markup or new.document.has_cells:
        return None
    if _SAMPLES.search(new.path) or is_minified(new.text):
        return None
    old = old if old and old.language == new.language else None
    grammar_line = _grammar_line(old, new)
    line = rules.refine_syntax_error(new, grammar_line)
    if line and not grammar_line and old and rules.refine_syntax_error(old, None):
        return None  # it was not valid before either
    return line


def _grammar_line(old: File | None, new: File) -> int | None:
    """A grammar lacks some valid forms. An error of a kind that the file already had is taken for one more of those."""
    if not new.facts.unread or (found := outline(new.document.typed_path, new.text)) is None or found.complete:
        return None
    assert new.grammar
    known = {each.kind for each in parse_errors(new.grammar, old.text)} if old else set()
    fresh = [new.line_at(each.at) for each in parse_errors(new.grammar, new.text) if each.kind not in known]
    return min(*fresh, new.line_count) if fresh else None
