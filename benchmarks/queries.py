"""Queries drawn from a checkout with a fixed seed, so that nobody chose them and any repository will do."""

import random
import re
from dataclasses import dataclass

_IDENTIFIER = re.compile(r"\b(?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z]\w{6,40}\b", re.ASCII)
_CODE = re.compile(r"[A-Za-z_]\w{3,30}(?:\(|->|\.| = )[&*]?[A-Za-z_]\w{2,30}[,;)]?", re.ASCII)
_PROSE = re.compile(r"(?<= )(?:[a-z]{2,12} ){4,7}[a-z]{3,12}\b")

WITHOUT_LITERAL = [
    r"[a-z]{25}[0-9]{3}",
    r"\b\d{3}\W\d{3}\W\d{4}\b",
    r"\b[0-9a-f]{40}\b",
    r"^\s{40,}\w{20}",
    r"\w{60}\s\w{30}",
    r"(?:\d+\W){20}[g-w]{4}",
]


@dataclass(frozen=True)
class Queries:
    ranked: list
    reports: list
    exact: list
    """(mode, query) pairs."""
    names: list


def draw(checkout, paths, seed=1):
    chance = random.Random(seed)

    def sample(pattern, count):
        found = {}
        for path in chance.choices(paths, k=200 * count):
            if len(found) < count and (matches := pattern.findall((checkout / path).read_text("utf-8", "replace"))):
                found[chance.choice(matches)] = None
        return list(found)

    def as_regex(number, name):
        middle = len(name) // 2
        shapes = [rf"\b{name}\s*\(", rf"{name[:middle]}\w*{name[middle + 1 :]}", rf"(?:{name}|{name[:-2]}_ex)\b"]
        return shapes[number % len(shapes)]

    names, prose = sample(_IDENTIFIER, 140), sample(_PROSE, 140)
    keywords = [" ".join(sorted(text.split(), key=len)[-3:]) for text in prose[:15]]
    ranked = [*names[:15], *keywords, *(f"how {text}" for text in prose[15:30])]
    lines = [f"{text} in {name}()" for text, name in zip(prose[40:], names[65:], strict=False)]
    reports = ["\n".join(lines[at : at + 15]) for at in range(0, len(lines), 15)]
    exact = [
        *(("literal", text) for text in [*names[15:25], *(name[2:-1] for name in names[25:30])]),
        *(("literal", text) for text in [*sample(_CODE, 10), *(" ".join(text.split()[:3]) for text in prose[30:35])]),
        *(("regex", as_regex(number, name)) for number, name in enumerate(names[30:45])),
    ]
    return Queries(ranked, reports, exact, names[45:65])
