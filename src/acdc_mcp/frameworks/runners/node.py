"""Vitest, Jest, Playwright and Cypress, and whatever else a `package.json` runs as its script `test`."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from posixpath import relpath

from acdc_mcp.frameworks.runners.runner import Folder, Runner, as_arguments
from acdc_mcp.languages import extensions_of
from acdc_mcp.semantics.project import File, join, normalized

_SCRIPTS = extensions_of("javascript", "typescript", "tsx")
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_RUN_PROGRAM = {"npm": ["npx"], "pnpm": ["pnpm", "exec"], "yarn": ["yarn"], "bun": ["bun", "x"]}
_RUN_SCRIPT = {"npm": ["npm", "test", "--"], "pnpm": ["pnpm", "test"], "yarn": ["yarn", "test"]}
_SET_UP = re.compile(r"""(?:setupFiles\w*|globalSetup|globalTeardown)["']?\s*:\s*(\[.*?\]|[^\n]*)""", re.DOTALL)


def _manager(folder: Folder) -> str:
    return next((name for lock, name in _MANAGERS.items() if folder.has_lock(lock)), "npm")


def _test_script(folder: Folder) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(folder.text("package.json").removeprefix("\ufeff"))["scripts"]["test"])
    return ""


class TestScript(Runner):
    """We do not know what such a script takes, so it always runs the whole suite."""

    extensions = _SCRIPTS
    test_names = re.compile(r"[._-](?:tests?|spec)(?:-d)?\.\w+$")
    test_marks = re.compile(rb"""(?m)^[ \t]*(?:describe|it|test)(?:\.\w+)*[(`]""")
    test_functions = re.compile("(?!)")
    program_starters = ("child_process", "execa", "playwright", "puppeteer", "cy")
    settings = re.compile(
        r"package(?:-lock)?\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|npm-shrinkwrap\.json|\.npmrc"
        r"|[jt]sconfig.*\.json|(?:vite|vitest|jest|babel|playwright|cypress)\.(?:.*config|workspace).*"
        r"|\.(?:babel|swc|mocha|nvm)rc.*"
    )

    def starts_in(self, folder: Folder) -> bool:
        script = _test_script(folder)
        return bool(script) and not script.startswith("echo ")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        return [_manager(folder), "run", "test"]


class Playwright(TestScript):
    """It starts in the folder that a config names as its `testDir`, since the tests around that have another runner."""

    def starts_in(self, folder: Folder) -> bool:
        return bool(self._config(folder))

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        filters = [] if is_all else [re.sub(r"[^\w/-]", ".", each) for each in as_arguments(paths)]  # they are regexes
        return [*_RUN_PROGRAM[_manager(folder)], "playwright", "test", "-c", self._config(folder), *filters]

    def _config(self, folder: Folder) -> str:
        for above, name in product(folder.upwards(), (f"playwright.config{each}" for each in _SCRIPTS)):
            named = re.search(r"""testDir:[^"'\n]*["'](.+?)["']""", above.text(name))
            if named and normalized(above.path, named[1]) == folder.path:
                return relpath(f"/{join(above.path, name)}", f"/{folder.path}")
        return ""


class Cypress(TestScript):
    """It starts in the folder `cypress` beside its config, since the tests around that have another runner."""

    def starts_in(self, folder: Folder) -> bool:
        configs = (f"cypress.config{each}" for each in _SCRIPTS)
        return folder.path.rpartition("/")[2] == "cypress" and folder.upwards()[1].has(*configs)

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        words = [*_RUN_PROGRAM[_manager(folder)], "cypress", "run", "--project", ".."]
        if is_all or any(re.search(r"[^\w./ -]", each) for each in paths):  # they are globs, with commas between
            return words
        return [*words, "--spec", ",".join(as_arguments(paths))]


class Vitest(TestScript):
    program, configs = "vitest", ("vitest.config", "vitest.workspace", "vite.config")
    always: tuple[str, ...] = ("--run",)
    before_paths: tuple[str, ...] = ()
    takes_folders = True

    def starts_in(self, folder: Folder) -> bool:
        if named := re.findall(r"\b(?:vitest|jest|mocha|ava|node --test)\b", _test_script(folder)):
            return self.program in named
        return folder.has(*self._named(self.configs[:1])) or f'"{self.program}"' in folder.text("package.json")

    def command(self, folder: Folder, paths: Sequence[str], is_all: bool) -> list[str]:
        """Goes through the project's script where that only adds variables or options, since tests may need those."""
        manager, script = _manager(folder), _test_script(folder)
        start = rf"(?:\w+=\S+ |cross-env |node (?:--\S+ )+)*(?:\S*/)?{self.program}(?:\.js)?(?: run)?"
        is_simple = re.fullmatch(rf"{start}(?: (?:--config|-c) \S+| --(?!watch|ui|coverage)[\w.=/-]+)*", script)
        if is_simple and script not in (self.program, f"{self.program} run"):
            missing = [each for each in self.always if each not in script]
            words = [*_RUN_SCRIPT.get(manager, [manager, "run", "test"]), *missing]
        else:
            words = [*_RUN_PROGRAM[manager], self.program, *(each.lstrip("-") for each in self.always)]
        return words if is_all else [*words, *self.before_paths, *as_arguments(paths)]

    def set_up_folder(self, root: Folder, file: File) -> Folder | None:
        stem = re.escape(file.name.rpartition(".")[0])
        lists = _SET_UP.findall(root.text("package.json", *self._named(self.configs)))
        is_listed = any(re.search(rf"""["'/]{stem}(?:\.\w+)?["']""", each) for each in lists)
        return root if is_listed or file.name.startswith("setupTests.") else None

    @staticmethod
    def _named(stems: Sequence[str]) -> list[str]:
        return [stem + extension for stem in stems for extension in (*_SCRIPTS, ".json")]


class Jest(Vitest):
    program, configs = "jest", ("jest.config", "jest.config.base", "jest.preset")
    always, before_paths = (), ("--runTestsByPath",)
    takes_folders = False
