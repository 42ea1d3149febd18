"""Seeded edits to signatures, the lines that a compiler then rejects, and how far `impact --json` agrees."""

import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from functools import cache, partial

from benchmarks.client import PRODUCT, cache_flags
from benchmarks.impact.compilers import ERRORS
from benchmarks.impact.functions import apply, descendants, functions_in, is_test, line_of, parse
from benchmarks.navigation.oracles import go as go_oracle

COLUMNS = ("Certain breaks that are real", "Real breaks that are listed", "Real breaks that are certain", "Possible")
_MOST_MENTIONS = 150
"""A name that stands more often is not edited, since its lines would outweigh all others."""
_PARAMETER = {"python": "seeded: int", "typescript": "seeded: symbol", "go": "seeded complex64", "java": "Void seeded"}
_METHOD = {"typescript": "seeded{}(): void;", "go": "Seeded{}();", "java": "void seeded{}();"}
_FOLLOW_ON = re.compile(
    r"^TS(70\d\d|18046|2578|1225|2389|2391|2394)\b|(declared|imported.*) and not used|except\.never\.thrown"
    r"|already\.defined|duplicate method|other declaration of|Overloaded implementation"
)
"""Errors in an edited definition itself, and those that only follow from another."""
_NOT_IMPLEMENTED = re.compile(r"does.not.(implement|override)|implements|does not satisfy|impossible type")
_GO_MISMATCH = re.compile(
    r"(?P<type>\w+)(\[\S*\])? (does not (implement|satisfy) \S+ )?\((missing|wrong type for) method (?P<method>\w+)"
)
_IMPORT = re.compile(
    r"unknown import symbol|^TS(2305|2724|2614|2459|2460)\b|import\.static|cant.resolve.*kindname.static"
)


def draw_edits(clone, language, paths, count):
    """Each edited function with its edit. No two have one name, and no edit moves a line."""
    words = Counter(word for path in paths for word in re.findall(r"\w+", (clone / path).read_text("utf-8", "replace")))
    functions = [it for it in functions_in(clone, paths) if 2 < words[it.name] <= _MOST_MENTIONS]
    functions = [it for it in functions if not re.match(r"__|(constructor|init|main)$", it.name)]
    if language == "python":  # Pyright holds a call against overloads or a cache, not the function that runs
        texts = "".join((clone / path).read_text("utf-8", "replace") for path in paths)
        overloaded = set(re.findall(r"@[\w.]*(?:overload|cache).*\s+(?:async )?def (\w+)", texts))
        functions = [it for it in functions if it.name not in overloaded]
    drawn = {}
    for function in random.Random(1).sample(functions, len(functions)):
        make = (_rename, _add_parameter, _drop_parameter)[len(drawn) % 3]
        if len(drawn) < count and function.name not in drawn and (edit := make(function, language)):
            drawn[function.name] = (function, (function.path, *edit))
    return list(drawn.values())


def _rename(function, language):
    return function.name_node.end_byte, function.name_node.end_byte, "Seeded"


def _parameters(function):
    """Without the receiver. None where one more or less would not be plain."""
    node = function.node.child_by_field_name("parameters")
    is_property = re.match(rb"@.*(property|setter)", function.node.parent.text)
    is_property = is_property or re.match(rb"(\w+ )*[gs]et ", function.node.text)
    if node is None or is_property or re.search(rb"\.\.\.|[(,]\s*[*/]", node.text):
        return None
    return [each for each in node.named_children if not each.is_extra]


def _add_parameter(function, language):
    """It goes after the last that is required."""
    parameters = _parameters(function)
    if parameters is None or (language == "go" and not all(it.child_by_field_name("name") for it in parameters)):
        return None
    required = [it for it in parameters if not (it.child_by_field_name("value") or it.type == "optional_parameter")]
    if required:
        return required[-1].end_byte, required[-1].end_byte, f", {_PARAMETER[language]}"
    start = function.node.child_by_field_name("parameters").start_byte + 1
    return start, start, _PARAMETER[language] + (", " if parameters else "")


def _drop_parameter(function, language):
    parameters = _parameters(function)
    if not parameters or parameters[-1].text in (b"self", b"cls"):
        return None
    node = function.node.child_by_field_name("parameters")
    start = parameters[-2].end_byte if parameters[1:] else node.start_byte + 1
    return start, node.end_byte - 1, "\n" * node.text[start - node.start_byte :].count(b"\n")


def _new_methods(clone, language, paths, count):
    """Edits that give interfaces another method. In TypeScript, those that a class implements."""
    texts = "".join((clone / path).read_text("utf-8", "replace") for path in paths)
    places = []
    for path in (each for each in paths if not is_test(each) and language in _METHOD):
        for match in re.finditer(rb"(?:interface (\w+)[^{\n]*|type \w+ interface )\{\n", (clone / path).read_bytes()):
            if language == "go" or re.search(rf"implements .*\b{match[1].decode()}\b", texts):
                places.append((path, match.end() - 1))
    drawn = random.Random(1).sample(places, min(count, len(places)))
    return [(path, at, at, _METHOD[language].format(number)) for number, (path, at) in enumerate(drawn)]


def seed(clone, language, paths, count):
    """Edits the clone. Each real break is the lines by any of which it may be shown."""
    unjudged = {f"{path}:{line}" for path, line, *_ in ERRORS[language](clone, paths)}
    if language == "go":  # the compiler reads no file of another platform
        paths = sorted(set(paths) & set(go_oracle.truth(clone)["files"]))
    paths = [each for each in paths if b"@ts-nocheck" not in (clone / each).read_bytes()]
    drawn = draw_edits(clone, language, paths, count)
    apply(clone, [edit for _, edit in drawn] + _new_methods(clone, language, paths, count // 15))
    for function, (*_, text) in drawn:
        if "eeded" not in text:  # its body now lacks the parameter
            lines = range(function.line + bool(function.body), function.node.end_point[0] + 2)
            unjudged |= {f"{function.path}:{line}" for line in lines}
    edited, tree = {function.name: function for function, _ in drawn}, cache(partial(parse, clone))
    declared = _declarations(clone, paths)
    real = {}
    for path, line, column, message in ERRORS[language](clone, paths):
        if f"{path}:{line}" in unjudged or _FOLLOW_ON.search(message):
            continue
        node = tree(path).named_descendant_for_point_range((line - 1, column - 1), (line - 1, column - 1))
        places = [f"{path}:{each}" for each in (*_lines_of_names(node, edited), line)]
        words = [each.removesuffix("Seeded") for each in re.findall(r"\w+", message.partition("Did you mean")[0])]
        key = places[0]
        if _NOT_IMPLEMENTED.search(message):
            places += [edited[each].place for each in words if each in edited]
        if match := _GO_MISMATCH.search(message):  # it is one break, however often the type is converted
            key = match[0]
            places += declared[match["type"], ""] + declared[match["type"], match["method"]]
        if match := re.match(r'Cannot instantiate abstract class "(\w+)"', message):  # the class is what to mend
            places += declared[match[1], ""]
        real.setdefault(key, {"places": [], "message": message})["places"] += places
        if _IMPORT.search(message):
            for use in descendants(tree(path)):
                if use.type == "identifier" and use.text.decode() in set(words) & set(edited):
                    place = f"{path}:{line_of(use)}"
                    real.setdefault(place, {"places": [place], "message": message})
    return {"paths": paths, "real": list(real.values()), "unjudged": sorted(unjudged)}


def _declarations(clone, paths):
    """The places of each (type, ""), and in Go of each (type, method)."""
    found = defaultdict(list)
    for path in paths:
        for line, text in enumerate((clone / path).read_text("utf-8", "replace").split("\n"), 1):
            if match := re.match(r"\s*(?:type|class) (\w+)", text):
                found[match[1], ""].append(f"{path}:{line}")
            elif match := re.match(r"func \((?:\w+ )?\*?(\w+).*?\) (\w+)", text):
                found[match[1], match[2]].append(f"{path}:{line}")
    return found


def _lines_of_names(node, edited):
    """A compiler may point at an argument, a bracket or an annotation. The product gives the line with the name."""
    while node and not node.type.endswith(("block", "body")):
        name = node.child_by_field_name("name") or node.child_by_field_name("function")
        words = re.findall(r"\w+", name.text.decode()) if name else ()
        if words and (words[-1].removesuffix("Seeded") in edited or node.type.endswith("class_declaration")):
            yield name.end_point[0] + 1
            return
        node = node.parent


def cells(work, truth, shows_misses):
    command = [*PRODUCT, "impact", "--json", "--depth=1", f"--workspace={work / 'clone'}", *cache_flags(work, [])]
    reply = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    paths, unjudged = set(truth["paths"]), set(truth["unjudged"])
    listed = {f"{each['path']}:{each['line']}": each for each in reply["breaks"] if each["path"] in paths}
    real_places = {place for each in truth["real"] for place in each["places"]}
    listed = {place: each for place, each in listed.items() if place in real_places or place not in unjudged}
    certain = {place for place, each in listed.items() if each["certain"]}
    missed = [each for each in truth["real"] if listed.keys().isdisjoint(each["places"])]
    unsure = [each for each in truth["real"] if certain.isdisjoint(each["places"])]
    if shows_misses:
        for place in sorted(listed.keys() - real_places):
            label = "WRONG" if place in certain else "NOISE"
            print(f"  {label} {place}: {listed[place]['text'][:90]} | {listed[place]['reason']}")
        for each in unsure:
            print(f"  {'MISSED' if each in missed else 'UNSURE'} {each['places'][0]}: {each['message'][:170]!r}")
    real = len(truth["real"])
    shares = [(len(certain & real_places), len(certain)), (real - len(missed), real), (real - len(unsure), real)]
    return [*(f"{part / max(whole, 1):.3f} of {whole}" for part, whole in shares), str(len(listed) - len(certain))]
