"""Judges whether `x.name` means a given member, by what the code nearby says that `x` is."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from acdc_mcp.index import analysis
from acdc_mcp.index.postings import Mark
from acdc_mcp.search.navigation.binding import Chain, Verdict
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target, folded
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.search.navigation.relatives import relatives_of
from acdc_mcp.syntax.imports import EVERYTHING
from acdc_mcp.syntax.languages import SCRIPTS
from acdc_mcp.syntax.mentions import EXPRESSION, LITERAL, occurrences
from acdc_mcp.syntax.supertypes import enclosing_head

_SELF = ("self", "this", "cls", "Self", "static")
_SUPER = ("super", "super()")
_NEEDS_A_RECEIVER = ("python", "go", "rust", "php", "lua", "c", *SCRIPTS)
_BUILT_IN = re.compile(r"(?:dict|list|set|str|bytes|tuple|Dict|List|Map|Set|WeakMap|Array|HashMap|Vec|String|string)\b")
_TYPE = r"[\w$.:]++"
# What follows a variable where it is bound: its type, or its value.
_TYPED = re.compile(r"[?!]?(?::(?![=:]) ?|(?:, \w++)*+ ++(?=[*\[A-Za-z]))(?P<type>[^=,;){\n]{1,120}+)")
_ASSIGNED = re.compile(r"(?:, ?\w++)*+ *+:?=(?!=|>) *+(?:await |new |try |&|\*)*+(?P<value>[^\n;]{1,200}+)")
_TYPE_BEFORE = re.compile(rf"(?<![\w.])(?P<type>[A-Z]{_TYPE})(?:<[^()=;]*>)?\?? ?[*&]? ?\$?\Z")
_WRAPPERS = ("None", "Optional", "Union", "Type", "Promise", "Option", "Result", "Box", "Arc", "Rc")
_MOST_BINDINGS = 40
_MOST_DECLARING_FILES = 4


class Receivers:
    def __init__(self, files: CodeFiles, modules: Modules, targets: Sequence[Target]) -> None:
        self._files = files
        self._targets = targets
        self._name = targets[0].name
        self._owners = {each.owner for each in targets}
        self._relatives = relatives_of(files, modules, targets)
        self._owner_words = {
            part.lower().decode() for owner in self._owners for part in analysis.parts(owner.encode())[-1:]
        }
        self._is_a_stranger = cache(self._is_unrelated_class)
        self._declared = cache(self._by_declaration)
        self._is_acquainted = cache(self._knows_the_owner)

    def judge(self, file: CodeFile, at: int, chain: Chain) -> Verdict:
        """`chain` ends with the member's name, which is at `at`."""
        if len(chain) == 1:
            is_key = file.code[at + len(chain[0]) :][:1] in (b":", b"=") or any(
                it.file.doc == file.doc for it in self._targets
            )
            if file.language == "rust" and self._imports_it(file):
                return Verdict.LIKELY
            if file.language in _NEEDS_A_RECEIVER:
                return Verdict.UNKNOWN if is_key and not self._targets[0].is_callable else Verdict.NAMESAKE
            return self._of_self(file, at)
        receiver = chain[-2]
        is_inside = file.language != "go" and (receiver != "cls" or enclosing_head(file.heads, file.code, at))
        if receiver in (*_SELF, *_SUPER) and len(chain) == 2 and is_inside:
            return self._of_self(file, at, is_super=receiver in _SUPER)
        if receiver == LITERAL:
            return Verdict.NAMESAKE
        verdict = None if receiver == EXPRESSION else self._of_receiver(file, at, chain[:-1])
        return self._by_resemblance(file, receiver) if verdict is None else verdict

    def _imports_it(self, file: CodeFile) -> bool:
        """As `use Ordering::*` does with a variant."""
        owned = (each for each in file.imports if each.module.rpartition(".")[2] in self._owners)
        return any(each.local in (self._name, EVERYTHING) for each in owned)

    def _of_self(self, file: CodeFile, at: int, *, is_super: bool = False) -> Verdict:
        head = enclosing_head(file.heads, file.code, at)
        if head is None:
            is_beside = any(each.file.doc == file.doc for each in self._targets)
            return Verdict.SURE if is_beside else self._by_resemblance(file, "")
        parents = [each[-1] for each in head.supertypes]
        if verdict := self._related(parents if is_super else [head.name]) or self._related(parents):
            return verdict
        if any(each.local == self._name for each in file.imports):
            return Verdict.LIKELY
        # A mixin, or the class around this one, may call what it does not have itself.
        may_borrow = re.search("Mixin|^\\(", head.name) or file.language not in _NEEDS_A_RECEIVER
        if is_super or file.declaring_lines(self._name) or (self._relatives.is_whole and not may_borrow):
            is_outer = may_borrow and any(each.file.doc == file.doc for each in self._targets)
            return Verdict.UNKNOWN if is_outer else Verdict.NAMESAKE
        return self._by_resemblance(file, "")

    def _related(self, names: Iterable[str]) -> Verdict | None:
        return max((self._relatives.by_name[name] for name in names if name in self._relatives.by_name), default=None)

    def _of_receiver(self, file: CodeFile, at: int, chain: Chain) -> Verdict | None:
        """None where nothing tells."""
        word = chain[-1].removesuffix("()").removesuffix("[]")
        if verdict := self._related([word, *(each.name for each in file.imports if each.local == word)]):
            return verdict
        if chain[-1].endswith("()"):
            return self._of_call(file, chain)
        if (verdict := self._by_binding(file, at, word, is_field=len(chain) > 1)) is not None:
            return verdict
        is_type = re.fullmatch(r"[A-Z]\w*[a-z]\w*", word) and file.language not in ("go", "csharp")
        is_foreign = is_type and not len(self._files.declaring(word)) and not self._is_bound(file, word)
        if is_type and (is_foreign or self._is_a_stranger(word)):
            return Verdict.NAMESAKE
        if len(chain) > 1:
            verdicts = (self._by_binding(each.file, len(each.file.text), word, is_field=True) for each in self._targets)
            return Verdict.LIKELY if Verdict.SURE in verdicts else None
        if file.language == "go":
            is_package = any((each.local or _go_package_name(each.module)) == word for each in file.imports)
            return Verdict.NAMESAKE if is_package else None
        if any(each.local == word and not each.name for each in file.imports) and file.language != "javascript":
            return Verdict.NAMESAKE  # a module. With `require`, that may be any object
        return Verdict.NAMESAKE if _BUILT_IN.fullmatch(word) else self._declared(file.doc, word)

    def _is_bound(self, file: CodeFile, word: str) -> bool:
        return f"{word} =".encode() in file.code or self._is_renamed(file, word)

    def _of_call(self, file: CodeFile, chain: Sequence[str]) -> Verdict | None:
        word = chain[-1].removesuffix("()")
        if verdict := self._related([word, word.removeprefix("New"), *chain[-2:-1]]):
            return verdict
        is_constructor = word[:1].isupper() and file.language in ("python", *SCRIPTS)
        if is_constructor and not len(self._files.declaring(word)) and not self._is_renamed(file, word):
            return Verdict.NAMESAKE
        verdict = self._of_type(file, word)
        return self._declared(file.doc, word) if verdict is None else verdict

    def _is_renamed(self, file: CodeFile, word: str) -> bool:
        return any(each.local == word != each.name for each in file.imports)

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
                if (verdict := self._of_value(file, assigned["value"])) is not None or not is_field:
                    return verdict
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
            return self._related(links)
        return self._of_call(file, [link.replace("\0", "()") for link in links])

    def _of_type(self, file: CodeFile, text: str) -> Verdict | None:
        words = re.findall(r"[A-Za-z_$][\w$]*", text)
        if verdict := self._related(words):
            return verdict
        if file.language == "go" and (foreign := re.fullmatch(r"\*\w+\.(\w+)", text.strip())):
            return Verdict.NAMESAKE if self._relatives.is_whole or not len(self._files.declaring(foreign[1])) else None
        if _BUILT_IN.match(text.strip().rpartition(".")[2] if "[" not in text else text.strip()):
            return Verdict.NAMESAKE
        kinds = [word for word in words if (word[0].isupper() or len(words) == 1) and word not in _WRAPPERS]
        return Verdict.NAMESAKE if kinds and all(map(self._is_a_stranger, kinds)) else None

    def _is_unrelated_class(self, kind: str) -> bool:
        """An alias, a type variable or an interface might still stand for the owner."""
        docs = self._files.declaring(kind, Mark.TYPE)[:_MOST_DECLARING_FILES].tolist() * self._relatives.is_whole
        for file in map(self._files.__getitem__, docs):
            for head in (head for head in file.heads if head.name == kind):
                line = file.code[file.code.rfind(b"\n", 0, head.at) + 1 : file.code.find(b"\n", head.at)]
                if re.search(rb"\b(?:class|struct|enum)\b", line) and b"Protocol" not in line:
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
        if any(verdicts):
            return min(Verdict.LIKELY, max(filter(None, verdicts)))
        return verdicts[0] if len(verdicts) == 1 else None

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


def _go_package_name(module: str) -> str:
    """By custom, `yaml` for each of `a/yaml`, `a/yaml.v3`, `a/yaml/v3` and `a/go-yaml`."""
    return re.sub(r"[./]v\d+$", "", module).rpartition("/")[2].removeprefix("go-")


def _result_in(line: str, word: str) -> str:
    """A declaring line without its name, its receiver and its parameters."""
    before, _, after = re.sub(r"^func \([^()]*\)", "", line).partition(word)
    return f"{before} {re.sub(r'^(?:<[^()]*>)?[(](?:[^()]|[(][^()]*[)])*[)]?', '', after)}".strip()
