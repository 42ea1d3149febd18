"""Tells translations and templates by their paths, and what speaks of the past, where an old name is right."""

import re

from acdc_mcp.index.roles import Role
from acdc_mcp.semantics.project import File

_ROLES = int(Role.HISTORY | Role.GENERATED | Role.VENDORED)
_PATH = re.compile(
    r"(?:^|/)(?:[-\w]*migrat[-\w]*|alembic|flyway|liquibase|change(?:s|logs?|sets?)(?:\.d)?|\.changeset"
    r"|news(?:fragments)?|releases?[-_]?notes|blog|_?posts/\d{4}[^/]*|adrs?|archived?|versioned_docs|cassettes|patches)/"
    r"|(?:^|/)public/build/"
    r"|(?:^|/)[^/]*(?:migrat|changelog)[^/]*$|(?:upgrad|releases|breaking)[^/]*\.(?:md|mdx|rst|adoc|txt)$"
    r"|\.(?:patch|diff|pot?|log|lockfile|svg)$|\d{4}-\d\d-\d\d",
    re.IGNORECASE,
)
_WORDS = re.compile(
    rb"(?i)\b(?:formerly|previously|deprecated|renamed|no longer|legacy|was removed|used to be)\b|^reserved "
)
TEMPLATE_FOLDER = re.compile(r"(?:^|/)(?:templates?|views|layouts|partials)/")
_TRANSLATIONS = re.compile(
    r"(?:^|/)(?i:locales?|i18n|l10n|langs?|translations?)/|[Ll]ocali[sz]ation/.*\.json$"
    r"|(?:^|/)(?:messages\w*\.properties|strings\.xml)$|\.(?:resx|arb|xlf|xliff)$"
)


def is_record(file: File) -> bool:
    """A changelog, a migration or a lock file, or a file that is made or copied and not written."""
    return bool(file.roles & _ROLES or _PATH.search(file.path))


def is_translation(file: File) -> bool:
    return bool(_TRANSLATIONS.search(file.path))


def tells_of_the_past(line: bytes) -> bool:
    return _WORDS.search(line) is not None
