"""The peer for the whole set: every test file whose imports lead to a changed file, as most test selectors find them.

Go selects whole packages. In Java a file also depends on the classes of its own package that it names.
"""

import posixpath
import re
from collections import defaultdict
from functools import cache

from benchmarks.impact.functions import is_test_file, source_paths

_PYTHON_IMPORT = re.compile(r"^\s*(?:from (\S+) import (\([^)]*\)|.*)|import (.*))", re.M)


def _python(path, text, files):
    modules = [".".join(path.split("/")[:count]) + ".conftest" for count in range(path.count("/") + 1)]
    for module, names, plain in _PYTHON_IMPORT.findall(text):
        if dots := len(module) - len(module.lstrip(".")):
            module = ".".join([*path.split("/")[:-dots], *filter(None, [module[dots:]])])
        modules += re.findall(r"[\w.]+", plain) or [f"{module}.{each}" for each in re.findall(r"[\w*]+", names)]
    loaded = {"/".join(it.strip(".").split(".")[: count + 1]) for it in modules for count in range(it.count(".") + 1)}
    return [top + each + end for each in loaded for top in ("", "src/") for end in (".py", "/__init__.py")]


def _typescript(path, text, files):
    for spelled in re.findall(r"""(?:from|import|require|mock)\s*\(?\s*["']((?:\.|[@~]/)[^"']*)["']""", text):
        starts = [posixpath.join(posixpath.dirname(path), spelled)] if spelled[0] == "." else []
        for start in starts or [spelled[2:], f"src/{spelled[2:]}"]:
            stem = re.sub(r"\.[jt]sx?$", "", posixpath.normpath(start))
            yield from (stem + each for each in (".ts", ".tsx", "/index.ts", "/index.tsx"))


def _go(path, text, files):
    imported = re.findall(r'^\s*(?:import )?(?:[\w.]+ )?"([^"\s]+\.[^"\s]+)"$', text, re.M)
    module = files["go.mod"]
    folders = {it[len(module) + 1 :] for it in imported if f"{it}/".startswith(f"{module}/")}
    folders.add(posixpath.dirname(path))
    return [each for folder in folders for each in files[folder] if not each.endswith("_test.go")]


def _java(path, text, files):
    words, folder = set(re.findall(r"\b[A-Z]\w+", text)), posixpath.dirname(path).rpartition("/java/")[2]
    packages = {
        folder,
        *(each.replace(".", "/") for each in re.findall(r"import (?:static )?([a-z.\d]+)\.[A-Z*]", text)),
    }
    named = (each for package in packages for each in files[package])
    return [each for each in named if posixpath.basename(each).removesuffix(".java") in words]


class Imports:
    def __init__(self, clone, language):
        paths, files = source_paths(clone, language), defaultdict(list)
        for path in paths:
            files[posixpath.dirname(path).rpartition("/java/")[2]].append(path)
        if (clone / "go.mod").exists():
            files["go.mod"] = re.search(r"^module (\S+)", (clone / "go.mod").read_text(), re.M)[1]
        find = {"python": _python, "typescript": _typescript, "go": _go, "java": _java}[language]
        self.tests, self._importers = set(filter(is_test_file, paths)), defaultdict(set)
        for path in paths:
            for each in find(path, (clone / path).read_text(errors="replace"), files):
                self._importers[each].add(path)
        self.selected = cache(self._select)

    def _select(self, *paths):
        reached = list(paths)
        for path in reached:
            reached += self._importers[path].difference(reached)
        return self.tests.intersection(reached)
