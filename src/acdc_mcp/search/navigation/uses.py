"""The places that mention a name: what each does with it, and how sure it is to mean the definition in hand."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acdc_mcp import syntax
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.roles import Role
from acdc_mcp.search import scoring
from acdc_mcp.search.exact.pattern import word_pattern
from acdc_mcp.search.exact.scanning import matching_files
from acdc_mcp.search.navigation.binding import Binder, Verdict
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.search.navigation.receivers import Receivers
from acdc_mcp.search.navigation.subtypes import default_export_word
from acdc_mcp.search.scope import Scope
from acdc_mcp.syntax.imports import DEFAULT, EVERYTHING
from acdc_mcp.syntax.languages import DATA, PROSE, SCHEMAS, SCRIPTS, family_of
from acdc_mcp.syntax.mentions import Use, chain_before, occurrences, use_at

_MOST_OWNERS = 5
_FRONT = re.compile(r"(?:^|/)(?:__init__|index|mod|lib)\.\w+$")
_MOST_FRONTS = 30
_MOST_IN_A_FILE = 2000
_MOST_CANDIDATES = 20_000
_ENOUGH_FILES, _MOST_COUNTED_FILES = 30, 200
_NOT_CODE = int(Role.DOC | Role.DATA | Role.HISTORY)


class Place(NamedTuple):
    at: int
    length: int
    use: Use
    verdict: Verdict


class FileUses(NamedTuple):
    doc: int
    places: list[Place]


@dataclass
class LeftOut:
    """What holds the name, and is not shown as a use."""

    in_text: int = 0
    namesakes: int = 0
    other_languages: int = 0
    generated: int = 0
    in_packages: int = 0
    """The last three count files. Of packages, only those that do not define the name."""


class UseFinder:
    """Reads the files that hold a name, the likeliest first, a batch at a time."""

    def __init__(
        self, files: CodeFiles, modules: Modules, scope: Scope, name: str, targets: Sequence[Target], holders: Docs
    ) -> None:
        """`holders` are the files with the name, of this scope or a wider one."""
        self.left_out = LeftOut()
        self._files = files
        self._scope = scope
        self._targets = targets
        self._languages = {language for each in targets for language in family_of(each.file.language)}
        self._crosses = not targets or not self._languages.isdisjoint((*SCHEMAS, *DATA, *PROSE))
        self._names = {name, *(spelling for each in targets for spelling in _generated_names(each))}
        self._defining = {(each.file.doc, each.definition.line) for each in targets}
        self._defining_docs = {doc for doc, _ in self._defining}
        self._has_types = any(each.is_type for each in targets)
        self._has_callables = any(each.is_callable for each in targets)
        self._first_owner = next((each.owner for each in targets if each.owner), "").encode()
        tops, members = [it for it in targets if not it.is_member], [it for it in targets if it.is_member]
        self._binder = Binder(files, modules, tops) if tops else None
        self._receivers = Receivers(files, modules, members) if members else None
        self._queued: set[int] = set()
        self._waiting: deque[int] = deque()
        for word in (*sorted(self._names), *filter(None, map(default_export_word, tops))):
            self._enqueue(word, holders[scope.mask[holders]] if word == name else None)
        # Another name for it must be known before the files that use that name are read.
        fronts = [doc for doc in self._waiting if _FRONT.search(files.path(doc))][:_MOST_FRONTS]
        for file in [*(each.file for each in tops), *map(files.__getitem__, fronts)] if tops else ():
            self._local_names(file)

    @property
    def unread(self) -> int:
        return len(self._waiting)

    def next_batch(self, most_bytes: int) -> list[FileUses]:
        """It ends early if it has the best hits for some pages, and too many files are left to count them all."""
        found, likely = [], 0
        while self._waiting and most_bytes > 0 and not self._files.budget.is_spent():
            if likely >= _ENOUGH_FILES and self.unread > _MOST_COUNTED_FILES:
                break
            file = self._files[self._waiting.popleft()]
            most_bytes -= len(file.text)
            if places := self._places(file):
                found.append(FileUses(file.doc, places))
                likely += any(self._is_telling(each) for each in places)
        return found

    def _is_telling(self, place: Place) -> bool:
        is_wanted = place.use is Use.CALL if self._has_callables else place.use is not Use.IMPORT
        return is_wanted and (place.verdict >= Verdict.LIKELY or not self._targets)

    def _enqueue(self, word: str, docs: Docs | None = None) -> None:
        corpus = self._scope.corpus
        if docs is None:
            docs = np.flatnonzero(matching_files(self._scope, word_pattern(word), self._files.budget))
        scores = 1 + scoring.saturation(self._files.matches(word).of(docs), self._scope.relative_lengths[docs])
        for owner in {each.owner for each in self._targets[:_MOST_OWNERS] if each.owner}:
            scores += 2 * (self._files.matches(owner).of(docs) != 0)
        scores *= self._scope.role_factors(0, docs)
        if len(docs) > _MOST_CANDIDATES:
            self._files.budget.omit(f"Only {_MOST_CANDIDATES} of the files with the name can be read. Add a filter.")
        for doc in scoring.best(corpus, docs, scores, _MOST_CANDIDATES):
            if doc not in self._queued:
                self._queued.add(doc)
                self._enqueue_file(doc, is_counted=word in self._names)

    def _enqueue_file(self, doc: int, *, is_counted: bool) -> None:
        path, roles = self._files.path(doc), self._scope.corpus.roles.item(doc)
        language = syntax.language_of(path)
        if self._crosses:
            is_wanted = language not in PROSE and (language is not None or not roles & Role.DOC)
        elif language is None:  # a script without an extension, or a language that has no parser here
            is_script = "." not in path.rpartition("/")[2] and not roles & _NOT_CODE
            is_wanted = is_script or any(_extension(path) == _extension(each.file.path) for each in self._targets)
        else:
            is_wanted = language in self._languages
        if not is_wanted:
            self.left_out.other_languages += is_counted
        elif roles & Role.GENERATED and not self._crosses and not self._scope.filter_text.strip():
            self.left_out.generated += is_counted
        else:
            self._waiting.append(doc)

    def _places(self, file: CodeFile) -> list[Place]:
        places = []
        for name in self._local_names(file):
            for count, at in enumerate(occurrences(file.text, name)):
                if count == _MOST_IN_A_FILE:
                    self._files.budget.omit(f'Only {count} mentions in a file were read. mode="literal" finds all.')
                    break
                use = self._use(file, at, name)
                if use is Use.TEXT:
                    self.left_out.in_text += name in self._names
                elif use is not Use.DECLARATION:
                    if verdict := self._judge(file, at, name, use):
                        places.append(Place(at, len(name.encode()), use, verdict))
                    else:
                        self.left_out.namesakes += name in self._names
        return sorted(places)

    def _local_names(self, file: CodeFile) -> list[str]:
        """The names, and what this file imports them as. One that it passes on under another name is looked for too."""
        names = set(self._names)
        for each in file.imports if self._binder else ():
            may_be_default = file.language in SCRIPTS and each.name in (DEFAULT, "") and each.module
            is_renamed = (each.name in self._names or may_be_default) and each.local not in (
                *names,
                DEFAULT,
                EVERYTHING,
            )
            if is_renamed and self._binder and self._binder.judge(file, (each.local,)) >= Verdict.LIKELY:
                names.add(each.local)
                if file.path.endswith("__init__.py") or file.code.startswith((b"export", b"pub"), each.span[0]):
                    self._names.add(each.local)
                    self._enqueue(each.local)
        return sorted(names)

    def _use(self, file: CodeFile, at: int, name: str) -> Use:
        end = at + len(name.encode())
        if file.code[at] == ord(" "):
            is_quoted_name = not self._languages.isdisjoint(("sql", "graphql", *DATA))
            is_comment = re.match(rb"\s*(?:#|//|/?\*|--)", file.text[file.text.rfind(b"\n", 0, at) + 1 : at])
            return Use.OTHER if is_quoted_name and not is_comment else Use.TEXT
        if any(each.span[0] <= at < each.span[1] for each in file.imports):
            return Use.IMPORT
        use = use_at(file.language, file.code, at, end)
        if file.doc in self._defining_docs and (file.doc, file.line_number(at)) in self._defining:
            is_first = name.encode() not in file.code[file.code.rfind(b"\n", 0, at) + 1 : at]
            return Use.DECLARATION if is_first else use
        if self._has_types and file.language != "go":
            heads = (head for head in file.heads if head.at < at < head.end)
            if any(chain[-1] == name for head in heads for chain in head.supertypes):
                return Use.SUBTYPE
        return use

    def _judge(self, file: CodeFile, at: int, name: str, use: Use) -> Verdict:
        if self._crosses or "" in (file.language, *self._languages):
            return Verdict.LIKELY if self._first_owner and self._first_owner in file.text else Verdict.UNKNOWN
        if use is Use.IMPORT:
            statement = [each for each in file.imports if each.span[0] <= at < each.span[1]]
            locals_ = [each.local for each in statement if name in (each.name, each.local) and each.local != DEFAULT]
            if not self._binder:
                is_static = any(it.owner in each.module for it in self._targets for each in statement)
                return Verdict.LIKELY if is_static else Verdict.NAMESAKE
            return max(self._binder.judge(file, (each,)) for each in locals_ or [name])
        chain = (*chain_before(file.language, file.code, at), name)
        verdict = self._binder.judge(file, chain) if self._binder else Verdict.NAMESAKE
        if self._receivers and verdict < Verdict.SURE:
            verdict = max(verdict, self._receivers.judge(file, at, chain))
        return verdict


def _extension(path: str) -> str:
    return path.rpartition(".")[2]


def _generated_names(target: Target) -> list[str]:
    """What Protobuf's compilers make of a method's or a field's name."""
    if target.file.language != "protobuf" or target.definition.kind not in ("method", "field"):
        return []
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])", target.name)] or [target.name]
    title = "".join(word.title() for word in words)
    accessors = [f"Get{title}", f"get{title}", f"set{title}"] if target.definition.kind == "field" else []
    return [title, title[0].lower() + title[1:], "_".join(words), *accessors]
