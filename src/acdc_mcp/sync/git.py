"""How git is started: deaf to the repository around it, to the user's hooks and to prompts."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from acdc_mcp.settings import VARIABLE_PREFIX
from acdc_mcp.sync.failures import SyncError

# Inherited, these would aim `reset --hard` at somebody's own work, or print credentials.
_DROPPED_VARIABLES = (
    VARIABLE_PREFIX,
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_TRACE", "GIT_CURL_VERBOSE"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_FIXED_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_LITERAL_PATHSPECS": "1",
    "LANGUAGE": "C",  # `failures` reads git's messages
}
_CONFIG = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.symlinks=false",
    "core.longpaths=true",
    "core.precomposeUnicode=false",  # on macOS, git would respell the paths that it is asked about
    "core.logAllRefUpdates=false",  # a reflog would keep every old commit alive
    "gc.auto=0",  # automatic upkeep detaches, and would outlive the lock
    "maintenance.auto=false",
    "fetch.unpackLimit=1",  # only a kept pack reports progress without a terminal
    "fetch.prune=false",
    "fetch.writeCommitGraph=false",
    "fetch.recurseSubmodules=false",
    "submodule.recurse=false",
    "clone.rejectShallow=false",
    "merge.verifySignatures=false",
    "merge.autoStash=false",
    f"diff.orderFile={os.devnull}",
)


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """For git, and for the workers that start it."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_DROPPED_VARIABLES)}
    return {**kept, **_FIXED_VARIABLES, **(extra or {})}


def command(clone: Path | None, *arguments: str) -> list[str]:
    """Naming the folders keeps git from finding an outer repository when a clone has lost its `.git`."""
    program = shutil.which("git")
    if program is None:
        raise SyncError("git is not on PATH", "Install git, or add its folder to PATH in the host's MCP settings.")
    place = ["-C", str(clone), f"--git-dir={clone / '.git'}", f"--work-tree={clone}"] if clone else []
    return [program, *place, *(word for setting in _CONFIG for word in ("-c", setting)), *arguments]
