"""A repository or a folder at a glance. It states only what the files show."""

import re
from collections import Counter

from acdc_mcp.analysis.overview.central import Central, most_used
from acdc_mcp.analysis.overview.manifests import BuildFile, entry_files, is_manifest, read_manifest
from acdc_mcp.analysis.reach.suites import Suites
from acdc_mcp.index.roles import Role
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.library.request import Request
from acdc_mcp.navigation.opening import resolvers_for
from acdc_mcp.navigation.routes import by_prefix, routes_in
from acdc_mcp.records import Record
from acdc_mcp.search.scope import Scope

_MOST_MANIFESTS = 6
_GUIDE = re.compile(
    r"(?i)(?:^|/)(?:(?:agents|claude|gemini|copilot-instructions|contributing|architecture|develop(?:ment|ers|ing)"
    r"|hacking)\.(?:md|rst|adoc|txt)|\.cursorrules)$"
)
_PROSE_LINE = re.compile(r"[A-Za-z*_\[][^<|=]*\w+ \w+ \w+")


class Overview(Record):
    files: int
    summary: str
    """The README's first paragraph of prose."""
    languages: Counter[str]
    folders: Counter[str]
    """The files in each. One that holds most of them is given by its subfolders."""
    tests: int
    test_commands: list[str]
    """Each runs a whole suite from the top of the repository. The largest is first."""
    guides: list[str]
    """The files that tell an agent or a contributor how to work here."""
    manifests: list[BuildFile]
    more_manifests: int
    entry_files: list[str]
    definitions: list[Central]
    routes: Counter[str]
    """How many routes there are below each of the first prefixes."""


def overview_of(request: Request, scope: Scope, folder: str) -> Overview:
    """`scope` is the files of one source in this folder, which is empty or ends in a slash."""
    resolvers = resolvers_for(request, scope)
    project, docs = resolvers.project, dict(scope.files())
    paths = sorted(docs, key=lambda path: (path.count("/"), path))
    roles = dict(zip(docs, scope.corpus.roles[list(docs.values())].tolist(), strict=True))
    main = [each for each in paths if not roles[each] & ~(Role.DATA | Role.DOC) and scope.mask[docs[each]]]
    manifests = [each for each in main if is_manifest(each) and not roles[each] & Role.DOC]
    readmes = (each for each in paths if each.removeprefix(folder).lower().startswith("readme"))
    extensions = Counter(each.rpartition("/")[2].rpartition(".")[2] for each in paths if "." in each.rpartition("/")[2])
    languages = Counter[str]()
    for extension, count in extensions.items():
        if (language := language_of(f".{extension}")) and language_named(language).is_code:
            languages[language] += count
    tests = Suites(project).tests_in(scope.names_among(scope.is_selected)[0]) if docs else {}
    suites = Counter(suite for file, suite in tests.items() if file.path in docs)
    return Overview(
        len(paths),
        next((_first_paragraph(project.of_doc(docs[each]).text.decode()) for each in readmes), ""),
        languages,
        _folders(paths, folder),
        sum(bool(each & Role.TEST) for each in roles.values()),
        list(filter(None, (each.plain_command() for each, _ in suites.most_common()))),
        list(filter(_GUIDE.search, (each for each in paths if not roles[each] & Role.VENDORED))),
        [read_manifest(project.of_doc(docs[each])) for each in manifests[:_MOST_MANIFESTS]],
        len(manifests[_MOST_MANIFESTS:]),
        entry_files(project, {each: docs[each] for each in main}),
        most_used(resolvers, scope),
        by_prefix([each for each in routes_in(resolvers, scope) if each.file.path.startswith(folder)]),
    )


def _first_paragraph(readme: str) -> str:
    paragraphs = (" ".join(each.split()) for each in re.split(r"\n\s*\n|\n[-=]{3,}\n", readme[:8000]))
    unlinked = (
        re.sub(r"\[([^\]\[]*)\](?:\([^)]*\)|\[[^\]]*\])", r"\1", each) for each in paragraphs if "![" not in each
    )
    return next((each for each in unlinked if _PROSE_LINE.match(each) and len(each) > 40), "")


def _folders(paths: list[str], folder: str) -> Counter[str]:
    inside = [each.removeprefix(folder) for each in paths if each.startswith(folder)]
    found = Counter(f"{folder}{each.partition('/')[0]}/" for each in inside if "/" in each and not each.startswith("."))
    for name, count in found.most_common(1):
        below = _folders(paths, name) if count > len(inside) / 2 or name.endswith("src/") else Counter[str]()
        if below.total() > count / 2:
            found = found + below
            del found[name]
    return found
