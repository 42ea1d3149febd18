"""Runs main.py in the current folder, and prints each line at which it raises. It goes on with the next statement.

A statement that fails only because an earlier one left a variable unset, or a result None, is not printed.
"""

import ast
import contextlib
import importlib.machinery
import io
import sys
import traceback
from pathlib import Path

HERE = Path.cwd()
failed = set()
imported = set()


@contextlib.contextmanager
def going_on():
    try:
        yield
    except Exception as error:
        own = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).parent == HERE]
        is_unset = isinstance(error, NameError) and error.name not in imported
        if not (is_unset or "NoneType" in str(error)):
            failed.add(f"{Path(own[-1].filename).name}:{own[-1].lineno}: {error!r}")


class Guard(ast.NodeTransformer):
    def visit(self, node):
        if isinstance(node, ast.Try):  # the program expects these to raise
            return node
        self.generic_visit(node)
        if not isinstance(node, ast.stmt):
            return node
        statements = [node]
        if isinstance(node, ast.ImportFrom):
            imported.update(each.asname or each.name for each in node.names)
            statements = [ast.copy_location(ast.ImportFrom(node.module, [each], 0), each) for each in node.names]
        guard = ast.withitem(ast.Call(ast.Name("going_on", ast.Load()), [], []))
        return [ast.copy_location(ast.With([guard], [each]), each) for each in statements]


def compile_guarded(loader, text, path, **options):
    tree = ast.parse(text)
    if Path(path).parent == HERE:
        tree = ast.fix_missing_locations(Guard().visit(tree))
    return compile(tree, path, "exec", dont_inherit=True)


if __name__ == "__main__":
    __builtins__.going_on = going_on
    sys.dont_write_bytecode = True
    sys.path[0] = str(HERE)
    importlib.machinery.SourceFileLoader.source_to_code = compile_guarded
    with contextlib.redirect_stdout(io.StringIO()):
        importlib.import_module("main")
    print(*sorted(failed), sep="\n")
