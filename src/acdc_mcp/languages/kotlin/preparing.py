"""Rewrites the valid Kotlin that the grammar would misread."""

import re

from acdc_mcp.syntax.preparing import hide_groups

_BREAK_BEFORE_CONSTRUCTOR = re.compile(rb"class \w++(?:<[^\n{]{0,200}>)?(\n)[ \t]*+(?:@?\w++\s++){0,6}constructor\b")
_ANNOTATION_WITHOUT_BODY = re.compile(rb"(annotation) class \w++(?![ \t]*+[({<])")
"""After another annotation, its three words are taken for an infix call."""
_BACKING_FIELD = re.compile(rb"val \w++: [^\n=]{1,200}+(\n[ \t]++field) =")
"""Without the word `field`, its value is the property's own."""
_DOLLARS_BEFORE_A_STRING = re.compile(rb'(?<=[ (])(\$\$++)"')


def as_the_grammar_likes(text: bytes) -> bytes:
    for pattern in (_BREAK_BEFORE_CONSTRUCTOR, _ANNOTATION_WITHOUT_BODY, _BACKING_FIELD, _DOLLARS_BEFORE_A_STRING):
        text = hide_groups(pattern, text)
    return text
