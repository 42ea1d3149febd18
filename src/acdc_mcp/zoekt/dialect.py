"""Our questions in Zoekt's query language. Each matches at least the files that ours does."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from rapidfuzz.distance import Prefix

from acdc_mcp.index import analysis
from acdc_mcp.search.boolean.expression import operator_of, unquoted
from acdc_mcp.search.exact import syntax
from acdc_mcp.search.exact.syntax import escaped
from acdc_mcp.search.external import Exact
from acdc_mcp.search.filters import extension_endings, path_rules

NOT_INDEXED = "NOT-INDEXED: "
"""In place of a file that it skipped, Zoekt holds a short text that starts with this."""
TOO_LARGE = f'type:filename case:yes content:"^{NOT_INDEXED}(?:exceeds|contains too many)"'
ANY_FILE = 'file:"."'

_WITHIN_A_LINE = {r"\s": r"[^\S\n]", r"\W": r"[^\w\n]", r"\D": r"[^\d\n]", r"\A": "^", r"\z": r"\r?$", "$": r"\r?$"}
_ACROSS_LINES = {r"\n": r"(?:\r?\n)", "$": r"\r?$"}
_DECLARING = r"(?:class|struct|interface|trait|enum|type|def|fn|func|fun|function|module|const|define|record|object)"


def atom(field: str, regex: str) -> str:
    quoted = regex.replace("\\", "\\\\").replace('"', '\\"')
    return f'{field}:"{quoted}"'


def either(choices: Iterable[str]) -> str:
    return f"( {' or '.join(choices)} )"


def exact(query: Exact) -> str:
    """Zoekt's regexes may cross lines, and its text keeps carriage returns."""
    source = query.source.strip("\r\n").replace("\r\n", "\n")
    tokens = syntax.tokens(source if query.is_regex else escaped(source).replace("\n", r"\n"))
    if any(map(syntax.names_a_line_end, tokens)):
        regex = "".join(_ACROSS_LINES.get(token, token) for token in tokens)
    else:
        regex = "".join(_WITHIN_A_LINE.get(token) or _without_newline(token) for token in tokens)
    case = "yes" if query.case_sensitive or "(?-i" in regex else "no"
    return f"( case:{case} {atom('content', regex)} ) -( case:yes {atom('content', '^' + NOT_INDEXED)} )"


def _without_newline(token: str) -> str:
    return re.sub(r"^\[\^(\]?-?)", r"[^\1\\n", token) if token.startswith("[^") else token


def name(word: str) -> str:
    edges = (r"\b" if re.match(r"\w", end, re.ASCII) else "" for end in (word[0], word[-1]))
    return f"( case:yes {atom('content', escaped(word).join(edges))} )"


def declaration(word: str) -> str:
    """Files that seem to declare it: it follows a keyword, or its line starts at the margin or ends in a brace."""
    spelled = escaped(word)
    regex = rf"{_DECLARING} (?:\(.*\) )?{spelled}\b|^\w.*\b{spelled}\(|^{spelled}\b| {spelled}\(.*\{{$"
    return f"( case:yes {atom('content', spelled)} {atom('content', regex)} )"


def needle(part: bytes) -> str:
    """The start that a word shares with its stem. A search for it finds the word's other forms too."""
    lower, stems = part.lower(), analysis.stems_of_part(part)
    shared = Prefix.similarity(lower, stems[0]) if len(stems) == 1 else 0
    return lower[: shared or None].decode(errors="ignore")


def boolean(tree: Any) -> str:
    """What must be absent is left to our own search, so this is empty if nothing must be present."""
    operator = operator_of(tree)
    if operator == "NOT":
        return ""
    if operator:
        children = [boolean(child) for child in tree.children()]
        if operator == "OR":
            return either(children) if all(children) else ""
        return f"( {' '.join(filter(None, children))} )" if any(children) else ""
    if (text := unquoted(tree.text)) is not None or not re.fullmatch(r"\w+(?:\*|~1?)?", tree.text):
        return atom("content", escaped(tree.text if text is None else text))
    word = re.sub(r"\*$|~1?$", "", tree.text)
    if "~" in tree.text:
        middle = len(word) // 2
        return either(atom("content", half) for half in (word[:middle], word[middle + 1 :], needle(word.encode())))
    parts = [needle(part) for part in analysis.parts(word.encode())] or [word]
    return f"( {' '.join(atom('content', escaped(part)) for part in parts)} )"


def filters(extension: str, path: str) -> str:
    atoms = []
    if endings := extension_endings(extension):
        atoms.append(atom("file", "(?:" + "|".join(escaped(each).replace("/", "(?:^|/)") for each in endings) + ")$"))
    literals = [rule.literal for rule in path_rules(path, lambda text: False) if not rule.excludes]
    if literals and all(each.isascii() and each and "\\" not in each for each in literals):
        atoms.append(either(atom("file", escaped(each)) for each in literals))
    return " ".join(atoms)


def paths(path: str) -> str:
    """The files under the path, and those anywhere that have its last name."""
    last = path.strip().replace("\\", "/").rstrip("/").rpartition("/")[2]
    under = filters("", path)
    return either([under, atom("file", f"(?:^|/){escaped(last)}$")]) if last and under else ANY_FILE


def first_branch(branchless: Collection[str]) -> str:
    """To Zoekt, HEAD is a repository's first branch. It matches nothing in a repository that has no branch."""
    return either(["branch:HEAD", repositories(branchless, ())]) if branchless else "branch:HEAD"


def repositories(wanted: Collection[str], held: Collection[str]) -> str:
    """A filter for the wanted repositories. If most of those held are wanted, it excludes the others instead."""
    others = [each for each in held if each not in wanted]
    sign, names = ("-", others) if held and len(others) < len(wanted) else ("", sorted(wanted))
    return sign + atom("repo", f"^(?:{'|'.join(map(escaped, names))})$") if names else ""
