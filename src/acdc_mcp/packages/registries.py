"""Decides which one registry may hear a package's name."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from acdc_mcp.packages.installed import NO_REGISTRY, PUBLIC
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import Cause, SyncError


class Claim(Record):
    """What a file says about where a package comes from. A stranger may have written it."""

    registry: str
    file: Path
    is_locked: bool = True
    """False for a setting that tells only where the project looks for packages in general."""


class Setup(Record):
    """The registries in the user's own settings, as they spell them, which may be with a login."""

    default: str = PUBLIC
    """The one that stands in for the public registry."""
    extras: Sequence[str] = ()
    """Those that the manager asks as well."""
    others: Sequence[str] = ()
    """Those that it asks only when it is told to."""


def choose_registry(claims: Sequence[Claim], setup: Setup, command: str, choice: str = "") -> str:
    """Returns PUBLIC or an address from the user's settings, and never one that only the project names.

    `command` would run this download in the user's shell. It is empty if this process has that shell. `choice` is a
    part of an address, by which the user picks one of several.
    """
    if any(claim.registry == NO_REGISTRY for claim in claims):
        raise not_from_a_registry()
    locked = [claim.registry for claim in claims if claim.is_locked]
    named = locked or [*([claim.registry for claim in claims] or [PUBLIC]), *setup.extras]
    candidates = list(dict.fromkeys(identity(setup.default if each == PUBLIC else each) for each in named))
    chosen = [each for each in candidates if choice.rstrip("/") in each] or candidates
    if len(chosen) > 1:
        raise _several(chosen, command)
    if chosen == [PUBLIC] and (locked or not command):
        return PUBLIC
    if chosen == [PUBLIC]:
        raise SyncError(
            "no lock file records its registry, and this server sees no setting of yours that names one, so a "
            "private name might reach a public registry",
            f"Run `{command}` in your own shell, and ask again.",
            Cause.UNKNOWN,
        )
    for own in (setup.default, *setup.extras, *setup.others):
        if identity(own) == chosen[0]:
            return own
    raise _unknown(next(claim for claim in claims if identity(claim.registry) == chosen[0]), command)


def identity(address: str) -> str:
    """An address without its login, so that two spellings of one registry are equal."""
    parts = urlsplit(address)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}" if host else address


def not_from_a_registry() -> SyncError:
    reason = "it was installed from git, a path or an archive, so a registry's package of that name may be another"
    return SyncError(reason, "Add the package's repository to --git-repos-urls, and name a tag of that.")


def _shown(address: str) -> str:
    """Only the host, since a path may hold a token."""
    parts = urlsplit(identity(address))
    if parts.netloc:
        return f"{parts.scheme}://{parts.netloc[:100]}"
    return address if address.isalpha() else "a place that is no URL"


def _several(registries: Sequence[str], command: str) -> SyncError:
    return SyncError(
        f"it may have come from any of {len(registries)} registries ({', '.join(map(_shown, registries[:5]))}), "
        "and the wrong one must not hear its name",
        f"Run {f'`{command}`' if command else 'this again'} with --package-registry and the host or address of the "
        "right one, or keep a lock file that records it.",
        Cause.UNKNOWN,
    )


def _unknown(claim: Claim, command: str) -> SyncError:
    in_shell = f" If only your shell names it, run `{command}` there." if command else ""
    return SyncError(
        f"{claim.file} names the registry at {_shown(claim.registry)}, by an address that your own settings lack",
        f"If you trust it, add that address to your package manager's settings in your home folder.{in_shell}",
        Cause.UNKNOWN,
    )
