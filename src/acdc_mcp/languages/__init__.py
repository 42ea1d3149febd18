"""One folder for each language. Its `__init__.py` has a `Language`, and a new folder is found without being listed.

This module and `outlines.py` are for all to use. What the folders hold is reached only through a language's hooks.
"""

import importlib
import os
import re
from functools import cache

from acdc_mcp.syntax.language import FOLDER, Language

_UNKNOWN = Language("", "", kind="", spaces_matter=True)


@cache
def all_languages() -> dict[str, Language]:
    """Every language, by its name. They are loaded by the first question about one."""
    folders = sorted(each.name for each in os.scandir(FOLDER) if each.is_dir() and each.name != "__pycache__")
    modules = (importlib.import_module(f"{__name__}.{each}") for each in folders)
    public = (each for module in modules for name, each in vars(module).items() if not name.startswith("_"))
    return {each.name: each for each in public if isinstance(each, Language)}


@cache
def _by_extension() -> dict[str, Language]:
    return {extension: each for each in all_languages().values() for extension in each.extensions.split()}


def language_named(name: str | None) -> Language:
    """Any other name gives a language that has no kind and no traits."""
    return all_languages().get(name or "", _UNKNOWN)


def language_of(path: str) -> str | None:
    """The language's name, or None if it is not supported. A `.h` file counts as C until its text is seen."""
    language = _by_path(path)
    return language.name if language else None


def language_for(path: str, text: bytes) -> Language | None:
    for each in all_languages().values():
        if each.recognised_by:
            extension, telling = each.recognised_by
            if path.endswith(extension) and re.search(telling, b"\n" + text):
                return each
    return _by_path(path)


@cache
def family_of(name: str) -> tuple[str, ...]:
    """The languages that share their names with this one, itself included."""
    family = language_named(name).family
    return tuple(each.name for each in all_languages().values() if each.family == family) if family else (name,)


def extensions_of(*names: str) -> tuple[str, ...]:
    return tuple(each for name in names for each in language_named(name).extensions.split())


def _by_path(path: str) -> Language | None:
    file_name = path.rpartition("/")[2]
    _, dot, extension = file_name.rpartition(".")
    return _by_extension().get(file_name) or _by_extension().get(dot + extension.lower() if dot else file_name)
