"""How many of the definitions that Universal Ctags lists are found at the same line.

    python -m benchmarks.symbols python=flask go=gin [--misses]

Counts functions, methods, classes and types. `LEFT_OUT` says which tags do not count; the table gives the share both
without and with those that Ctags mislabels. Every tag is looked for in its file's outline, and a seeded sample of them
through `find_symbol`, by bare name, with no filter and with room for any reply.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from acdc_mcp.languages import language_of
from acdc_mcp.languages.outlines import outline
from acdc_mcp.syntax.qualified_name import QualifiedName
from benchmarks.cache import Cache
from benchmarks.client import Client
from benchmarks.upstreams import regular_files

TARGET = 0.95
CTAGS_KINDS = {
    "python": ("Python", "class function member"),
    "go": ("Go", "func interface methodSpec struct talias type"),
    "javascript": ("JavaScript", "class function generator getter method setter"),
    "typescript": ("TypeScript", "alias class enum function generator interface method"),
    "java": ("Java", "annotation class enum interface method"),
    "rust": ("Rust", "enum function interface method struct typedef"),
    "c": ("C", "enum function struct typedef union"),
    "cpp": ("C++", "class enum function struct typedef union"),
    "csharp": ("C#", "class enum interface method struct typedef"),
    "ruby": ("Ruby", "class method module singletonMethod"),
    "php": ("PHP", "class function interface trait"),
    "kotlin": ("Kotlin", "class interface method object typealias"),
    "bash": ("Sh", "function"),
}
_ALSO_READS = {"cpp": "c", "typescript": "tsx"}
_MADE_UP_NAME = re.compile(r"__anon[0-9a-f]+|Anonymous(?:Function|Class)[0-9a-f]+|<lambda>|<anonymous>")
# By language and kind, the source lines on which a tag is not what Ctags calls it.
_MISLABELLED = {
    ("bash", "function"): r"=\(\)",
    ("javascript", "class"): r"^(?!.*\b(?:class|function)\b)",
    ("kotlin", "method"): r"\{ \(?(?:\w+, )*NAME\b[^{}]*->|\bfor \(\(?(?:\w+, )*NAME\b",
}
LEFT_OUT = (
    "Never counted: the names that Ctags makes up for anonymous functions, classes and types.\n"
    "Mislabelled: Bash's empty arrays, `a=()`, which it calls functions; "
    "JavaScript classes on a line with neither `class` nor `function`, which are object literals; "
    "and Kotlin lambdas and `for` loops, which it calls methods and names after their variable."
)


@dataclass(frozen=True)
class Tag:
    path: str
    line: int
    name: str
    kind: str


def is_in_outline(checkout: Path, tag: Tag) -> bool:
    return (QualifiedName.parse(tag.name).name, tag.line) in _names_and_lines(checkout / tag.path)


@lru_cache(maxsize=1)
def _names_and_lines(path: Path) -> set[tuple[str, int]]:
    found = outline(path.name, read(path))
    return {(definition.name, definition.line) for definition in found.definitions} if found else set()


def is_served(client: Client, tag: Tag) -> bool:
    hit = re.compile(rf"^## .+: {re.escape(tag.path)}\n(?:.+\n)*?{tag.line}: ", re.MULTILINE)
    name = QualifiedName.parse(tag.name).name
    return bool(name) and any(map(hit.search, client.pages("find_symbol", name=name, limit=100)))


def share_served(checkout: Path, tags: list[Tag], count: int) -> float:
    sample = random.Random(0).sample(tags, min(count, len(tags)))
    with tempfile.TemporaryDirectory() as work:
        cache = Cache(Path(work), [checkout.resolve()])
        cache.sync()
        with cache.serve("env", "ACDC_MCP_MAX_REPLY_SIZE=1MB") as client:
            return sum(is_served(client, tag) for tag in sample) / len(sample)


def read(path: Path) -> bytes:
    return path.read_bytes().decode("utf-8-sig", errors="replace").replace("\r\n", "\n").encode()


def source_files(language: str, checkout: Path) -> list[str]:
    """Without links, which the product never follows."""
    wanted = {language, _ALSO_READS.get(language, language)}
    return [path for *_, path in regular_files(checkout) if language_of(path) in wanted]


def ctags(language: str, checkout: Path, paths: list[str]) -> Iterator[Tag]:
    parser, kinds = CTAGS_KINDS[language]
    command = ["ctags", "--options=NONE", f"--language-force={parser}", "--output-format=json", "--fields=+nK"]
    command += ["--sort=no", "-L", "-", "-f", "-"]
    output = subprocess.run(command, cwd=checkout, input="\n".join(paths), check=True, capture_output=True, text=True)
    for entry in map(json.loads, output.stdout.splitlines()):
        if entry.get("kind") in kinds.split() and not _MADE_UP_NAME.fullmatch(entry["name"]):
            yield Tag(entry["path"], entry["line"], entry["name"], entry["kind"])


def is_mislabelled(language: str, checkout: Path, tag: Tag) -> bool:
    if not (pattern := _MISLABELLED.get((language, tag.kind))):
        return False
    line = read(checkout / tag.path).split(b"\n")[tag.line - 1].decode()
    return bool(re.search(pattern.replace("NAME", re.escape(tag.name)), line))


def megabytes_a_second(checkout: Path, paths: list[str]) -> float:
    texts = [read(checkout / path) for path in paths]
    outline(paths[0], texts[0])  # Loads the grammar.
    started = time.process_time()
    for path, text in zip(paths, texts, strict=True):
        outline(path, text)
    return sum(map(len, texts)) / 1e6 / (time.process_time() - started)


def measure(language: str, checkout: Path, sample: int) -> tuple[str, list[Tag], bool]:
    """The table's row, the misses, and whether the target is met."""
    paths = source_files(language, checkout)
    if not paths:
        raise SystemExit(f"{checkout} has no {language} files")
    tags = list(ctags(language, checkout, paths)) if language in CTAGS_KINDS else []
    missing = {tag for tag in tags if not is_in_outline(checkout, tag)}
    counted = [tag for tag in tags if not is_mislabelled(language, checkout, tag)]
    misses = [tag for tag in counted if tag in missing]
    found = len(counted) - len(misses)
    counts = "– | – | – | – | – | –"
    if counted:
        share_of_all = sum(tag not in missing for tag in tags) / len(tags)
        served = share_served(checkout, counted, sample)
        counts = f"{len(counted):,} | {found:,} | {found / len(counted):.1%} | {served:.1%}"
        counts += f" | {len(tags) - len(counted):,} | {share_of_all:.1%}"
    row = f"| {language} | {checkout.name} | {len(paths):,} | {counts} | {megabytes_a_second(checkout, paths):.1f} |"
    return row, misses, found >= TARGET * len(counted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", nargs="+", metavar="LANGUAGE=CHECKOUT")
    parser.add_argument("--misses", action="store_true", help="list the tags that were not found")
    parser.add_argument("--sample", type=int, default=100, help="how many tags to ask `find_symbol` for")
    arguments = parser.parse_args()
    print("| Language | Repository | Files | Tags | Found | Share | Served | Mislabelled | Share with those | MB/s |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    missed, all_met = [], True
    for language, _, checkout in (argument.partition("=") for argument in arguments.checkouts):
        row, misses, met = measure(language, Path(checkout), arguments.sample)
        print(row, flush=True)
        missed += [f"{Path(checkout, tag.path)}:{tag.line}: {tag.kind} {tag.name}" for tag in misses]
        all_met &= met
    print(f"\n{LEFT_OUT}")
    if arguments.misses:
        print("", *missed, sep="\n")
    return 0 if all_met else 1


if __name__ == "__main__":
    raise SystemExit(main())
