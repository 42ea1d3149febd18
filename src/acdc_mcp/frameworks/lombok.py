"""Lombok, whose annotations write a Java class's accessors and constructors while it is compiled."""

from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, UNKNOWN, Expr, Flag, Kind, Op
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.values import Generated, Symbol

_CONSTRUCTORS = ("NoArgsConstructor", "RequiredArgsConstructor", "AllArgsConstructor")
_OPENING = {"Builder", "SuperBuilder", "Accessors", "Delegate", "FieldDefaults", "FieldNameConstants", "UtilityClass"}
_OPENING |= {"StandardException", "ExtensionMethod", "WithBy", "Wither", "Log", "Log4j", "Log4j2", "Slf4j", "XSlf4j"}
_OPENING |= {"CommonsLog", "JBossLog", "Flogger", "CustomLog"}
"""The annotations that write or change members in ways that are not followed here."""
_ACCESS = {"PRIVATE": Flag.PRIVATE, "PACKAGE": Flag.PACKAGE, "MODULE": Flag.PACKAGE, "PROTECTED": Flag.PROTECTED}
_Annotations = dict[str, Expr]


class Lombok(Framework):
    packages = ("lombok",)

    def effect(self, qualified_name: str) -> Effect | None:
        """Under a wildcard import every annotation could be Lombok's, so only those that we know of count."""
        name = qualified_name.rpartition(".")[2]
        return Effect.UNKNOWN if name in _OPENING else None

    def members(self, class_: Symbol) -> Iterator[tuple[str, Generated]]:
        if class_.binding.body == NONE:
            return
        names, constructor = (
            class_.file.facts.scopes[class_.binding.body].names,
            self.resolvers(class_.file).rules.constructor,
        )
        declared = {key: [Symbol(class_.file, each) for each in numbers] for key, numbers in names.items()}
        fields = [each for same in declared.values() for each in same if each.binding.kind is Kind.VARIABLE]
        on_class = self._annotations(class_)
        written = [each for field in fields for each in self._accessors(class_, field, on_class)]
        written += self._constructors(class_, fields, on_class, has_one=constructor in declared)
        if not on_class.keys().isdisjoint(("Builder", "SuperBuilder")):
            written.append(_method(class_, class_, "builder", flags=Flag.PUBLIC | Flag.STATIC))
        for each in written:
            same = (it.binding for it in declared.get(each.name, ()) if it.binding.kind is Kind.FUNCTION)
            if all(len(it.parameters) != len(each.parameters) for it in same):  # Lombok leaves what is spelled out
                yield constructor if each.name == class_.binding.name else each.name, each

    def _annotations(self, symbol: Symbol) -> _Annotations:
        return {name.rpartition(".")[2]: decorator for name, decorator in self.decorators(symbol)}

    def _accessors(self, class_: Symbol, field: Symbol, on_class: _Annotations) -> Iterator[Generated]:
        binding = field.binding
        given = self._annotations(field) if binding.has(Flag.STATIC) else on_class | self._annotations(field)
        is_boolean = binding.type != NONE and field.file.facts.exprs[binding.type].name == "boolean"
        has_prefix = is_boolean and binding.name.startswith("is") and binding.name[2:3].isupper()
        stem = binding.name[2:] if has_prefix else binding.name[:1].upper() + binding.name[1:]
        accessors: list[tuple[tuple[str, ...], str, tuple[int, ...], int]] = [
            (("Getter", "Data", "Value"), "is" if is_boolean else "get", (), binding.type)
        ]
        accessors.append((("With",), "with", (field.number,), NONE))
        if not binding.has(Flag.FINAL):
            accessors.append((("Setter", "Data"), "set", (field.number,), NONE))
        for causes, prefix, parameters, result in accessors:
            cause = next((given[each] for each in causes if each in given), None)
            if cause and (access := _access(class_, cause)):
                yield _method(class_, field, prefix + stem, parameters, result, access | binding.flags & Flag.STATIC)

    def _constructors(
        self, class_: Symbol, fields: list[Symbol], on_class: _Annotations, *, has_one: bool
    ) -> Iterator[Generated]:
        every, required = [], []
        for field in (each for each in fields if not each.binding.has(Flag.STATIC)):
            own, is_set = self._annotations(field), field.binding.initializer != NONE
            is_final = field.binding.has(Flag.FINAL) or "Value" in on_class
            if not (is_final and is_set) or "Default" in own:
                every.append(field.number)
            if not is_set and (is_final or "NonNull" in own):
                required.append(field.number)
        taken = dict(zip(_CONSTRUCTORS, ([], required, every), strict=True))
        if not has_one and on_class.keys().isdisjoint(taken):
            taken = {"Builder": every} if "Builder" in on_class else {"Data": required, "Value": every}
        for cause in (each for each in taken if each in on_class):
            parameters, options = tuple(taken[cause]), class_.file.facts.fields(on_class[cause])
            factory = class_.file.facts.exprs[options.get("staticName") or options.get("staticConstructor") or UNKNOWN]
            if factory.op is Op.STRING:
                yield _method(class_, class_, factory.name, parameters, flags=Flag.PUBLIC | Flag.STATIC)
            elif access := _access(class_, on_class[cause]):
                yield _method(class_, class_, class_.binding.name, parameters, flags=access)


def _access(class_: Symbol, annotation: Expr) -> int:
    """The flag for the `AccessLevel` that an annotation is given, or 0 if it is to write nothing."""
    exprs = class_.file.facts.exprs
    for argument in (exprs[each] for each in annotation.args):
        level = (exprs[argument.of] if argument.op is Op.KEYWORD else argument).name
        if level == "NONE" or level in _ACCESS:
            return _ACCESS.get(level, 0)
    return Flag.PUBLIC


def _method(
    class_: Symbol, cause: Symbol, name: str, parameters: tuple[int, ...] = (), result: int = NONE, flags: int = 0
) -> Generated:
    return Generated(class_.file, cause.number, class_.number, name, parameters, result, flags)
