"""Queries drawn from a checkout with a fixed seed, so that nobody chose them and any repository will do."""

import random
import re
from collections import Counter
from dataclasses import dataclass

_IDENTIFIER = re.compile(r"\b(?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z]\w{6,40}\b", re.ASCII)
_CODE = re.compile(r"[A-Za-z_]\w{3,30}(?:\(|->|\.| = )[&*]?[A-Za-z_]\w{2,30}[,;)]?", re.ASCII)
_PROSE = re.compile(r"(?<= )(?:[a-z]{2,12} ){4,7}[a-z]{3,12}\b")
_PHRASE = re.compile(r"\b[A-Za-z_]\w{2,30}(?:\(|->|\.| = | )[-&*!]?[A-Za-z_]\w{2,30}[(,;)]", re.ASCII)
_CALL = re.compile(r"\b[A-Za-z_]\w{2,30}\([&*]?[A-Za-z_]\w{0,30}(?:->|\.|, |\);?)", re.ASCII)
_STATEMENT = re.compile(r"(?<=[\t ])[a-z]{2,12} [-(!*]{0,2}[A-Za-z_]\w{1,30}(?:[;)]| \*\w+| =)", re.ASCII)
_WORDS = re.compile(r"\b[A-Za-z]{3,12} [a-z]{2,12} [a-z]{3,12}\b")
_DECLARATION = re.compile(r"\b([a-z]{3,12}) \w+?(_[a-z]+|[A-Z][a-z]+) (\*?)\w+( =|[,;()])", re.ASCII)
_SAMPLED_FILES = 4000
_COMMON = 0.003
"""An everyday query is in at least this share of the files."""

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
    phrases: list
    """Those of the exact queries that are literal text of several words."""


def _as_regex(number, name):
    middle = len(name) // 2
    shapes = [rf"\b{name}\s*\(", rf"{name[:middle]}\w*{name[middle + 1 :]}", rf"(?:{name}|{name[:-2]}_ex)\b"]
    return shapes[number % len(shapes)]


def _keywords(text):
    return " ".join(sorted(text.split(), key=len)[-3:])


def everyday(checkout, paths, seed=1):
    """Common names, parts of them, phrases and calls. The more files hold one, the likelier it is to be drawn."""
    chance = random.Random(seed)
    chosen = chance.sample(paths, min(len(paths), _SAMPLED_FILES))
    texts = [(checkout / path).read_text("utf-8", "replace") for path in chosen]

    def sample(pattern, count):
        files = Counter(match for text in texts for match in dict.fromkeys(pattern.findall(text)))
        common = sum(each >= _COMMON * len(texts) for each in files.values())
        # Sorting by these keys draws by weight, and nothing twice.
        keys = {match: chance.expovariate(weight) for match, weight in files.most_common(max(common, count))}
        return sorted(keys, key=keys.get)[:count]

    names, phrases, prose = sample(_IDENTIFIER, 72), sample(_PHRASE, 25), sample(_PROSE, 20)
    shapes = [
        rf"{first} \w+{ending} {re.escape(star)}\w+{re.sub(r'[()]', lambda sign: re.escape(sign[0]), after)}"
        for first, ending, star, after in sample(_DECLARATION, 6)
    ]
    parts = [name[chance.randrange(len(name) // 3) : -chance.randrange(1, len(name) // 3)] for name in names[60:]]
    several = [*phrases[:15], *sample(_CALL, 10), *sample(_STATEMENT, 6), *sample(_WORDS, 4)]
    exact = [
        *(("literal", text) for text in [*names[:15], *parts, *several]),
        *(("regex", _as_regex(number, name)) for number, name in enumerate(names[15:24])),
        *(("regex", shape) for shape in shapes),
    ]
    ranked = [*names[24:39], *phrases[15:], *map(_keywords, prose[:10]), *(f"how {text}" for text in prose[10:])]
    return Queries(ranked, [], exact, names[40:60], several)


def rare(checkout, paths, seed=1):
    """Each comes from a file chosen at random, so most are in a few files only."""
    chance = random.Random(seed)

    def sample(pattern, count):
        found = {}
        for path in chance.choices(paths, k=200 * count):
            if len(found) < count and (matches := pattern.findall((checkout / path).read_text("utf-8", "replace"))):
                found[chance.choice(matches)] = None
        return list(found)

    names, prose = sample(_IDENTIFIER, 140), sample(_PROSE, 140)
    keywords = map(_keywords, prose[:15])
    ranked = [*names[:15], *keywords, *(f"how {text}" for text in prose[15:30])]
    lines = [f"{text} in {name}()" for text, name in zip(prose[40:], names[65:], strict=False)]
    reports = ["\n".join(lines[at : at + 15]) for at in range(0, len(lines), 15)]
    exact = [
        *(("literal", text) for text in [*names[15:25], *(name[2:-1] for name in names[25:30])]),
        *(("literal", text) for text in [*sample(_CODE, 10), *(" ".join(text.split()[:3]) for text in prose[30:35])]),
        *(("regex", _as_regex(number, name)) for number, name in enumerate(names[30:45])),
    ]
    return Queries(ranked, reports, exact, names[45:65], [])
