"""The closed world of a language in which any code can add a member, and a written type binds nobody."""

import re

from acdc_mcp.facts.model import NONE, TOP, Expr, Flag, Kind, Op, Use
from acdc_mcp.memoized import memoized
from acdc_mcp.semantics.checks import Checks
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import BUILT_IN, File
from acdc_mcp.semantics.values import Found, Object, Symbol, is_function

_LONGEST_CHAIN = 4


class DynamicChecks(Checks):
    makes_members = re.compile(rb"(?!)")
    """A class whose text matches this may make members that it does not declare."""

    def lacks_at_run_time(self, receiver: Object, file: File, expr: Expr) -> Certainty:
        """Says how sure it is that a member which no ancestor of the receiver declares is not there at run time."""
        for each in self.members.classes(receiver):
            extent = each.binding.start, each.binding.end
            if each.file.source != BUILT_IN and self.makes_members.search(each.file.text, *extent):
                return Certainty.HINT
        if self.is_added_from_outside(expr.name):
            return Certainty.HINT
        if self.is_exact(file, expr.of):
            return Certainty.CERTAIN
        class_ = receiver.symbol
        if any(self.members.inherited(Object(each), expr.name, expr.use) for each in self.subclasses(class_)):
            return Certainty.HINT
        if self._is_this(file, expr.of):
            is_part = "mixin" in class_.binding.name.lower() or class_.binding.has(Flag.INTERFACE)
            return Certainty.HINT if is_part else Certainty.CERTAIN
        has_namesake = any(self.members.owner(each) for each in self.declarations(expr.name))
        return Certainty.LIKELY if has_namesake or class_.binding.has(Flag.INTERFACE) else Certainty.CERTAIN

    @memoized
    def is_added_from_outside(self, name: str) -> bool:
        """Whether own code sets a member of this name on anything but `this`, or names it to a function that does."""
        by_string = re.compile(rb"(?:attr|Property|exists)\([^\n]*[\"']%s[\"']" % re.escape(name.encode()))
        for file in self.own_files(name):
            named = (file.facts.exprs[each] for each in file.header.references.get(name, ()))
            writes = (each for each in named if each.use is Use.WRITE and each.op is Op.MEMBER)
            if by_string.search(file.text) or not all(self._is_this(file, each.of) for each in writes):
                return True
        return False

    def _is_this(self, file: File, number: int) -> bool:
        return self._origins(file, number, _LONGEST_CHAIN) <= {Op.THIS, Op.SUPER}

    def is_exact(self, file: File, number: int) -> bool:
        """Whether the value is a class, or is made by calling one, so that it cannot be of any other type."""
        return self._origins(file, number, _LONGEST_CHAIN) == {Op.NEW}

    def _origins(self, file: File, number: int, links: int) -> set[Op]:
        expr = file.facts.exprs[number]
        if expr.op in (Op.CALL, Op.TYPE_OF) and links:
            origins = self._origins(file, expr.of, links - 1)
            return origins if expr.op is Op.TYPE_OF or origins == {Op.NEW} else {Op.CALL}
        if expr.op not in (Op.NAME, Op.MEMBER) or not links:
            return {expr.op}
        found = set()
        for each in self.names.ends(self.names.referents(file, number), expr.use):
            if not isinstance(each, Found):
                found.add(Op.UNKNOWN)
                continue
            binding = each.symbol.binding
            is_plain = binding.kind is Kind.VARIABLE and binding.type == NONE
            if is_plain and (expr.op is Op.NAME or binding.scope == TOP):
                found |= self._origins(each.symbol.file, binding.value, links - 1)
            else:
                found.add(Op.NEW if binding.kind is Kind.CLASS else Op.UNKNOWN)
        return found or {Op.UNKNOWN}

    def runs(self, function: Symbol, file: File, call: Expr) -> Certainty:
        """A variable may hold another function by then, and a receiver may be of another class."""
        if self.rules.is_typed(file):
            return Certainty.CERTAIN
        expr = file.facts.exprs[call.of]
        named = self.names.definitions(file, call.of, Use.CALL)
        is_instance = function.binding.name == self.rules.call_method
        if not is_instance and any(each.symbol.binding.kind is Kind.VARIABLE for each in named):
            return Certainty.REGRESSION if function.binding.name or expr.op is Op.NAME else Certainty.HINT
        if expr.op is Op.MEMBER and function.binding.name == expr.name and self.members.owner(function):
            others = [it for it in self.declarations(expr.name) if is_function(it) and self.members.owner(it)]
            if not self.is_exact(file, expr.of) and any(not self.calls.match(it, file, call).faults for it in others):
                return Certainty.LIKELY
        return Certainty.CERTAIN
