"""What an upgrade breaks, as plain data."""

from dataclasses import dataclass
from functools import cache, partial

from acdc_mcp.analysis.checks.lines import BrokenLine, broken_lines
from acdc_mcp.analysis.checks.meanings import Reason
from acdc_mcp.analysis.upgrades.cures import cure_for
from acdc_mcp.analysis.upgrades.upgrade import Upgraded
from acdc_mcp.analysis.upgrades.upgraded_use import Touched
from acdc_mcp.library.package_versions import Upgrade
from acdc_mcp.semantics.arguments import Fault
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

    def lines(touched: list[Touched]) -> list[BrokenLine]:
        symbols = {(each.broken.name, each.broken.reason): each.symbol for each in touched}
        cured = []
        for each in broken_lines(each.broken for each in touched):
            keywords = [name for fault, name in each.faults if fault is Fault.UNKNOWN_KEYWORD]
            name = next(iter(keywords), each.detail or each.name)
            is_gone = each.reason in (Reason.GONE, Reason.MODULE_GONE)
            symbol = symbols[each.name, each.reason]
            cured.append(
                each._replace(cure=cure(name, symbol, is_gone=is_gone), home=symbol.file.path if symbol else "")
            )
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
