"""Judges whether `x.name` means a given member, by what the code nearby says that `x` is."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from acdc_mcp.index import analysis
from acdc_mcp.search.navigation.binding import Chain, Verdict
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target, folded
from acdc_mcp.symbols.languages import SCRIPTS
from acdc_mcp.symbols.mentions import EXPRESSION, LITERAL, occurrences
from acdc_mcp.symbols.supertypes import enclosing_head

_SELF = ("self", "this", "cls", "Self", "static", "super", "super()", "base", "parent")
_NEEDS_A_RECEIVER = ("python", "go", "rust", "php", "lua", "c", *SCRIPTS)
_BUILT_IN = re.compile(r"(?:dict|list|set|str|bytes|tuple|Dict|List|Map|Set|WeakMap|Array|HashMap|Vec|String|string)\b")
_TYPE = r"[\w$.:]++"
# What follows a variable where it is bound: its type, or its value.
_TYPED = re.compile(r"[?!]?(?::(?![=:]) ?|(?:, \w++)*+ ++(?=[*\[A-Za-z]))(?P<type>[^=,;){\n]{1,120}+)")
_ASSIGNED = re.compile(r"(?:, ?\w++)*+ *+:?=(?!=|>) *+(?:await |new |try |&|\*)*+(?P<value>[^\n;]{1,200}+)")
_TYPE_BEFORE = re.compile(rf"(?<![\w.])(?P<type>[A-Z]{_TYPE})(?:<[^()=;]*>)?\?? ?[*&]? ?\$?\Z")
_MOST_BINDINGS = 40
_MOST_DECLARING_FILES = 4


class Receivers:
    def __init__(self, files: CodeFiles, targets: Sequence[Target], relatives: Collection[str]) -> None:
        """`relatives` are the types on which a call may reach a target: the owners, their subtypes and supertypes."""
        self._files = files
        self._targets = targets
        self._owners = {each.owner for each in targets}
        self._relatives = {*relatives, *self._owners}
        self._owner_words = {
            part.lower().decode() for owner in self._owners for part in analysis.parts(owner.encode())[-1:]
        }
        self._has_own = cache(self._has_own_member)
        self._declared = cache(self._by_declaration)
        self._is_acquainted = cache(self._knows_the_owner)

    def judge(self, file: CodeFile, at: int, chain: Chain) -> Verdict:
        """`chain` ends with the member's name, which is at `at`."""
        if len(chain) == 1:
            is_key = file.code[at + len(chain[0]) :][:1] in (b":", b"=") or any(
                it.file.doc == file.doc for it in self._targets
            )
            if file.language in _NEEDS_A_RECEIVER:
                return Verdict.UNKNOWN if is_key and not self._targets[0].is_callable else Verdict.NAMESAKE
            return self._of_self(file, at)
        receiver = chain[-2]
        if receiver in _SELF and len(chain) == 2:
            return self._of_self(file, at)
        if receiver == LITERAL:
            return Verdict.NAMESAKE
        verdict = None if receiver == EXPRESSION else self._of_receiver(file, at, chain[:-1])
        return self._by_resemblance(file, receiver) if verdict is None else verdict

    def _of_self(self, file: CodeFile, at: int) -> Verdict:
        head = enclosing_head(file.heads, file.code, at)
        if head and self._relatives.intersection([head.name, *(each[-1] for each in head.supertypes)]):
            return Verdict.SURE
        if head is None and any(each.file.doc == file.doc for each in self._targets):
            return Verdict.SURE
        is_imported = any(each.local == self._targets[0].name for each in file.imports)
        if file.declaring_lines(self._targets[0].name) and head:
            return Verdict.NAMESAKE
        return Verdict.LIKELY if is_imported else self._by_resemblance(file, "")

    def _of_receiver(self, file: CodeFile, at: int, chain: Chain) -> Verdict | None:
        """None where nothing tells."""
        word = chain[-1].removesuffix("()").removesuffix("[]")
        if word in self._relatives:
            return Verdict.SURE
        if chain[-1].endswith("()"):
            return self._of_call(file, chain)
        if (verdict := self._by_binding(file, at, word, is_field=len(chain) > 1)) is not None:
            return verdict
        if len(chain) > 1:
            verdicts = (self._by_binding(each.file, len(each.file.text), word, is_field=True) for each in self._targets)
            return Verdict.LIKELY if Verdict.SURE in verdicts else None
        if file.language == "go":
            is_package = any((each.local or each.module.rpartition("/")[2]) == word for each in file.imports)
            return Verdict.NAMESAKE if is_package else None
        if any(each.local == word and not each.name for each in file.imports) and file.language == "python":
            return Verdict.NAMESAKE
        if (declared := self._declared(file.doc, word)) is not None:
            return declared
        return Verdict.NAMESAKE if re.fullmatch(r"[A-Z]\w*[a-z]\w*", word) and file.language != "csharp" else None

    def _of_call(self, file: CodeFile, chain: Sequence[str]) -> Verdict | None:
        word = chain[-1].removesuffix("()")
        if self._relatives.intersection([word, *chain[-2:-1]]):
            return Verdict.SURE
        if word.removeprefix("New") in self._relatives:
            return Verdict.LIKELY
        verdict = self._of_type(file, word)
        return self._declared(file.doc, word) if verdict is None else verdict

    def _by_binding(self, file: CodeFile, at: int, word: str, *, is_field: bool) -> Verdict | None:
        """By the nearest line above that gives the variable a type or a value. A field's may be anywhere."""
        end = len(file.code) if is_field else at
        places = list(occurrences(file.code[:end], word))
        for start in reversed(places[-_MOST_BINDINGS:] + places[:3] * is_field):
            before = file.code[max(file.code.rfind(b"\n", 0, start) + 1, start - 120) : start].decode(errors="ignore")
            after = file.code[start + len(word) : start + 300].decode(errors="ignore").partition("\n")[0]
            if before.endswith(".") and not is_field:
                continue
            typed = _TYPED.match(after) if after[:1] != " " or file.language == "go" else None
            if typed := typed or (_TYPE_BEFORE.search(before) if file.language not in _NEEDS_A_RECEIVER else None):
                if (verdict := self._of_type(file, typed["type"])) is not None:
                    return verdict
            elif assigned := _ASSIGNED.match(after):
                return self._of_value(file, assigned["value"])
            elif before.endswith(" as "):
                return self._of_value(file, before)
        return None

    def _of_value(self, file: CodeFile, value: str) -> Verdict | None:
        if value.startswith(("{", "[", '"', "'", "`")):
            return Verdict.NAMESAKE if file.language == "python" else None
        flat = value
        while (inner := re.sub(r"\([^()]*\)|\{[^{}]*\}", "<>", flat)) != flat:
            flat = inner
        flat = re.split(r"[({]", flat.replace("<>", "\0"))[0] + "\0" * bool(re.search(r"[({]", flat))
        links = re.findall(r"[\w$]+\0?", flat.removeprefix("with ").removesuffix(" as "))
        if not links or not links[-1].endswith("\0"):
            return Verdict.LIKELY if self._relatives.intersection(links) else None
        return self._of_call(file, [link.replace("\0", "()") for link in links])

    def _of_type(self, file: CodeFile, text: str) -> Verdict | None:
        words = re.findall(r"[A-Za-z_$][\w$]*", text)
        if self._relatives.intersection(words):
            return Verdict.SURE
        if _BUILT_IN.match(text.strip().rpartition(".")[2] if "[" not in text else text.strip()):
            return Verdict.NAMESAKE
        return Verdict.NAMESAKE if any(self._has_own(word) for word in words if word[0].isupper()) else None

    def _has_own_member(self, kind: str) -> bool:
        """Whether an unrelated type declares the member too."""
        files, name = self._files, self._targets[0].name
        both = set(files.declaring(kind).tolist()) & set(files.declaring(name).tolist())
        for file in (files[doc] for doc in sorted(both)[:_MOST_DECLARING_FILES]):
            if file.language == "go":
                if any(re.search(rb"\b%s[\[)]" % kind.encode(), line) for _, line in file.declaring_lines(name)):
                    return True
            elif any(_is_inside(file, kind, at) for at in occurrences(file.code, name)):
                return True
        return False

    def _by_declaration(self, doc: int, word: str) -> Verdict | None:
        """By the first line of a function or value of that name, where the file or its project has few."""
        file, docs = self._files[doc], self._files.declaring(word)
        near = {doc} & set(docs.tolist()) or {*self._files.in_source_of(file, docs).tolist()}
        near = near or {*self._files.in_source_of(self._targets[0].file, docs).tolist()}
        if len(near) > _MOST_DECLARING_FILES:
            return None
        lines = [line for each in sorted(near) for _, line in self._files[each].declaring_lines(word)]
        results = (_result_in(line.decode(errors="ignore"), word) for line in lines)
        verdicts = [self._of_type(file, each) for each in results]
        if Verdict.SURE in verdicts:
            return Verdict.LIKELY
        return Verdict.NAMESAKE if verdicts and all(each is Verdict.NAMESAKE for each in verdicts) else None

    def _by_resemblance(self, file: CodeFile, receiver: str) -> Verdict:
        if not self._is_acquainted(file.doc):
            return Verdict.NAMESAKE
        parts = [part.lower().decode() for part in analysis.parts(receiver.encode())]
        is_alike = any(len(part) > 2 and word.startswith(part) for part in parts[-1:] for word in self._owner_words)
        return Verdict.LIKELY if is_alike else Verdict.UNKNOWN

    def _knows_the_owner(self, doc: int) -> bool:
        """A project that never names the type or the type's project does not call its members."""
        file = self._files[doc]
        if any(each.file.source == file.source for each in self._targets):
            return True
        return any(len(self._files.in_source_of(file, self._files.matches(word).docs)) for word in self._clues())

    def _clues(self) -> Iterable[str]:
        yield from self._owners
        for each in self._targets:
            yield from (each.file.source.short, folded(each.file.source.short))


def _is_inside(file: CodeFile, kind: str, at: int) -> bool:
    """Whether the name at this place is declared in that type."""
    line = file.code[file.code.rfind(b"\n", 0, at) + 1 : at]
    head = None if line.rstrip().endswith(b".") else enclosing_head(file.heads, file.code, at)
    return head is not None and head.name == kind


def _result_in(line: str, word: str) -> str:
    """A declaring line without its name, its receiver and its parameters."""
    before, _, after = re.sub(r"^func \([^()]*\)", "", line).partition(word)
    return f"{before} {re.sub(r'^(?:<[^()]*>)?[(](?:[^()]|[(][^()]*[)])*[)]?', '', after)}".strip()
