"""Gets one version of an installed package with the user's own package manager, so that their login applies."""

import pkgutil
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from acdc_mcp.packages.installed import PUBLIC, Origin, Package
from acdc_mcp.packages.manager import Manager, RefusalError, missing_program
from acdc_mcp.packages.projects import ecosystem_of
from acdc_mcp.packages.registries import Claim, Setup, choose_registry, not_from_a_registry
from acdc_mcp.packages.survey import MetadataError, Survey
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import SyncError

_NEAR_ON_EACH_SIDE = 3


class Download(Record):
    installs: Sequence[Package]
    """Every install of the package."""
    version: str
    survey: Survey
    patience: float
    command: str
    """What the user can run to get it. It is empty if this process is that command, and so has the user's shell."""
    choice: str
    """The value of --package-registry."""

    def into(self, scratch: Path) -> Package:
        """It blocks. The scratch folder must lie outside every project."""
        name, version = self.installs[0].name, self.version.removeprefix("v")
        ecosystem = ecosystem_of(name)
        managers = [
            pkgutil.resolve_name(each)(name, self.survey, scratch, self.patience) for each in ecosystem.managers
        ]
        is_from_registry = all(each.origin in (Origin.REGISTRY, Origin.REPLACEMENT) for each in self.installs)
        if not is_from_registry or not re.fullmatch(managers[0].NAME, name.package, re.ASCII):
            raise not_from_a_registry()
        is_whole = re.fullmatch(managers[0].VERSION, version, re.ASCII)
        if not is_whole and not re.fullmatch(r"[0-9][0-9.]*", version):
            raise self._unknown(version, [])
        try:
            manager = self._directed(managers)
        except (MetadataError, ValueError) as error:
            reason = error if isinstance(error, MetadataError) else "its syntax is broken"
            raise SyncError(f"a file that tells its origin cannot be read: {reason}", "Mend it.") from None
        if not is_whole:  # such as 18, which a manager would take for a range
            raise self._unknown(version, _versions(manager, version))
        try:
            return manager.fetch(version)
        except RefusalError:
            listed = _versions(manager, version)
            if listed and not any(ecosystem.is_same_version(each, version) for each in listed):
                raise self._unknown(version, listed) from None
            raise

    def _directed(self, managers: Sequence[Manager]) -> Manager:
        """The manager to run, with the one registry that it is to ask. Any of them may have installed the package."""
        present = [each for each in managers if each.find(each.program)]
        if not present:
            raise missing_program([each.program for each in managers])
        setups = {each: each.setup() for each in present}
        mirrors = [each.default for each in setups.values() if each.default != PUBLIC] or [PUBLIC]
        extras = [*mirrors[1:], *(address for each in setups.values() for address in each.extras)]
        others = [address for each in setups.values() for address in each.others]
        first = present[0]

        def with_public_named(claim: Claim) -> Claim:
            """A user who asks the public registry beside a private one has no mirror of it."""
            is_public = claim.registry == PUBLIC or ("://" in claim.registry and first.is_public(claim.registry))
            if not is_public:
                return claim
            return replace(claim, registry=next(filter(first.is_public, extras), PUBLIC) if claim.is_locked else PUBLIC)

        claims = [with_public_named(each) for project in self.survey.projects for each in first.claims(project)]
        registry = choose_registry(claims, Setup(mirrors[0], extras, others), self.command, self.choice)
        knowing = (each for each, its in setups.items() if registry in (its.default, *its.extras, *its.others))
        manager = next(knowing, first)
        manager.registry = registry
        return manager

    def _unknown(self, version: str, listed: Sequence[str]) -> SyncError:
        order = ecosystem_of(self.installs[0].name).version_order
        ordered = sorted(set(listed), key=order)
        place = sum(order(each) < order(version) for each in ordered)
        if near := ordered[max(0, place - _NEAR_ON_EACH_SIDE) : place + _NEAR_ON_EACH_SIDE]:
            return SyncError(f"the registry has no version {quoted(version)}", f"The nearest are: {', '.join(near)}.")
        return SyncError(f"{quoted(version)} is not a whole version", "Name one exactly, such as 3.0.0.")


def _versions(manager: Manager, near: str) -> list[str]:
    with suppress(RefusalError):
        return manager.versions(near)
    return []
