"""Finds where the path of a moved or removed file is still written, whole or in part, with slashes or with dots."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import islice
from posixpath import splitext

from acdc_mcp.analysis.changes.change_set import ChangeSet
from acdc_mcp.analysis.leftovers.lost import Lost, Sort
from acdc_mcp.analysis.leftovers.names import NameSearch, Place
from acdc_mcp.analysis.leftovers.records import TEMPLATE_FOLDER, is_record
from acdc_mcp.analysis.leftovers.spellings import is_compound, spellings
from acdc_mcp.semantics.project import folders_above

_Steps = tuple[str, ...]
_PATH = re.compile(rb"(?<![-\w\x80-\xff])[-\w\x80-\xff]++(?:[./][-\w\x80-\xff]++)++")
_MOST_SEARCHES = 200
_MOST_STEPS = 16


def path_places(changes: ChangeSet, search: NameSearch) -> list[Place]:
    """A path is cut into steps at each slash and dot. What is written must end as a lost path does, and no other."""
    lost, present = _lost_and_present(changes)
    words = {_stem(each) for each in lost}
    endings: dict[_Steps, Lost | None] = {ending: lost[path] for path in lost for ending in _endings(path)}
    endings |= {ending: None for path in present if _stem(path) in words for ending in _endings(path)}
    if len(words) > _MOST_SEARCHES:  # a folder's name is then sought in place of those of the files that went with it
        words = {_stem(path) for path in lost if path.rpartition("/")[0] not in lost}
    places = []
    for file in dict.fromkeys(file for word in sorted(words) for file in search.holding(word)):
        if changes.is_late():
            break
        for found in _PATH.finditer(file.text):
            written = found[0].decode()
            run = _last_run(_steps(written)[-_MOST_STEPS:], endings)
            if (path := endings.get(run)) and _is_meant(written, run, path.name, file.source == path.home.source):
                places.append(Place(file, found.start(), path))
    places += _in_markup(lost, present, search)
    # A removed file that git now ignores is made by a build, and is rightly still named.
    made = {each.lost for each in places if each.file.name == ".gitignore" and not each.lost.replacement}
    return [each for each in places if each.lost not in made and not (search.is_code(each) or _is_url_of_page(each))]


def _is_url_of_page(place: Place) -> bool:
    """`"/settings/features"` is not the template `views/settings/features.html`, unless it is rendered there."""
    written, line = _PATH.match(place.file.text, place.at), place.before.rpartition(b"\n")[2]
    if not (written and line.endswith((b'"/', b"'/")) and TEMPLATE_FOLDER.search(place.lost.name)):
        return False
    return b"." not in written[0] and not re.search(rb"render|include|partial|extends|import|from|require", line)


def _in_markup(lost: dict[str, Lost], present: set[str], search: NameSearch) -> Iterator[Place]:
    """Markup names `components/UserCard.vue` as `user-card`, and `controllers/menu_controller.js` as `menu`."""
    names = {_markup_name(path): each for path, each in islice(lost.items(), _MOST_SEARCHES) if each.home.path == path}
    for name in sorted(names.keys() - map(_markup_name, present)):
        path, role = names[name], re.escape(_role(names[name].name))
        as_value = rf"""|{role}["']?(?:=|: )["'][-\w ]*?""" if role else ""
        pattern = re.compile(rf"(?:<(?=\w+-){as_value})\b{re.escape(name)}(?![-\w])".encode())
        files = (each for each in search.holding(name) if each.source == path.home.source and not each.traits.kind)
        yield from (Place(file, it.end(), path) for file in files for it in pattern.finditer(file.text))


def _role(path: str) -> str:
    """What its folder says that a file is, such as a "controller"."""
    return "".join(path.split("/")[-2:-1]).removesuffix("s")


def _markup_name(path: str) -> str:
    return spellings(_stem(path))[-1].removesuffix(f"-{_role(path)}")


def _last_run(steps: _Steps, known: Container[_Steps]) -> _Steps:
    """Of the known runs that end last, the longest. More may follow it, as a function follows its module."""
    runs = (steps[start:end] for end in range(len(steps), 0, -1) for start in range(end))
    return next((each for each in runs if each in known), ())


def _lost_and_present(changes: ChangeSet) -> tuple[dict[str, Lost], set[str]]:
    """The files and folders that are gone, by their paths, and if there are any, the paths of those that are there."""
    assert changes.pair
    project, olds = changes.after.project, {each.path: each for each in changes.edited if not is_record(each)}
    gone = (each for each in changes.pair.comparison.changes if each.status in ("removed", "moved"))
    moves = {olds[old.path]: new.path if new else "" for old, new in gone if old and old.path in olds}
    if not moves:
        return {}, set()
    source = next(iter(moves)).source
    files = replace(project.everything, is_selected=project.corpus.files_of({source})).files()
    present = {*(path for path, _ in files), *project.paths(source)} - {each.path for each in moves}
    present |= {folder for each in {it.rpartition("/")[0] for it in present} for folder in folders_above(each)}
    lost = {}
    for old, now in moves.items():
        lost[old.path] = Lost(old.path, now, Sort.TEXT, old)
        is_placeholder = old.name.startswith(".")  # as `.gitkeep` is, whose folder is made when the program runs
        for folder in folders_above(old.folder):
            if folder and folder not in present and not is_placeholder:
                rest = old.path[len(folder) :]
                lost[folder] = Lost(folder, now.removesuffix(rest) if now.endswith(rest) else "", Sort.TEXT, old)
    return lost, present


def _steps(path: str) -> _Steps:
    """A template's file may start with an underscore that its users leave out."""
    return tuple(step.lstrip("_") for step in re.split(r"[./]", path) if step)


def _stem(path: str) -> str:
    return "".join(_steps(path.rpartition("/")[2])[:1])


def _endings(path: str) -> Iterator[_Steps]:
    """Of the path with its extensions, without the last, and without any."""
    for steps in {_steps(path), _steps(splitext(path)[0]), (*_steps(path.rpartition("/")[0]), _stem(path))}:
        yield from (steps[start:] for start in range(len(steps)))


def _is_meant(written: str, run: _Steps, path: str, is_home: bool) -> bool:
    """The less of the path is written, the more the rest must agree, and the rarer its name must be."""
    steps, name = _steps(written), _steps(path.rpartition("/")[2])
    if _stem(path) not in run:
        return False
    has_folder = run.index(_stem(path)) > 0
    has_extension = len(name) > 1 and run[-len(name) :] == name and f".{name[-1]}" in written
    if has_folder:
        is_distinct = has_extension or is_compound(_stem(path)) or steps[0] == run[0]
        return run[0] == _steps(path)[0] or (is_home and is_distinct)
    if not is_home:
        return False
    is_folder_of_path = len(name) == 1 and written.startswith(f"{path}/")
    return is_folder_of_path or (has_extension and (steps == run or is_compound(run[0])))
