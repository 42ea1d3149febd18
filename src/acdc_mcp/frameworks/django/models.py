"""Django's models: what managers, querysets, relations, forms and generic views give."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Expr, Kind, Op, Use
from acdc_mcp.frameworks.django.settings import settings_named
from acdc_mcp.frameworks.models import Models, rows_in
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.names import Name
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import (
    ANYTHING,
    Foreign,
    Generated,
    Object,
    Referents,
    Symbol,
    TypeVariable,
    Value,
    Values,
    class_name,
    declared_in,
    is_own,
    shifted,
    union,
)

_CHAINING = re.compile(
    r"all|none|filter|exclude|annotate|alias|order_by|reverse|distinct|union|intersection|difference|extra|defer|only"
    r"|select_related|prefetch_related|select_for_update|using|db_manager|raw|get_queryset|a?iterator|a?bulk_create"
    r"|__(?:or|and|aiter)__"
)
_SINGLE = re.compile(r"a?(?:get|create|first|last|earliest|latest)|get_by_natural_key|create_(?:super)?user|__anext__")
_MANAGERS = {"django.Manager", "django.BaseManager", "django.QuerySet", "django.BaseUserManager", "django.UserManager"}
_FIELD = re.compile(rb"(?m)^\s+\w+ = models\.\w+(?:Field|Key)\(")
_RELATIONS = ("ForeignKey", "OneToOneField", "ManyToManyField")


class DjangoModels(Models):
    packages = words = ("django",)
    roots = {"django.Model", "django.AbstractUser", "django.AbstractBaseUser", "django.User"}  # noqa: RUF012
    supplied = (
        r"_\w+|pk|id|objects|a?(?:save|delete|refresh_from_db)|save_base|from_db|(?:full_)?clean(?:_fields)?|check"
        r"|validate_\w+|get_(?:deferred_fields|constraints|\w+_order|(?:next|previous)_\w+)|serializable_value|\w+_set"
        r"|\w+_error_message|prepare_database_save|[A-Z]\w+"
    )
    adding = r"""(?s)(?:annotate|alias)\(.{0,600}?\bNAME=|(?:related_name=|to_attr=|add_to_class\()\s*["']NAME["']"""

    def declares_model(self, value: Value) -> bool:
        """A base class may be in a package that is not installed, so a field tells too."""
        has_field = (_FIELD.search(each.text) for each in self.classes(value) if b" = models." in each.text)
        return super().declares_model(value) or ("django.Migration" not in self.bases(value) and any(has_field))

    def is_closed(self, model: Value) -> bool:
        """The fields of Django's own users are known only where it is installed."""
        return "django.Model" in self.bases(model) and super().is_closed(model)

    def members(self, class_: Symbol) -> Iterator[tuple[str, Generated]]:
        if class_.binding.body == NONE or not class_.binding.supertypes:
            return
        for name, (number, *_) in class_.file.facts.scopes[class_.binding.body].names.items():
            call = self.initializer(Symbol(class_.file, number))
            if call.method.endswith(("Key", "OneToOneField")):
                yield f"{name}_id", Generated(class_.file, number, class_.number, f"{name}_id", kind=Kind.VARIABLE)
            if call.method.endswith("Field") and call.option("choices"):
                yield f"get_{name}_display", Generated(class_.file, number, class_.number, f"get_{name}_display")

    def value_of(self, symbol: Symbol) -> Values | None:
        """An instance holds a field's value, and not the field."""
        call = self.initializer(symbol)
        if not (call.is_call and (owner := self.model_around(symbol))):
            return None
        if call.method.endswith(_RELATIONS):
            related = self._related(call, owner)
            return self._rows(call.file, related) if call.method.endswith("ManyToManyField") else related
        made = call.types
        if call.method.endswith("Manager") or any(self.bases(each) & _MANAGERS for each in made):
            return self._rows(call.file, (TypeVariable(owner),), made)
        if call.method.endswith("Field") and symbol.binding.type == NONE:
            return ANYTHING if any(map(is_own, made)) else (Foreign(f"django.db.models.{call.method}()", 0),)
        return None

    def _related(self, field: Node, owner: Symbol) -> Values:
        to = field.argument(0, "to")
        if to.name == "AUTH_USER_MODEL":
            return self.user(field.file)
        return (Object(owner),) if to.text == "self" else self.model_named(to) or ANYTHING

    def user(self, file: File) -> Values:
        chosen = [self.initializer(each) for each in settings_named(file, "AUTH_USER_MODEL")]
        if not chosen:
            return self._own_class(file, "django.contrib.auth.models", "User")
        return union(self.model_named(each) or ANYTHING for each in chosen)

    def _own_class(self, file: File, module: str, name: str) -> Values:
        """Gives an instance of one of Django's classes, which is foreign unless Django is installed."""
        resolver = self.resolvers(file)
        modules = resolver.rules.module(file, module)
        found = [it for each in modules for it in resolver.members.find(each, name, Use.TYPE, file)]
        return shifted(resolver.names.value(found, Use.TYPE), -1)

    def _rows(self, file: File, model: Values, manager: Values = ()) -> Values:
        """A relation has the methods of the related model's default manager."""
        types = self.resolvers(file).types
        default = self.member(model[0], "objects") if len(model) == 1 and not manager else None
        if default:
            manager = union(rows[1] for it in types.of_symbol(default) if (rows := rows_in(it)))
        own = [each for each in manager if isinstance(each, Object)]
        return self.rows(file, model, (*own, *self._own_class(file, "django.db.models", "QuerySet")))

    def model_of(self, value: Value) -> Values:
        """Gives the model of a queryset or a manager, which may be unknown. Any other value has none."""
        if rows := rows_in(value):
            return rows[0]
        if not isinstance(value, (Object, Foreign, TypeVariable)) or value.level or not self.bases(value) & _MANAGERS:
            return ()
        if not isinstance(value, TypeVariable) and value.args:
            return value.args[0]
        return ANYTHING if isinstance(value, Foreign) else self.resolvers.memory.once(self._managed_by, value.symbol)

    def _managed_by(self, manager: Symbol) -> Values:
        found, name = set(), manager.binding.name
        for file in self._holding(name, manager.file.source):
            for field in (Symbol(file, at) for at, it in enumerate(file.facts.bindings) if it.initializer != NONE):
                owner = field.container
                if owner and re.search(rf"\b{name}\b", field.text.decode()) and self.is_model(Object(owner)):
                    found.add(Object(owner))
        return tuple(found) if len(found) == 1 else ANYTHING

    def _holding(self, word: str, source: Name) -> list[File]:
        return [each for each in self.holding(word, source) if "/migrations/" not in each.path]

    def subject_of(self, value: Value) -> Values:
        """Gives the model that a form, a serializer, a view or an admin class is set up for."""
        if model := self.setting(value, "model"):
            return tuple(filter(self.is_model, self.model_named(model)))
        if rows := self.setting(value, "queryset"):
            return union(self.model_of(each) for each in rows.types)
        return ()

    def refine_member(self, receiver: Value, file: File, expr: Expr, found: Referents) -> Referents | None:
        if rows_in(receiver):
            return self.member_of_rows(receiver, file, expr)
        declared = declared_in(found)
        if any(is_own(Object(each.symbol)) for each in declared):
            return None
        if expr.name == "user" and file.facts.exprs[expr.of].name == "request":
            return self.user(file)
        if not isinstance(receiver, (Object, Foreign, TypeVariable)) or expr.use is Use.WRITE:
            return None
        is_module = isinstance(receiver, Foreign) and receiver.level and self.owns(receiver.name)
        if isinstance(receiver, Foreign) and is_module and re.match("[A-Z][a-z]", expr.name):
            return [Foreign(f"{receiver.name}.{expr.name}")]  # as in `models.Model`, where Django is not installed
        if expr.name in ("__iter__", "__aiter__") and (model := self.model_of(receiver)):
            return self.member_of_rows(self._rows(file, model)[0], file, expr)
        if not self.is_model(receiver):
            return (self.subject_of(receiver) or None) if expr.name in ("instance", "object") else None
        if expr.name in ("objects", "_default_manager", "_base_manager") and receiver.level:
            managers = self.resolvers(file).types.of_referents(declared) if declared else ()
            return self._rows(file, shifted((receiver,), -1), managers)
        return None if declared else self.reverse(receiver, expr.name, file) or None

    def reverse(self, model: Value, name: str, file: File, suffix: str = "_set") -> Values:
        """Gives what the relations of other models add to this one under a name. A lookup's has no suffix."""
        names = {class_name(model), *(each.binding.name for each in self.classes(model))}
        for field, owner in self.resolvers.memory.settled(self._relations, name, file.source, suffix):
            if names.intersection(map(class_name, self._related(field, owner))):
                return (Object(owner),) if field.method == "OneToOneField" else self._rows(file, (Object(owner),))
        return ()

    def _relations(self, name: str, source: Name, suffix: str) -> list[tuple[Node, Symbol]]:
        found = []
        files = self._holding(name.removesuffix(suffix), source)
        for file in (each for each in files if any(it.encode() in each.text for it in _RELATIONS)):
            for call in self.calls(file, *_RELATIONS):
                if owner := call.container:
                    default = owner.binding.name.lower() + ("" if call.method == "OneToOneField" else suffix)
                    names = ("related_name",) if suffix else ("related_query_name", "related_name")
                    if name == (call.option(*names).text or default):
                        found.append((call, owner))
        return found

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        function = self.node(file, call.of)
        name, types = function.name, self.resolvers(file).types
        if call.op is not Op.CALL or not name:
            return None
        if name == "get_user_model":
            return shifted(self.user(file), 1)
        if name == "get_model" and function.of.name == "apps" and "/migrations/" not in file.path:
            given = [each for each in map(function.beside, call.args) if each.op is Op.STRING]
            return shifted(self.class_named(file, ".".join(each.text for each in given)), 1)
        if name.endswith("_or_404") and call.args and any(map(self.owns, function.imported_as)):
            model = union(self.model_of(it) or shifted((it,), -1) for it in types.of(file, call.args[0]))
            return self._rows(file, model) if "list" in name else model
        if function.op is not Op.MEMBER:
            return None
        answers = [self._result_on(each, name, file, call) for each in function.of.types]
        return union(each or ANYTHING for each in answers) if any(answers) else None

    def _result_on(self, receiver: Value, name: str, file: File, call: Expr) -> Values:
        if name == "as_manager" and self.bases(receiver) & _MANAGERS:
            return shifted((receiver,), -1)
        if name == "from_queryset" and call.args and self.bases(receiver) & _MANAGERS:
            return (*filter(is_own, [receiver]), *self.resolvers(file).types.of(file, call.args[0]))
        is_pair = name.endswith(("get_or_create", "update_or_create"))
        is_chain = _CHAINING.fullmatch(name)
        if (is_pair or is_chain or _SINGLE.fullmatch(name)) and (model := self.model_of(receiver)):
            if is_chain and isinstance(receiver, Object) and receiver.is_super:
                return (TypeVariable(receiver.symbol),)
            if is_chain:
                is_kept = isinstance(receiver, TypeVariable) or rows_in(receiver)
                return (receiver,) if is_kept else self._rows(file, model)
            return self.resolvers(file).names.builtin("tuple", model, ANYTHING) if is_pair else model
        if name in ("save", "get_object", "get_queryset") and (model := self.subject_of(receiver)):
            return self._rows(file, model) if name == "get_queryset" else model
        return ()
