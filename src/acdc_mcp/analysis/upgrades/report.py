"""What an upgrade breaks, as plain data."""

from dataclasses import dataclass
from functools import cache, partial

from acdc_mcp.analysis.checks.checker import Break
from acdc_mcp.analysis.checks.lines import BrokenLine, broken_line, one_for_each_line
from acdc_mcp.analysis.upgrades.cures import cure_for
from acdc_mcp.analysis.upgrades.upgrade import Upgraded
from acdc_mcp.library.package_versions import Upgrade
from acdc_mcp.semantics.project import Project


@dataclass
class UpgradeReport:
    old: str
    new: str
    uses: int
    files: int
    breaks: list[BrokenLine]
    deprecated: list[BrokenLine]
    in_packages: list[BrokenLine]
    new_requirements: list[str] | None
    """Those of the new version that the old one does not have in those words. None if they are not known."""
    not_analysed: list[str]
    is_whole: bool
    import_path: str
    """A Go module's, if it changes."""
    stale_types: str = ""
    """The installed `@types` package, if the new version has no types of its own to compare it with."""


def upgrade_report(found: Upgraded, after: Project, upgrade: Upgrade) -> UpgradeReport:
    old, new = upgrade.old, upgrade.new
    cure = cache(partial(cure_for, after, new.name))

    def lines(breaks: list[Break]) -> list[BrokenLine]:
        cured = []
        for each in one_for_each_line(breaks):
            home = each.symbol.file.path if each.symbol else ""
            its_cure = cure(each.word or each.name, each.symbol, is_gone=each.is_absence)
            cured.append(broken_line(each)._replace(cure=its_cure, home=home))
        return cured

    breaks = lines(found.breaks)
    deprecated = [it for it in lines(found.deprecated) if all(it[:3] != each[:3] for each in breaks)]
    is_known = old.requirements is not None and new.requirements is not None
    requirements = [it for it in new.requirements or () if it not in (old.requirements or ())] if is_known else None
    return UpgradeReport(
        str(old.name),
        new.name.version,
        found.uses,
        len(found.files),
        breaks,
        deprecated,
        lines(found.in_packages),
        requirements,
        found.unread,
        not after.budget.is_spent(),
        found.import_path,
    )
