"""The truth for Rust, from the LSIF index that rust-analyzer writes. It needs the standard library's source."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from urllib.request import url2pathname

_ARGUMENTS = re.compile(r"(?:::<.*>)?\(")
# The moniker of a method is `crate::module::impl::Type::Trait::method` where it implements a trait.
_IMPLEMENTED = re.compile(r"::impl::\S+::(\w+::\w+)$")
_GENERICS = re.compile(r"<[^<>]*>")


def truth(checkout: Path) -> dict:
    index = subprocess.check_output(["rust-analyzer", "lsif", "."], cwd=checkout, stderr=subprocess.DEVNULL)
    vertices, edges = {}, defaultdict(lambda: defaultdict(list))
    for each in map(json.loads, index.splitlines()):
        if each["type"] == "vertex":
            vertices[each["id"]] = each
        else:
            edges[each["label"]][each["outV"]] += each.get("inVs") or [each["inV"]]

    files, names = [], {}
    for document, ranges in edges["contains"].items():
        file = Path(url2pathname(vertices[document]["uri"].removeprefix("file://")))
        if file.is_relative_to(checkout):
            files.append(file.relative_to(checkout).as_posix())
            names |= _names(files[-1], file.read_text("utf-8").split("\n"), [vertices[each] for each in ranges])

    def moniker(name):
        found = [vertices[each] for symbol in edges["next"][name] for each in edges["moniker"][symbol]]
        text = found[0]["identifier"] if found else ""
        while _GENERICS.search(text):
            text = _GENERICS.sub("", text)
        return text

    def targets(name):
        results = [each for symbol in edges["next"][name] for each in edges["textDocument/definition"][symbol]]
        own = [names[each][0] for result in results for each in edges["item"][result] if each in names]
        foreign = [f"foreign:{moniker(name)}"] if edges["next"][name] else []
        return [f"{each['path']}:{each['line']}" for each in own] or foreign

    of_traits = defaultdict(set)
    for name in names:
        if "::impl::" not in moniker(name):
            of_traits["::".join(moniker(name).split("::")[-2:])].update(targets(name))

    definitions, calls = [], []
    for name, (site, before, after) in names.items():
        if re.search(r"\bfn $", before):
            implemented = _IMPLEMENTED.search(moniker(name))
            is_method = re.search(r"::impl::|::[A-Z]\w*::\w+$", moniker(name))
            overrides = sorted(of_traits[implemented[1]]) if implemented else []
            definitions.append({**site, "kind": "method" if is_method else "function", "overrides": overrides})
        elif _ARGUMENTS.match(after) and targets(name) != [f"{site['path']}:{site['line']}"]:
            calls.append({**site, "targets": targets(name)})
    return {"files": files, "definitions": definitions, "calls": calls}


def _names(path, lines, ranges):
    """Each range that is one name, with the text before and after it on its line."""
    for each in ranges:
        start, end = each["start"], each["end"]
        if start["line"] == end["line"]:
            units = lines[start["line"]].encode("utf-16-le")
            first, last = 2 * start["character"], 2 * end["character"]
            before, name, after = (
                part.decode("utf-16-le") for part in (units[:first], units[first:last], units[last:])
            )
            if name.isidentifier():
                yield each["id"], ({"path": path, "line": start["line"] + 1, "name": name}, before, after)
