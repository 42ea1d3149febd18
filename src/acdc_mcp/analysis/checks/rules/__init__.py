"""The table of rules. A rule says what is wrong with one site, in one state of the code.

Each has a module here, and a marked fixture of the same name in `tests/fixtures/breaks/`.
"""

from collections.abc import Callable, Iterable
from typing import Any

from acdc_mcp.analysis.checks.rules import (
    arguments,
    duplicates,
    implied_calls,
    keys,
    missing,
    overrides,
    required_members,
    results,
    static,
    type_arguments,
    visibility,
    wrong_type,
)
from acdc_mcp.semantics.problems import Problem
from acdc_mcp.semantics.sites import Conversion, Declaration, Reference, Site

RULES: dict[type[Site], list[Callable[[Any], Iterable[Problem]]]] = {
    Reference: [
        missing.check,
        visibility.check,
        static.check,
        arguments.check,
        keys.check,
        required_members.check_values,
        required_members.check_instance,
        implied_calls.check,
        results.check,
        type_arguments.check,
        wrong_type.check,
    ],
    Declaration: [
        missing.check_file,
        duplicates.check,
        required_members.check,
        overrides.check,
        implied_calls.check_constructor,
    ],
    Conversion: [keys.check, required_members.check_values, wrong_type.check],
}
