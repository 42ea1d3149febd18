"""RE2's syntax, as far as we read it ourselves."""

import re

# These follow RE2's grammar, and only ever read a pattern that RE2 has accepted.
_ESCAPE = r"\\[xpP]\{[^}]*\}|\\x..|\\[pP].|\\[0-7]{1,3}|\\."
_CLASS_ITEM = rf"\[:\^?[a-z]+:\]|\\[dDsSwW]|\\[pP](?:\{{[^}}]*\}}|.)|(?:{_ESCAPE}|.)(?:-(?!\])(?:{_ESCAPE}|.))?"
_NUMBER = r"(?:0|[1-9][0-9]{0,8})"
REPEAT = re.compile(rf"(?:[*+?]|\{{{_NUMBER}(?:,{_NUMBER}?)?\}})\??")
FLAGS = re.compile(r"\(\?[a-zA-Z-]*\)")
_TOKEN = (
    rf"\\Q.*?(?:\\E|\Z)|\[\^?+(?>{_CLASS_ITEM})(?>(?!\])(?:{_CLASS_ITEM}))*+\]|{FLAGS.pattern}"
    rf"|\((?:\?(?:P?<[^>]*>|[a-zA-Z-]*:))?|{REPEAT.pattern}|{_ESCAPE}|."
)
"""It is slow to compile, and a literal search does not need it."""
_LINE_END = re.compile(r"\n|\\n|\\x0[aA]|\\x\{0*[aA]\}|\\0?12")
_OF_A_WORD = re.compile(r"\w|\\[wdb]|\(\?:|[()|]|\[(?:[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]|\\[wd]|\w)+\]", re.ASCII)
_COUNTS = re.compile(r"\\x\{|\\.|\{([0-9]{1,4})(?:,([0-9]{0,4}))?\}", re.DOTALL)


def tokens(source: str) -> list[str]:
    """Each character, escape, class, repeat, bracket and run of quoted text."""
    return re.findall(_TOKEN, source, re.DOTALL)


def escaped(text: str) -> str:
    """Unlike `re2.escape`, it leaves alone the signs that need no backslash, so the result stays readable."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def names_a_line_end(token: str) -> bool:
    r"""True of `\n` and `[\r\n]`. It is false of `\s` and `[^\n]`, which people write with one line in mind."""
    if token.startswith(r"\Q"):
        return "\n" in token
    if token.startswith("[") and not token.startswith("[^"):
        return any(map(_LINE_END.fullmatch, re.findall(_CLASS_ITEM, token[1:-1], re.DOTALL)))
    return _LINE_END.fullmatch(token) is not None


def stays_in_a_word(token: str) -> bool:
    return bool(_OF_A_WORD.fullmatch(token) or REPEAT.fullmatch(token))


def is_endless_repeat(token: str) -> bool:
    return REPEAT.fullmatch(token) is not None and token.rstrip("?").endswith(("*", "+", ",}"))


def repeat_counts(source: str) -> list[int]:
    """The higher number of each `{n,m}`. This one reads any text, valid or not."""
    return [int(most or least) for least, most in _COUNTS.findall(source) if least]
