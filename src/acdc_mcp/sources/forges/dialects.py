"""What differs between forges: hosts, variables, routes, and the fields of a repository."""

import re
from datetime import datetime
from typing import Any

from acdc_mcp.records import Record
from acdc_mcp.sources.forges.finder import ListedRepository

_SEGMENT = re.compile(r"(?!\.+\Z)[A-Za-z0-9_.+-]{1,255}(?<!\.git)")
_LONGEST_PATH = 1000


class Dialect(Record):
    name: str
    host: str
    """The well-known host, which needs no prefix."""
    api: str
    own_api: str
    """The API's path on one's own server."""
    routes: tuple[str, ...]
    """Each is tried if the one before is not found. They ask for an order that a push does not change."""
    variables: tuple[str, ...]
    """Those that hold a token for the well-known host."""
    own_variables: tuple[str, ...]
    host_variable: str
    """It names the one host that the token variables are for."""
    git_user: str
    """The user name that git must send with a token."""
    scope: str
    """What a token needs for a listing and for clones."""
    path_field: str = "full_name"
    time_field: str = "updated_at"
    fork_field: str = "fork"
    size_unit: int = 1024


GITHUB = Dialect(
    name="github",
    host="github.com",
    api="https://api.github.com",
    own_api="/api/v3",
    routes=("/orgs/{}/repos?per_page=100&sort=full_name", "/users/{}/repos?per_page=100&sort=full_name"),
    variables=("GH_TOKEN", "GITHUB_TOKEN"),
    own_variables=("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
    host_variable="GH_HOST",
    git_user="x-access-token",
    scope="the scope repo, or read access to Contents and Metadata",
    time_field="pushed_at",
)
GITHUB_PRIVATE_ROUTE = "/user/repos?per_page=100&sort=full_name&affiliation=owner,collaborator"
"""A user's route shows public repositories alone, even to that user."""
GITLAB = Dialect(
    name="gitlab",
    host="gitlab.com",
    api="https://gitlab.com/api/v4",
    own_api="/api/v4",
    routes=(
        "/groups/{}/projects?per_page=100&order_by=id&sort=asc&include_subgroups=true&with_shared=false",
        "/users/{}/projects?per_page=100&order_by=id&sort=asc",
    ),
    variables=("GITLAB_TOKEN",),
    own_variables=("GITLAB_TOKEN",),
    host_variable="GITLAB_HOST",
    git_user="oauth2",
    scope="the scopes read_api and read_repository",
    path_field="path_with_namespace",
    time_field="last_activity_at",
    fork_field="forked_from_project",
)
GITEA = Dialect(
    name="gitea",
    host="codeberg.org",
    api="https://codeberg.org/api/v1",
    own_api="/api/v1",
    # The first serves organisations too. The second is for a token that has their scope and not that of users.
    routes=("/users/{}/repos?limit=50", "/orgs/{}/repos?limit=50"),
    variables=("CODEBERG_TOKEN", "FORGEJO_TOKEN", "GITEA_TOKEN"),
    own_variables=("GITEA_TOKEN", "FORGEJO_TOKEN"),
    host_variable="GITEA_HOST",
    git_user="oauth2",
    scope="the scopes read:repository and read:user",
)
BITBUCKET = Dialect(
    name="bitbucket",
    host="bitbucket.org",
    api="https://api.bitbucket.org/2.0",
    own_api="",
    routes=("/repositories/{}?pagelen=100&sort=created_on",),
    variables=("BITBUCKET_TOKEN",),
    own_variables=(),
    host_variable="",
    git_user="x-token-auth",
    scope="the scope read:repository:bitbucket, and an API token needs the account's email in BITBUCKET_EMAIL",
    time_field="updated_on",
    fork_field="parent",
    size_unit=1,
)
DIALECTS = (GITHUB, GITLAB, GITEA, BITBUCKET)


def is_safe_path(path: str) -> bool:
    """Whether it can follow a host in a URL, and mean only a repository there."""
    return len(path) <= _LONGEST_PATH and all(map(_SEGMENT.fullmatch, path.split("/")))


def read_repository(dialect: Dialect, item: Any) -> ListedRepository | None:
    """None if it has no usable name. The other fields only order and filter, so one that is odd counts as absent."""
    path = item.get(dialect.path_field) if isinstance(item, dict) else None
    if not isinstance(path, str) or not is_safe_path(path):
        return None
    size = item.get("size")
    has_no_code = any(item.get(key) is True for key in ("empty", "empty_repo", "disabled"))
    return ListedRepository(
        path,
        size * dialect.size_unit if isinstance(size, int) and 0 < size < 1 << 50 else 0,
        _seconds(item.get(dialect.time_field)),
        is_fork=bool(item.get(dialect.fork_field)),
        is_archived=item.get("archived") is True or bool(item.get("marked_for_deletion_on")),
        is_empty=has_no_code or item.get("repository_access_level") == "disabled",
    )


def _seconds(text: Any) -> float:
    try:
        return max(0.0, datetime.fromisoformat(text).timestamp())
    except (TypeError, ValueError, OverflowError, OSError):
        return 0.0
