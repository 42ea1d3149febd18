"""An upgrade to a tag of an own repository. Each repository that requires it is held from its own pin to that tag."""

from collections.abc import Mapping
from dataclasses import replace

from acdc_mcp.analysis.unread import UnindexedFiles
from acdc_mcp.analysis.upgrades.report import UpgradeReport, upgrade_report
from acdc_mcp.analysis.upgrades.upgrade import Upgrader, Users
from acdc_mcp.analysis.verdict import Verdict, unsearched_sources
from acdc_mcp.errors import UsageError
from acdc_mcp.library.links import Link, Links
from acdc_mcp.library.package_versions import PackageVersion, Upgrade, split_wanted
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.navigation.opening import resolvers_for
from acdc_mcp.packages.ecosystem import loosely
from acdc_mcp.packages.manifests import Provided
from acdc_mcp.packages.projects import ECOSYSTEMS
from acdc_mcp.printable import quoted, some
from acdc_mcp.semantics.resolver import Resolvers

_MOST_PINS = 8
"""A process holds only a few more versions than this."""


def upgrade_to_tag(request: Request, wanted: str, repo: str) -> tuple[UpgradeReport, Verdict] | None:
    """None if no own repository provides the package, or if a workspace that is asked about has it installed."""
    name, tag = split_wanted(wanted)
    links, sources = Links(request), request.sources(repo)
    uses = _links_to(links, name, sources)
    installed = {
        loosely(it) for each in request.catalog().entries if each.is_package for it in (each.package, each.short)
    }
    if loosely(name) in installed and (not uses or any(each.kind is SourceKind.WORKSPACE for each in sources)):
        if listed := [each.user for each in uses if each.user.kind is not SourceKind.WORKSPACE]:
            request.budget.omit(f"These require it too, and were not checked: {some(listed, 3)}. Name them in `repo`.")
        return None
    if not uses:
        if _providers(links, name):
            raise UsageError(
                f"No repository that `repo` selects was found to require {quoted(name)}.", request.budget.omissions
            )
        return None
    provider, package = uses[0].provider, uses[0].package
    if len({(each.provider, each.package) for each in uses}) > 1:
        choices = sorted({f"{each.package.name} of {each.provider}" for each in uses})
        raise UsageError(f"{quoted(name)} could be: {some(choices, 8)}. Name one package or repository.")
    if not package.ecosystem.language:
        raise UsageError(f"Upgrades are not checked for {package.name}. compare_versions shows what changed in it.")
    try:
        new = links.version_for(uses[0]._replace(requirement=uses[0].requirement._replace(version=tag)))
    except UsageError:
        new = request.version(provider, tag)  # it takes a commit too, and its error names the nearest tags
    by_version, unsearched = _by_version(links, uses)
    reports, unread = [], []
    for old, users in by_version.items():
        scope = request.catalog().scope(tuple(users))
        files = UnindexedFiles(request, scope, users)
        words = {
            each.replace("/", ".").rpartition(".")[2]
            for each in links.dependencies.modules(package.ecosystem, package.name)
        }
        words |= package.ecosystem.import_words(package.name, ())
        files.add_those_holding(words)
        before, after = (_opened(request, users, provider, each, files) for each in (old, new))
        found = Upgrader(before, after, old, new, Users(users, package.ecosystem, package.name, words)).run()
        older, newer = (PackageVersion(each, _requirements(links, each, package)) for each in (old, new))
        reports.append(upgrade_report(found, after.project, Upgrade(older, newer, is_made=False)))
        unread += files.unread(words, [package.ecosystem.language])
    pins = sorted({each.requirement.version or each.requirement.range or "unpinned" for each in uses})
    report = replace(_joined(reports), old=f"{package.name} {some(pins, 5)}", new=tag)
    renamed = {each.name for each in links.dependencies.provided(new) if each.key == package.key}
    report.import_path = "".join(
        it for it in renamed if any(loosely(it) != loosely(each.requirement.name) for each in uses)
    )
    has_certain_break = any(each.is_certain for each in report.breaks)
    return report, Verdict(has_certain_break, not report.is_whole, unsearched + unsearched_sources(request), unread)


def _providers(links: Links, name: str) -> list[tuple[Name, Provided]]:
    """Those of a package of that name, or else all that a repository of that name provides."""
    dependencies = links.dependencies
    found = [each for ecosystem in ECOSYSTEMS for each in dependencies.providers(ecosystem, name)]
    return found or [(source, each) for source in dependencies.named(name) for each in dependencies.offered(source)]


def _links_to(links: Links, name: str, sources: tuple[Name, ...]) -> list[Link]:
    return [
        Link(each.source, each.requirements[0], provider, package)
        for provider, package in _providers(links, name)
        for each in links.dependencies.dependants({package.key: package.name}, set(sources))
        if not each.through and each.source != provider
    ]


def _by_version(links: Links, uses: list[Link]) -> tuple[Mapping[Name, list[Name]], list[str]]:
    """The users of each version, and those who could not be held to their own."""
    users: dict[Name, list[Name]] = {}
    versions: dict[str, Name | None] = {}
    astray = []
    for link in uses:
        if str(link) not in versions:
            versions[str(link)] = links.pinned(link, is_quiet=True) if len(users) < _MOST_PINS else None
        users.setdefault(versions[str(link)] or link.provider, []).append(link.user)
        if not versions[str(link)]:
            astray.append(f"the {link} of {link.user}")
    return users, astray


def _opened(request: Request, users: list[Name], provider: Name, version: Name, files: UnindexedFiles) -> Resolvers:
    links = Links(request)
    links.stand_ins, links.libraries = {provider: version}, {version}
    resolvers = resolvers_for(request, request.catalog().scope(tuple(users)), "", files.documents, links)
    resolvers.project.versions = {version.base: version}
    return resolvers


def _requirements(links: Links, version: Name, package: Provided) -> list[str]:
    declared = (each for group in links.dependencies.required(version).declared.values() for each in group)
    return [f"{it.name} {it.range}".strip() for it in declared if it.is_passed_on and it.folder == package.folder]


def _joined(reports: list[UpgradeReport]) -> UpgradeReport:
    return replace(
        reports[0],
        uses=sum(each.uses for each in reports),
        files=sum(each.files for each in reports),
        breaks=sorted((it for each in reports for it in each.breaks), key=lambda it: not it.is_certain),
        deprecated=[it for each in reports for it in each.deprecated],
        new_requirements=list(dict.fromkeys(it for each in reports for it in each.new_requirements or ())),
        not_analysed=[it for each in reports for it in each.not_analysed],
        is_whole=all(each.is_whole for each in reports),
    )
