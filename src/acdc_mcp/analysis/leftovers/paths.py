"""Finds where the path of a moved or removed file is still written, whole or in part, with slashes or with dots."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import splitext

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.leftovers.lost import Lost, Sort
from acdc_mcp.analysis.leftovers.names import Place, holders
from acdc_mcp.analysis.leftovers.records import is_record
from acdc_mcp.analysis.leftovers.spellings import is_compound
from acdc_mcp.semantics.project import File, folders_above

_Steps = tuple[str, ...]
_PATH = re.compile(rb"[-\w\x80-\xff]+(?:[./]_?[-\w\x80-\xff]+)*")
_MOST_SEARCHES = 200


def path_places(changes: ChangeSet) -> Iterator[Place]:
    """A path is cut into steps at each slash and dot. What is written must end as a lost path does, and no other."""
    assert changes.pair
    project, olds = changes.after.project, {each.path: each for each in changes.edited if not is_record(each)}
    moves = [it for it in changes.pair.comparison.changes if it.old and it.old.path in olds and it.status != "changed"]
    if not moves:
        return
    source = next(iter(olds.values())).source
    files = replace(project.everything, is_selected=project.corpus.files_of({source})).files()
    present = {*(path for path, _ in files), *project.paths(source)} - {each.paths[0] for each in moves}
    present |= {folder for each in {it.rpartition("/")[0] for it in present} for folder in folders_above(each)}
    lost = dict(
        each for old, new in moves if old for each in _lost_paths(olds[old.path], new.path if new else "", present)
    )
    words = {_stem(each) for each in lost}
    alive = {it for path in present if _stem(path) in words for form in _forms(path) for it in _endings(form)}
    endings: dict[_Steps, tuple[str, File, str]] = {}
    for path, (home, now) in lost.items():
        for form in _forms(path):
            endings |= {each: (path, home, now) for each in _endings(form) if each not in alive}
    longest = max(map(len, endings), default=0)
    for file in _candidates(changes, lost):
        for found in _PATH.finditer(file.text) if not changes.is_late() else ():
            if not (found[0].count(b"/") or found[0].count(b".") or file.text[found.start() - 1] in b"\"'"):
                continue
            steps = _steps(found[0].decode())
            for end in range(len(steps), 0, -1):
                runs = (steps[start:end] for start in range(max(end - longest, 0), end))
                run = next((each for each in runs if each in endings or each in alive), None)
                if run in endings and _is_meant(found[0].decode(), run, endings[run][0], file.source == source):
                    path, home, now = endings[run]
                    yield Place(file, found.start(), Lost(path, now, Sort.TEXT, home))
                if run:
                    break


def _lost_paths(old: File, now: str, present: set[str]) -> Iterator[tuple[str, tuple[File, str]]]:
    """The file's old path and those of the folders that went with it, each with the file and its new path."""
    yield old.path, (old, now)
    if old.name.startswith("."):
        return  # such as `.gitkeep`, whose folder is made when the program runs
    for folder in folders_above(old.folder):
        if folder and folder not in present:
            rest = old.path[len(folder) :]
            yield folder, (old, now.removesuffix(rest) if now.endswith(rest) else "")


def _candidates(changes: ChangeSet, lost: dict[str, tuple[File, str]]) -> list[File]:
    """Where many files went with a folder, its name is sought in place of theirs."""
    words = {_stem(path) for path in lost}
    if len(words) > _MOST_SEARCHES:
        words = {_stem(path) for path in lost if path.rpartition("/")[0] not in lost}
    files = (file for word in sorted(words) if word for file in holders(changes.after.project, word))
    return list(dict.fromkeys(files))


def _steps(path: str) -> _Steps:
    """A template's file may start with an underscore that its users leave out."""
    return tuple(step.lstrip("_") for step in re.split(r"[./]", path) if step)


def _stem(path: str) -> str:
    return "".join(_steps(path.rpartition("/")[2])[:1])


def _forms(path: str) -> set[_Steps]:
    """With its extensions, without the last, and without any."""
    folder = path.rpartition("/")[0]
    return {_steps(path), _steps(splitext(path)[0]), (*_steps(folder), _stem(path))}


def _endings(steps: _Steps) -> Iterator[_Steps]:
    return (steps[start:] for start in range(len(steps)))


def _is_meant(written: str, run: _Steps, path: str, is_home: bool) -> bool:
    """The less of the path is written, the more the rest must agree, and the rarer its name must be."""
    steps, name = _steps(written), _steps(path.rpartition("/")[2])
    if _stem(path) not in run:
        return False
    has_folder = run.index(_stem(path)) > 0
    has_extension = len(name) > 1 and run[-len(name) :] == name
    if has_folder:
        return is_home or run[0] == _steps(path)[0]
    if not is_home:
        return False
    is_folder_of_path = len(name) == 1 and written.startswith(f"{path}/")
    return is_folder_of_path or (has_extension and (steps == run or is_compound(run[0])))
