"""Goes up from a type: to its supertypes, and to the member that it inherits from one of them."""

from collections.abc import Iterator, Sequence

from acdc_mcp.search.navigation.binding import Binder, Chain
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles, Target
from acdc_mcp.search.navigation.lookup import definitions_in, definitions_of
from acdc_mcp.search.navigation.modules import Modules
from acdc_mcp.search.navigation.subtypes import as_target
from acdc_mcp.search.scope import Scope
from acdc_mcp.syntax import QualifiedName

Lineage = tuple[Target, ...]
"""From a type up to one of its ancestors."""

_DEEPEST = 12
_MOST_ANCESTORS = 60
_MOST_NAMESAKES = 30


def ancestors(files: CodeFiles, modules: Modules, start: Target) -> list[Lineage]:
    """In the order in which members are looked for. A base that two parents share comes after both."""
    found: list[Lineage] = []

    def visit(lineage: Lineage) -> None:
        for parent in _parents(files, modules, lineage[-1]):
            if len(lineage) < _DEEPEST and len(found) < _MOST_ANCESTORS and _key(parent) not in map(_key, lineage):
                found.append((*lineage, parent))
                visit(found[-1])

    visit((start,))
    last_places = {_key(each[-1]): place for place, each in enumerate(found)}
    return [found[place] for place in sorted(last_places.values())]


def _key(target: Target) -> tuple[int, str]:
    return target.file.doc, target.name


def _parents(files: CodeFiles, modules: Modules, child: Target) -> Iterator[Target]:
    chains = [chain for head in child.file.heads if head.name == child.name for chain in head.supertypes]
    for chain in dict.fromkeys(chains):
        if parent := _resolve(files, modules, child, chain):
            yield parent


def _resolve(files: CodeFiles, modules: Modules, child: Target, chain: Chain) -> Target | None:
    file = child.file
    name = (
        next((each.name for each in file.imports if (each.local,) == chain and each.name != "default"), "") or chain[-1]
    )
    docs = sorted(files.declaring(name).tolist(), key=lambda doc: files.corpus.name_of(doc) != file.source)
    choices = [
        as_target(other, head)
        for other in map(files.__getitem__, docs[:_MOST_NAMESAKES])
        for head in other.heads
        if head.name == name and (other.doc, name) != _key(child)
    ]
    verdicts = [Binder(files, modules, [each]).judge(file, chain) for each in choices]
    return choices[verdicts.index(max(verdicts))] if any(verdicts) else None


def inherited(files: CodeFiles, modules: Modules, scope: Scope, name: QualifiedName) -> tuple[list[Target], str]:
    """The definitions that `Sub.member` stands for, and a note with the chain of types that leads there."""
    for doc, definition in definitions_of(scope, ".".join(name.qualifiers), files.budget, most=3):
        if Target(files[doc], definition).is_type:
            for lineage in ancestors(files, modules, Target(files[doc], definition)):
                if members := _members(files, lineage[-1], name.name):
                    chain = " → ".join(each.name for each in lineage)
                    return members, f"{lineage[0].name} inherits {name.name} from {lineage[-1].name}: {chain}."
    return [], ""


def _members(files: CodeFiles, owner: Target, name: str) -> list[Target]:
    """In Go, a type's methods may be in any file of its package."""
    places: Sequence[CodeFile] = [owner.file]
    if owner.file.language == "go":
        docs = files.in_source_of(owner.file, files.matches(name).docs).tolist()
        places = [files[doc] for doc in docs if files.path(doc).rpartition("/")[0] == owner.file.folder]
    wanted = QualifiedName((owner.name,), name)
    found = (Target(file, each) for file in places for each in definitions_in(file.source, file.document, wanted))
    return [each for each in found if each.owner == owner.name]
