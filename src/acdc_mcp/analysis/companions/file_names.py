"""The evidence that lies in the names of files and folders."""

import re
from collections import defaultdict

from acdc_mcp.analysis.changes.change_set import module_word, path_word
from acdc_mcp.analysis.companions.evidence import Evidence, Signal
from acdc_mcp.analysis.leftovers.spellings import folded
from acdc_mcp.index.roles import Role
from acdc_mcp.semantics.project import File

_TEST_WORD = re.compile(r"^[Tt]ests?[_-]?|[._-](?:tests?|spec|e2e)$|(?:Tests?|IT|Spec)$")
_PART = re.compile(r"[A-Z]?[a-z]{3,}")


class FileNames:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._by_subject: dict[str, list[str]] = defaultdict(list)
        self._by_part: dict[str, list[str]] = defaultdict(list)
        for path in evidence.project.paths(evidence.source):
            self._by_subject[subject_of(path_word(path))].append(path)
            for part in _parts(path):
                self._by_part[part].append(path)

    def _about(self, name: str) -> list[File]:
        return self._evidence.at(self._by_subject.get(subject_of(name), []))

    def add_for_file(self, file: File, edited_text: str) -> None:
        evidence, namesakes = self._evidence, self._about(module_word(file))
        tests = [each for each in namesakes if each.roles & Role.TEST and not file.roles & Role.TEST]
        evidence.add(Signal.TEST, tests, file.path)
        evidence.add(Signal.NAMESAKE, [each for each in namesakes if each not in tests], file.path)
        evidence.add(Signal.FOLDER, evidence.project.files_in(file.source, file.folder), file.name)
        for word in sorted(set(re.findall(r"[\w-]{3,}", edited_text))):
            evidence.add(Signal.NAMED_IN_EDIT, self._about(word), file.path)
        for part in sorted(_parts(file.path)):
            evidence.add(Signal.PATH_WORD, evidence.at(self._by_part.get(part, [])), part)


def subject_of(stem: str) -> str:
    """`test_price_list`, `price-list.spec` and `PriceListTest` are about "pricelist"."""
    return folded(_TEST_WORD.sub("", stem))


def _parts(path: str) -> set[str]:
    """Its words, less the extension."""
    return {each.lower() for each in _PART.findall(path.rpartition(".")[0] or path)}
