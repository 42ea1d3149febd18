"""Lombok, whose annotations write a Java class's accessors, constructors, builder and logger while it is compiled."""

import re
from collections.abc import Iterator
from typing import Any

from acdc_mcp.facts.model import NONE, Expr, Flag, Kind
from acdc_mcp.frameworks.framework import Framework
from acdc_mcp.frameworks.reading import Node, singular_of
from acdc_mcp.semantics.plugins import Effect
from acdc_mcp.semantics.problems import Certainty
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.sites import Reference
from acdc_mcp.semantics.values import ANYTHING, Foreign, Function, Generated, Object, Symbol, Value, Values

_CONSTRUCTORS = ("NoArgsConstructor", "RequiredArgsConstructor", "AllArgsConstructor")
_OPENING = ("FieldDefaults", "FieldNameConstants", "UtilityClass", "StandardException", "ExtensionMethod", "WithBy")
"""The annotations that write or change members in ways that are not followed here."""
_LOGGERS = {"Log", "Log4j", "Log4j2", "Slf4j", "XSlf4j", "CommonsLog", "JBossLog", "Flogger", "CustomLog"}
_ACCESS = {"NONE": 0, "MODULE": Flag.PACKAGE} | {each: Flag[each] for each in ("PRIVATE", "PACKAGE", "PROTECTED")}
_STATIC, _PRIVATE_STATIC = Flag.PUBLIC | Flag.STATIC, Flag.PRIVATE | Flag.STATIC
_Annotations = dict[str, Node]


class Lombok(Framework):
    packages = words = ("lombok",)
    languages = ("java",)
    effects = dict.fromkeys(_OPENING, Effect.UNKNOWN)

    def absence(self, site: Reference) -> Certainty | None:
        """`@Delegate` on a field gives its class any method, and `@ExtensionMethod` gives one to any receiver."""
        files = {site.file, *(it.file for each in site.receivers for it in self.classes(each))}
        is_open = site.call and any(b"@Delegate" in it.text or b"@ExtensionMethod" in it.text for it in files)
        return Certainty.HINT if is_open or site.name == "canEqual" else None

    def result(self, callee: Value, file: File, call: Expr) -> Values | None:
        """A builder's setter gives the builder that it is called on, which may be a subclass's."""
        method = callee.options[0].symbol if isinstance(callee, Function) else None
        if isinstance(method, Generated) and method.result == ANYTHING and method.kind is Kind.FUNCTION:
            return self.node(file, call.of).of.types
        return None

    def members(self, class_: Symbol) -> Iterator[tuple[str, Generated]]:
        declared, constructor = _declared(class_), self.resolvers(class_.file).rules.constructor
        fields, on_class = _fields(class_), self.own_decorators(class_)
        written = [each for field in fields for each in self._accessors(class_, field, on_class)]
        written += self._constructors(class_, fields, on_class)
        for cause, annotation, builder in self._builders(class_):
            names = [annotation.option("builderMethodName").text or "builder"]
            if annotation.option("toBuilder"):
                names.append("toBuilder")
            for name, flags in zip(names, (_STATIC, Flag.PUBLIC), strict=False):
                written.append(_member(class_, cause, name, flags, result=(Object(builder),)))
            if isinstance(builder, Generated):
                written.append(builder)
        if class_.container:
            for cause, annotation, builder in self._builders(class_.container):
                if builder == class_:
                    written += self._of_builder(cause, annotation)
        if not _LOGGERS.isdisjoint(on_class):
            name, logger = self._configured(class_.file, "log.fieldName") or "log", Foreign("lombok.Logger", 0)
            written.append(_member(class_, class_, name, _PRIVATE_STATIC, result=(logger,), kind=Kind.VARIABLE))
        for each in written:
            same = (it.binding for it in declared if it.binding.name == each.name and it.binding.kind is each.kind)
            if all(len(it.parameters) != len(each.parameters) for it in same):  # Lombok leaves what is spelled out
                yield constructor if each.name == class_.binding.name else each.name, each

    def _configured(self, file: File, key: str) -> str:
        """Reads a key from the nearest `lombok.config` that has it."""
        for config in file.above("lombok.config"):
            if found := re.findall(rf"(?mi)^\s*lombok\.{key}\s*\+?=\s*(\w+)", config.text.decode()):
                return " ".join(found)
        return ""

    def _option(self, field: Symbol, name: str) -> str:
        """Reads an option of `@Accessors`, which may stand on the field or on any class around it."""
        around: Symbol | None = field
        while around:
            if (accessors := self.own_decorators(around).get("Accessors")) and (given := accessors.option(name)):
                if name == "prefix":
                    return " ".join(each.text for each in given.items)
                return "true" if re.search(rf"{name}\s*=\s*true", accessors.written) else "false"
            around = around.container
        return self._configured(field.file, f"accessors.{name}")

    def _property(self, field: Symbol) -> str:
        """Gives a field's name without its prefix. One that ends in a letter must be followed by a capital."""
        name = field.binding.name
        for prefix in self._option(field, "prefix").split():
            rest = name.removeprefix(prefix)
            if rest and rest != name and not (prefix[-1].isalpha() and rest[0].islower()):
                return rest[0].lower() + rest[1:]
        return name

    def _accessors(self, class_: Symbol, field: Symbol, on_class: _Annotations) -> Iterator[Generated]:
        binding, this = field.binding, (_instance(class_),)
        given = self.own_decorators(field) if binding.has(Flag.STATIC) else on_class | self.own_decorators(field)
        if not given:
            return
        name, is_fluent = self._property(field), self._option(field, "fluent") == "true"
        is_boolean = binding.type != NONE and field.file.facts.exprs[binding.type].name == "boolean"
        stem = name[2:] if is_boolean and re.match("is[^a-z]", name) else name[:1].upper() + name[1:]
        getter = name if is_fluent else ("is" if is_boolean else "get") + stem
        accessors: list[tuple[tuple[str, ...], str, tuple[int, ...], Values]] = [
            (("Getter", "Data", "Value"), getter, (), ()),
            (("With", "Wither"), f"with{stem}", (field.number,), this),
        ]
        if not binding.has(Flag.FINAL):
            is_chained = (self._option(field, "chain") or str(is_fluent)).lower() == "true"
            setter = name if is_fluent else f"set{stem}"
            accessors.append((("Setter", "Data"), setter, (field.number,), this if is_chained else ()))
        for causes, method, parameters, result in accessors:
            cause = next((given[each] for each in causes if each in given), None)
            if cause and (access := _access(cause)):
                flags, type_ = access | binding.flags & Flag.STATIC, NONE if parameters else binding.type
                yield _member(class_, field, method, flags, parameters=parameters, type=type_, result=result)

    def _constructors(self, class_: Symbol, fields: list[Symbol], on_class: _Annotations) -> Iterator[Generated]:
        every, required = [], []
        are_final = "Value" in on_class or ("FieldDefaults" in on_class and "true" in on_class["FieldDefaults"].written)
        for field in (each for each in fields if not each.binding.has(Flag.STATIC)):
            own, is_set = self.own_decorators(field), field.binding.initializer != NONE
            is_final = field.binding.has(Flag.FINAL) or (are_final and "NonFinal" not in own)
            if not (is_final and is_set) or "Default" in own:
                every.append(field.number)
            if not is_set and (is_final or "NonNull" in own):
                required.append(field.number)
        taken = dict(zip(_CONSTRUCTORS, ([], required, every), strict=True))
        has_one = any(map(self.resolvers(class_.file).members.is_constructor, _declared(class_)))
        if not has_one and on_class.keys().isdisjoint(taken):
            taken = {"Builder": every} if "Builder" in on_class else {"Data": required, "Value": every}
        for cause in (each for each in taken if each in on_class):
            parameters = tuple(taken[cause])
            if factory := on_class[cause].option("staticName", "staticConstructor").text:
                yield _member(class_, class_, factory, _STATIC, parameters=parameters, result=(_instance(class_),))
            elif access := _access(on_class[cause]):
                yield _member(class_, class_, class_.binding.name, access, parameters=parameters)

    def _builders(self, class_: Symbol) -> Iterator[tuple[Symbol, Node, Symbol]]:
        """Gives the class, constructor or method that has `@Builder`, the annotation, and the class of the builder.

        A builder that is not spelled out is never closed, since `@Singular` and ancestors may give it more.
        """
        for cause in (class_, *(each for each in _declared(class_) if each.binding.kind is Kind.FUNCTION)):
            given = self.own_decorators(cause)
            if annotation := given.get("Builder") or given.get("SuperBuilder"):
                name = annotation.option("builderClassName").text or f"{class_.binding.name}Builder"
                is_open = "SuperBuilder" in given or b"@Singular" in class_.file.text
                made = _member(class_, cause, name, flags=_STATIC | (Flag.DECORATED if is_open else 0), kind=Kind.CLASS)
                yield cause, annotation, next((it for it in _declared(class_) if it.binding.name == name), made)

    def _of_builder(self, cause: Symbol, annotation: Node) -> Iterator[Generated]:
        resolver, prefix = self.resolvers(cause.file), annotation.option("setterPrefix").text
        class_ = cause if cause.binding.kind is Kind.CLASS else cause.container or cause
        built = resolver.members.classes(Object(class_)) if annotation.method == "SuperBuilder" else [class_]
        fields = [Symbol(cause.file, each) for each in cause.binding.parameters]
        if cause == class_:
            fields = [each for it in built for each in _fields(it) if not each.binding.has(Flag.STATIC)]
        for field in fields:
            owner, name = (field.container or class_) if cause == class_ else class_, self._property(field)
            methods: dict[str, tuple[int, ...]] = {name: (field.number,)}
            if singular := self.own_decorators(field).get("Singular"):
                one = singular.argument(0, "value").text or singular_of(name)
                is_map = b"Map<" in field.file.text[field.binding.start : field.binding.at]
                methods[one] = (owner.number,) * (2 if is_map else 1)  # a class stands for any type here
                yield _member(owner, field, f"clear{name[0].upper()}{name[1:]}", result=ANYTHING)
            for each, parameters in methods.items():
                method = f"{prefix}{each[0].upper()}{each[1:]}" if prefix else each
                yield _member(owner, field, method, parameters=parameters, result=ANYTHING)
        is_made = cause == class_ or resolver.members.is_constructor(cause)
        result = (_instance(class_),) if is_made else resolver.types.as_written(cause)
        yield _member(class_, cause, annotation.option("buildMethodName").text or "build", result=result)


def _declared(class_: Symbol) -> list[Symbol]:
    names = class_.file.facts.scopes[class_.binding.body].names if class_.binding.body != NONE else {}
    return [Symbol(class_.file, each) for numbers in names.values() for each in numbers]


def _fields(class_: Symbol) -> list[Symbol]:
    return [each for each in _declared(class_) if each.binding.kind is Kind.VARIABLE]


def _instance(class_: Symbol) -> Object:
    return Object(class_, 0, (ANYTHING,) * len(class_.binding.type_parameters))


def _access(annotation: Node) -> int:
    """Gives the flag for the `AccessLevel` that an annotation is given, or 0 if it is to write nothing."""
    return _ACCESS.get(annotation.argument(0, "value", "access").name, Flag.PUBLIC)


def _member(class_: Symbol, cause: Symbol, name: str, flags: int = Flag.PUBLIC, **fields: Any) -> Generated:
    return Generated(class_.file, cause.number, class_.number, name, flags=flags, **fields)
