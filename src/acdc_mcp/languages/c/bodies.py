"""Reduces C and C++ to plain declarations: no function bodies, no annotation macros.

Bodies are most of the text and hold most of the macros that the grammars cannot read. Without them a file parses
faster and with fewer errors, and one that only calls a name need not be parsed at all.
"""

import re
from collections.abc import Iterator

from acdc_mcp.syntax.definitions import Extent
from acdc_mcp.syntax.preparing import hide, hide_groups
from acdc_mcp.syntax.time_limit import STOP_READING, TimeLimit

_HEAD_BYTES = 600
_BRACE = re.compile(rb"[{}]")
_ARGUMENTS = rb"\((?:[^(){};]|\((?:[^(){};]|\([^(){};]{0,200}+\)){0,200}+\)){0,600}+\)"
_FUNCTION_ENDINGS = (b")", b" const", b" override", b" noexcept", b" final")
_TYPE_HEAD = re.compile(
    rb"\b(?:struct|union|enum|class|namespace)\s++(?:\w++\s++)?(?:__attribute__|alignas|__aligned|\w*VISIBILITY)\s*+\("
)
_LINKAGE = re.compile(rb'extern\s++"C"\s*+\Z')
_LOCAL_TYPE = re.compile(rb"(?:struct|class|enum|union) \w++\s*+(?::[^;{}()]{0,200}+)?\{")
_MACRO_HEAD = re.compile(rb"(?:\A\s*+|\n\n)(?:static )?([A-Z][A-Z0-9_]{3,99}+) ?%s\s*+\Z" % _ARGUMENTS)

_KERNEL_WORDS = (
    rb"init|exit|init(?:data|const)|exitdata|(?:mem|net_|cpu)(?:init|exit)(?:data)?|ref|refdata|user|iomem|rcu|percpu"
    rb"|force|bitwise|must_check|(?:always|maybe)_unused|always_inline|weak|cold|pure|packed|used|sched|visible"
    rb"|noreturn|read_mostly|ro_after_init|kprobes|latent_entropy|randomize_layout|bpf_kfunc|malloc|deprecated"
    rb"|attribute_const__|(?:__)?cacheline_\w++|no_\w++|lockfunc|nonstring|private|THROW|(?:BEGIN|END)_DECLS"
)
_KERNEL_CALLS = (
    rb"printf|scanf|aligned|section|(?:cond_)?(?:acquires|releases)|must_hold|counted_by\w*+|(?:re)?alloc_size"
    rb"|attribute__|declspec"
)
_ANNOTATION = re.compile(
    rb"\b(__(?:%s) ?%s|__(?:%s)\b(?!\s*+\()|(?:asmlinkage|noinline(?:_for_stack)?|noinstr|notrace)\b"
    rb"|(?:[A-Z0-9]{1,30}_){1,5}(?:EXPORT|EXTERN|API|INLINE|DEPRECATED|NODISCARD|CONSTEXPR)(?=\s++\w)"
    rb"|(?:WINAPI|CALLBACK|NTAPI|APIENTRY|PASCAL)(?=\s++\w|\s*+\*))" % (_KERNEL_CALLS, _ARGUMENTS, _KERNEL_WORDS)
)
# Macros known by where they stand. The group is what to hide.
_PLACED_MACROS = tuple(
    re.compile(pattern)
    for pattern in (
        # Unreal Engine's annotations, which also stand after an enumerator and before a parameter.
        rb"\b(U(?:CLASS|STRUCT|ENUM|INTERFACE|FUNCTION|PROPERTY|DELEGATE|META|PARAM) ?%s)" % _ARGUMENTS,
        # class EXPORT Name {
        rb"(?:class|struct) ([A-Z][A-Z0-9_]{2,99}+(?:%s)?) ++(?!final\b)\w++\s*+(?:final\s*+)?[:{]" % _ARGUMENTS,
        # void f() LOCKS_EXCLUDED(mutex);   int count GUARDED_BY(mutex);
        rb"\)(?: const)?\s{1,80}+([A-Z][A-Z0-9_]{3,99}+(?:%s)?)(?=\s{0,80}+(?:[;{]|override))" % _ARGUMENTS,
        rb"\s((?:[A-Z]{1,20}_){0,3}GUARDED_BY%s)" % _ARGUMENTS,
        # Q_OBJECT or DECLARE_THING(x), alone on a line and with no semicolon.
        rb"\n[ \t]*+([A-Z][A-Z0-9]*+_[A-Z0-9_]++(?:%s)?)[ \t]*+(?=\n\s{0,200}+(?:\w++[\s:<*]|\Z))" % _ARGUMENTS,
        # UFUNCTION(BlueprintCallable) void f();   REFLECT(name = "a") int a;   Q_INVOKABLE int f();
        rb"[\n;{}][ \t]*+([A-Z][A-Z0-9_]{3,99}+%s|Q_(?:INVOKABLE|SLOT|SIGNAL))" % _ARGUMENTS
        + rb"(?=\s{1,200}+(?!noexcept|try\b)\w++[\s:<*&]++[\w*&])",
    )
)


def hide_bodies(code: bytearray, time_limit: TimeLimit) -> tuple[list[int], list[Extent]]:
    """Empties the function bodies.

    Returns the offsets just after top-level blocks, where the code can be cut, and the functions that a macro
    defines, as in `SYSCALL_DEFINE1(close, ...) { }`.
    """
    cuts: list[int] = []
    extents: list[Extent] = []
    position = depth = 0
    while (brace := _BRACE.search(code, position)) and not time_limit.past(STOP_READING):
        opening = brace.start()
        head_start = max(position, opening - _HEAD_BYTES)
        head_start = max(head_start, code.rfind(b";", head_start, opening) + 1)
        head = bytes(code[head_start:opening])
        position = brace.end()
        if brace[0] == b"}":
            if not depth:
                hide(code, opening, position)
            depth = max(depth - 1, 0)
            if not depth and code[position : position + 1] == b";":
                cuts.append(position + 1)
        elif not depth and _LINKAGE.search(head):
            # Its closing brace then has no partner, and is hidden above.
            hide(code, head_start + head.rindex(b"extern"), position)
        elif _is_function(head):
            position = _hide_body(code, opening)
            if not depth:
                extents += _hide_macro_function(code, head_start, opening, position)
                cuts.append(position)
        else:
            depth += 1
    return cuts, extents


def hide_annotations(piece: bytes) -> bytes:
    for pattern in (_ANNOTATION, *_PLACED_MACROS):
        piece = hide_groups(pattern, piece)
    return piece


def _is_function(head: bytes) -> bool:
    return head.rstrip().endswith(_FUNCTION_ENDINGS) and not _TYPE_HEAD.search(head)


def _hide_body(code: bytearray, opening: int) -> int:
    """Returns the offset after the body. One that defines a type, or never ends, is left to the parser."""
    depth = 0
    for brace in _BRACE.finditer(code, opening):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            if not _LOCAL_TYPE.search(code, opening, brace.end()):
                hide(code, opening + 1, brace.start())
            return brace.end()
    return len(code)


def _hide_macro_function(code: bytearray, head_start: int, opening: int, end: int) -> Iterator[Extent]:
    head = bytes(code[head_start:opening])
    if macro := _MACRO_HEAD.search(head):
        start = head_start + macro.start(1)
        hide(code, start, end)
        yield Extent("function", (macro[1].decode(),), start, start, start, opening, end)
