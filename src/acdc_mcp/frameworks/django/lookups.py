"""The names of Django's fields in keywords and strings: `filter(due__lt=…)`, `order_by("-due")`, and `Meta` lists."""

import re
from collections.abc import Iterator

from acdc_mcp.facts.model import NONE, Kind, Op
from acdc_mcp.frameworks.django.models import DjangoModels
from acdc_mcp.frameworks.links import Link, LinkKind
from acdc_mcp.frameworks.reading import Node
from acdc_mcp.semantics.project import File
from acdc_mcp.semantics.values import ANYTHING, UNSURE, Object, Symbol, Values, shifted, symbols_in, union

_BY_KEYWORD: tuple[str, ...] = ("filter", "exclude", "get", "create", "update", "get_or_create", "update_or_create")
_BY_KEYWORD += (*(f"a{each}" for each in _BY_KEYWORD[2:]), "get_object_or_404", "get_list_or_404")
_BY_STRING: tuple[str, ...] = ("only", "defer", "values", "values_list", "distinct", "select_related")
_BY_STRING += ("prefetch_related", "order_by", "latest", "earliest")
_BY_LIST = ("save", "asave", "refresh_from_db", "bulk_update", "annotate", "aggregate", "alias")
_EXPRESSIONS = ("Q", "F", "When", "Count", "Sum", "Avg", "Min", "Max", "Lower", "Upper", "Prefetch")
_LISTS = re.compile(
    r"fields|exclude|ordering|get_latest_by|unique_together|indexes|constraints|date_hierarchy|filter_(?:horizontal"
    r"|vertical)|list_(?:display|display_links|filter|editable|select_related)|(?:search|ordering|filterset|readonly"
    r"|read_only|raw_id|autocomplete)_fields"
)


class DjangoLookups(DjangoModels):
    def uses(self, file: File, kind: LinkKind) -> Iterator[Link]:
        """A migration speaks of the models as they were."""
        if "/migrations/" in file.path:
            return
        queries = {each: self._queried(each) for each in self.calls(file, *_BY_KEYWORD, *_BY_STRING, *_BY_LIST)}
        for call, model in (*queries.items(), *self.constructions(file)):
            if model and call.method not in _BY_LIST:
                yield from self._in_arguments(call, model, has_strings=call.method in _BY_STRING)
            if model and call.method in _BY_LIST:
                yield from self._in_strings(call.argument(1, "update_fields", "fields"), model)
        for call in self.calls(file, *_EXPRESSIONS):
            if any(each.startswith("django.") for each in call.imported_as):
                around = [each for each in queries if each.of.expr.at < call.at < each.expr.end]
                model = queries[max(around, key=lambda it: it.of.expr.at)] if around else ()
                yield from self._in_arguments(call, model or ANYTHING, has_strings=True)
        for symbol in symbols_in(file):
            is_list = symbol.binding.initializer != NONE and _LISTS.fullmatch(symbol.binding.name)
            if is_list and (owner := symbol.container) and owner.binding.kind is Kind.CLASS:
                yield from self._in_list(self.initializer(symbol), owner)

    def _queried(self, call: Node) -> Values:
        """Gives the model whose fields a call names. A common method of an unknown receiver is no query."""
        found = []
        for each in (call.argument(0) if call.method.endswith("_404") else call.receiver).types:
            if each == UNSURE:
                found.append(ANYTHING if call.method in ("filter", "exclude", *_BY_STRING) else ())
            elif call.method in _BY_LIST[:3] or call.method.endswith("_404"):
                found.append(self.model_of(each) or tuple(filter(self.is_model, [each])))
            else:
                found.append(self.model_of(each))
        return union(found)

    def _in_arguments(self, call: Node, model: Values, *, has_strings: bool) -> Iterator[Link]:
        """A model's or a manager's own method may take keywords that are no fields."""
        run = call.resolver.calls.run_by(call.file, call.expr)
        is_strict = not any(it.symbol.file.source == call.file.source for it in run)
        for keyword in call.keywords:
            if keyword.name.endswith("defaults"):
                for each in keyword.of.keywords:
                    yield from self._in_path(each, model, is_strict)
            elif not has_strings or call.method in ("Q", "When"):
                yield from self._in_path(keyword, model, is_strict)
        if has_strings:
            for each in call.arguments:
                yield from self._in_strings(each, model)

    def _in_list(self, node: Node, class_: Symbol) -> Iterator[Link]:
        """What a form, a serializer or an admin class has itself is not the model's."""
        is_meta = class_.binding.name == "Meta"
        owner = Object(class_.container if is_meta and class_.container else class_)
        is_of_model = is_meta and self.is_model(owner)
        model = (owner,) if is_of_model else self.subject_of(owner) or self._administered(class_)
        if model:
            for link in self._in_strings(node, model):
                if model == (owner,) or not self.member(owner, link.key):
                    yield link

    def _administered(self, class_: Symbol) -> Values:
        calls = (it for it in self.calls(class_.file, "register") if class_ in it.argument(1).symbols)
        registered = [*self.decorators(class_, "register"), *calls]
        return union(shifted(each.argument(0).types, -1) for each in registered)

    def _in_strings(self, node: Node, model: Values) -> Iterator[Link]:
        if node.op is Op.STRING:
            yield from self._in_path(node, model, is_strict=True)
        if node.op is Op.LIST:
            for each in node.items:
                yield from self._in_strings(each.option("fields") if each.is_call else each, model)

    def _in_path(self, node: Node, model: Values, is_strict: bool) -> Iterator[Link]:
        """Follows `customer__address__city__iexact` through the relations, as far as it names fields."""
        for part in re.finditer(r"[^\W_]+(?:_[^\W_]+)*", node.name):
            link = self.field(node, part[0], model, part.start(), is_strict=is_strict)
            if isinstance(link.target, Symbol):
                values = self.resolvers(link.target.file).types.of_symbol(link.target)
            else:
                values = self.reverse(model[0], part[0], node.file, suffix="") if link.is_missing else model
            if link.target or not link.is_missing or not values:
                yield link
            model = union(self.model_of(it) or (it,) for it in values)
            if not any(each == UNSURE or self.is_model(each) for each in model):
                return
