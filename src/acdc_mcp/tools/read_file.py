"""The tool `read_file`."""

from typing import TYPE_CHECKING

from acdc_mcp.errors import UsageError
from acdc_mcp.names import ON_DISK
from acdc_mcp.printable import quoted
from acdc_mcp.tools.tool import ONE_REPO, Tool, number_field, text_field
from acdc_mcp.zoekt.needs import Names, Paths

if TYPE_CHECKING:
    from acdc_mcp.library.request import Request
    from acdc_mcp.replies.reply import Reply
    from acdc_mcp.search.scope import Scope


class ReadFile(Tool):
    tool = "read_file"
    description = (
        "Reads numbered lines of a file, of any size. With `symbol`, reads just that definition, whole, with its doc "
        "comment, decorators and overloads. Prefer a symbol or a line range to a whole file."
    )
    repo: str = text_field(ONE_REPO)
    path: str = text_field("As a hit or a traceback shows it. Optional if `symbol` has one definition.")
    start_line: int = number_field(1, "First line, from 1.")
    end_line: int = number_field(0, "Last line. 0 reads to the end, or as far as fits.")
    symbol: str = text_field("A definition, such as send or Session.send, or a heading.")

    def answer(self, request: "Request") -> "Reply":
        from acdc_mcp.replies.file_list import skip_reason
        from acdc_mcp.replies.file_text import read_reply
        from acdc_mcp.search.navigation.lookup import parse_name
        from acdc_mcp.search.reading import passage_of, text_of

        if not self.path and not self.symbol:
            raise UsageError("Give `path`, or `symbol`, or both.")
        scope = request.narrowest(
            self.repo, need=Paths(self.path) if self.path else Names((parse_name(self.symbol).name,))
        )
        if not self.path and "." in self.symbol and (member := self._inherited(scope, request)):
            return member.answer(request)
        doc = self._file_at_path(scope, request) if self.path else self._file_with_symbol(scope, request)
        name = scope.corpus.name_of(doc)
        text = text_of(scope.corpus.document(doc), doc, self.start_line, request.open, request.budget)
        if reason := skip_reason(text.document):
            raise UsageError(f"{text.document.path} is not indexed: {reason}.")
        passage = passage_of(name, text, self.start_line, self.end_line, self.symbol, request.budget)
        commit = "" if name.kind in ON_DISK else scope.corpus.snapshots[name].revision
        return read_reply(name, commit, passage, request.budget.omissions, request.reply_size)

    def _file_at_path(self, scope: "Scope", request: "Request") -> int:
        from acdc_mcp.search import files

        docs = files.files_at(scope.own, self.path) or files.files_at(scope, self.path)
        if docs and self.repo:
            request.one(self.repo)  # which refuses a `repo` that could mean several
        if not docs and (docs := files.files_ending(scope, self.path)):
            request.budget.omit("No file has that whole path, so the one that ends it was read.")
        if docs:
            return _only(scope, docs, "`repo` must name one repository")
        is_glob = files.is_glob(self.path) and request.scope(self.repo, path=self.path).is_selected.any()
        if is_glob or files.entries_in(scope.own, self.path):
            raise UsageError("`path` is a folder or a glob, and not one file. list_files shows what it holds.")
        raise UsageError(str(files.not_found(scope, self.path)), request.budget.omissions)

    def _inherited(self, scope: "Scope", request: "Request") -> "ReadFile | None":
        """The same question about the definition that `Sub.member` inherits, if it has none of its own."""
        from acdc_mcp.search.navigation.symbol import look_up
        from acdc_mcp.search.results import Page

        symbol = look_up(scope, request.around(scope), self.symbol, Page(), request.budget)
        for target in symbol.targets[:1] if symbol.lineage else ():
            request.budget.omit(symbol.lineage)
            place = {"repo": f"={target.file.source}", "path": target.file.path}
            return self.model_copy(update={**place, "symbol": target.definition.full_name})
        return None

    def _file_with_symbol(self, scope: "Scope", request: "Request") -> int:
        from acdc_mcp.search.navigation.lookup import definitions_of

        docs = list(dict.fromkeys(doc for doc, _ in definitions_of(scope, self.symbol, request.budget)))
        if not docs:
            problem = f"No definition of {quoted(self.symbol)} was found. find_symbol offers near names."
            raise UsageError(problem, request.budget.omissions)
        own = [doc for doc in docs if scope.own.is_selected[doc]]
        return _only(
            scope, own or docs, f"{quoted(self.symbol)} is defined in several files, so give `repo` and `path`"
        )


def _only(scope: "Scope", docs: list[int], problem: str) -> int:
    if len(docs) > 1:
        choices = "; ".join(": ".join(scope.corpus.address(doc)) for doc in docs[:8])
        raise UsageError(f"{problem}. It could be: {choices}{' and others' if docs[8:] else ''}.")
    return docs[0]
