"""The `repo` argument, as agents type it."""

import re
from collections.abc import Sequence

from acdc_mcp.errors import UsageError
from acdc_mcp.names import Name
from acdc_mcp.printable import quoted

_MOST_LISTED = 30


def _listed(names: Sequence[Name]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more (see list_repos)" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(str, names[:_MOST_LISTED])) + more


def matching_names(names: Sequence[Name], repo: str) -> list[Name]:
    """The names that hold `repo`, which may also be spelled as a URL or a path."""
    if not repo:
        return list(names)
    as_name = re.sub(r"^(?:\w+://)?(?:[^/@]*@(?=[^/]*[/:]))?|(?:\.git)?/*$", "", repo).lstrip("/").replace("#", "@")
    for wanted in (repo, as_name, as_name.replace(":", "/")):
        if found := [name for name in names if wanted.lower() in str(name).lower()]:
            return found
    raise UsageError(f"No repository's name holds {quoted(repo)}. The names are: {_listed(names)}.")


def one_name(names: Sequence[Name], repo: str) -> Name:
    """An exact name wins, then a unique substring, then a unique ending such as `flask` for `pallets/flask`."""
    found = matching_names(names, repo)
    ending = "/" + repo.lower().strip("/")
    exact = [name for name in found if str(name) == repo]
    for choice in (exact, found, [name for name in found if f"/{name}".lower().endswith(ending)]):
        if len(choice) == 1:
            return choice[0]
    raise UsageError(f"`repo` must name one repository. It could be: {_listed(found)}.")
