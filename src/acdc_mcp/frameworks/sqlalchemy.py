"""SQLAlchemy, with Flask-SQLAlchemy and SQLModel: what queries and relationships give, and fields as keywords."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import Expr, Kind, Op
from acdc_mcp.frameworks.links import Link, LinkKind
from acdc_mcp.frameworks.models import Models, rows_in
from acdc_mcp.frameworks.reading import items_in
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Function,
    Object,
    Referents,
    Symbol,
    TypeVariable,
    Value,
    Values,
    declared_in,
    is_own,
    shifted,
    symbols_in,
    union,
)

_CHAINING = re.compile(
    r"where|filter(?:_by)?|order_by|group_by|having|(?:outer)?join|limit|offset|distinct|(?:execution_)?options|all"
    r"|select(?:_from)?|with_for_update|union(?:_all)?|params|unique|yield_per|slice|fetchall|scalars|paginate|__aiter__"
)
_SINGLE = re.compile(r"(?:first|one|get)(?:_or_404)?|(?:scalar_)?one_or_none|scalar(?:_one)?|get_one|__anext__")
_QUERY, _RESULT = Foreign("sqlalchemy.orm.Query", 0), Foreign("sqlalchemy.Result", 0)
_MAPPED = re.compile(rb"__table(?:name)?__|\b(?:Column|mapped_column)\(|\btable=True")


class SqlAlchemy(Models):
    packages = words = ("sqlalchemy", "flask_sqlalchemy", "sqlmodel")
    roots = {"sqlalchemy.DeclarativeBase"}  # noqa: RUF012
    supplied = r"_\w+|metadata|registry|query"

    def declares_model(self, value: Value) -> bool:
        """A model's base class is often made by a call, so a model is known by its columns."""
        return any(_MAPPED.search(each.text) for each in self.own_classes(value))

    def value_of(self, symbol: Symbol) -> Values | None:
        owner, file = symbol.container, symbol.file
        if not (owner and owner.binding.kind is Kind.CLASS and symbol.binding.kind is Kind.VARIABLE):
            return None
        written, call = self.node(file, symbol.binding.type), self.initializer(symbol)
        if written.of.name.endswith("Mapped") and written.expr.args:
            held = self.resolvers(file).types.instance(file, written.expr.args[0])
            return held if written.of.name == "Mapped" else self.rows(file, held, (_QUERY,))
        if call.method != "relationship" or written:
            return None
        related = self.model_named(call.argument(0, "argument")) or ANYTHING
        is_single = "uselist=False" in call.written or self.member(Object(owner), f"{symbol.binding.name}_id")
        if is_single or not symbol.binding.name.endswith(("s", "children")):
            return related if is_single else ANYTHING
        return self.rows(file, related, (_QUERY,))

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents | None:
        if expr.name == "query" and not declared_in(found) and self.is_model(receiver):
            return self.rows(file, shifted((receiver,), -1), (_QUERY,))
        return self.member_of_rows(receiver, file, expr)

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """A session is seldom of a known type, so its methods are known by their names and their first argument."""
        function = self.node(file, call.of)
        name = function.name
        is_one, is_start = _SINGLE.fullmatch(name), name in ("query", "select", "exec", "execute")
        if call.op is not Op.CALL or not (is_one or is_start or _CHAINING.fullmatch(name)):
            return None
        if isinstance(callee, Function) and is_own(Object(callee.options[0].symbol)):
            return None
        receivers = function.of.types if function.op is Op.MEMBER else ()
        for value in receivers:
            if isinstance(value, Foreign) and value.name == _RESULT.name and value.args and name.startswith("scalar"):
                return value.args[0] if is_one else self.rows(file, value.args[0], (_QUERY,))
            if isinstance(value, Foreign) and value.name == _RESULT.name and name == "unique":
                return (value,)
            if (rows := rows_in(value)) and rows[1] == (_QUERY,):
                return rows[0] if is_one else (value,)
        is_get = name.startswith("get") and len(call.args) > 1
        model = union(self._selected(each, name) for each in function.beside(call.args[0]).types) if call.args else ()
        if not model or (name in ("query", "select") and len(call.args) > 1) or (name == "get" and not is_get):
            return None
        if name == "execute":
            return (Foreign(_RESULT.name, 0, (model,)),)
        return model if is_one else self.rows(file, model, (_QUERY,))

    def _selected(self, argument: Value, method: str) -> Values:
        if rows := rows_in(argument):
            return rows[0] if rows[1] == (_QUERY,) and not method.startswith("get") else ()
        is_class = isinstance(argument, (Object, TypeVariable)) and argument.level == 1 and self.is_model(argument)
        return shifted((argument,), -1) if is_class and method.startswith(("query", "select", "get")) else ()

    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        """After a join, `filter_by` means the joined model."""
        for call, model in self.constructions(file):
            is_strict = not any(b"def __init__" in it.text for it in self.own_classes(model[0]))
            yield from (self.field(each, each.name, model, is_strict=is_strict) for each in call.keywords)
        for call in self.calls(file, "filter_by"):
            queries = call.receiver.types if "join(" not in call.written else ()
            model = union(rows[0] for each in queries if (rows := rows_in(each)))
            yield from (self.field(each, each.name, model, is_strict=False) for each in call.keywords)
        for field in symbols_in(file, Kind.VARIABLE):
            call = self.initializer(field)
            if call.method.lower() == "relationship" and (other := call.option("back_populates")):
                yield self.field(other, other.name, items_in(call.resolver.types.of_symbol(field)))
