"""The command line's grammar. It imports the rest late, so that `--help` and `--version` answer at once."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import click

from acdc_mcp import __version__, system
from acdc_mcp.errors import UsageError
from acdc_mcp.printable import printable, quoted
from acdc_mcp.redaction import redact
from acdc_mcp.settings import OPTIONS, Settings, load_settings, parse_duration, parse_switch

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _remember(context: click.Context, option: click.Parameter, value: tuple[str, ...]) -> None:
    """Settings may stand before or after the command's name. URLs given twice add up; of others the last wins."""
    if value:
        flags = context.meta.setdefault("flags", {})
        flags[option.name] = (
            ",".join([flags.get("urls", ""), *value]).strip(",") if option.name == "urls" else value[-1]
        )


def _with_settings(command: _Command) -> _Command:
    for option in reversed(OPTIONS):
        default = f" Default: {option.default}." if option.default else ""
        may_stand_alone: dict[str, Any] = (
            {"is_flag": False, "flag_value": "true"} if option.parse is parse_switch else {}
        )
        command = click.option(
            option.flag,
            option.field,
            metavar="VALUE",
            multiple=True,
            expose_value=False,
            callback=_remember,
            help=f"{option.meaning}.{default}\n\n\b\n{option.variable}={option.example}",
            **may_stand_alone,
        )(command)
    return command


def _settings() -> Settings:
    return load_settings(click.get_current_context().meta.get("flags", {}), os.environ)


def _as_typed(text: str) -> str:
    """Under an ASCII locale, Python hands over UTF-8 as escaped bytes."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.group(
    invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120}
)
@click.version_option(__version__, message="acdc-mcp %(version)s")
@_with_settings
def _cli() -> None:
    """Code search for AI agents, across many git repositories.

    With no command, serves MCP on stdio. Under each setting stands its variable, with an example. A flag beats its
    variable.

    \b
    Example: acdc-mcp search "how are routes registered" --git-repos-urls https://github.com/pallets/flask
    """
    if click.get_current_context().invoked_subcommand is None:
        from acdc_mcp.logs import configure_logs

        settings = _settings()
        configure_logs(settings.log_level)
        gc.disable()  # importing mcp makes many objects and little garbage; collections would add a tenth to the start
        from acdc_mcp.server.app import serve

        gc.freeze()
        gc.enable()
        serve(settings)


@_cli.command()
@_with_settings
def sync() -> int:
    """Clone or pull, and index, each repository once.

    Waits for the lock. Exits 1 if a repository failed.
    """
    from acdc_mcp.terminal import commands

    return commands.sync(_settings())


@_cli.command()
@click.argument("query", type=_as_typed)
@click.option("--repo", help="Only repositories whose name holds this text.")
@click.option("--extension", help="Only these file types, such as py or ts,tsx.")
@click.option(
    "--path", type=_as_typed, metavar="TEXT", help="Only this folder, file or glob. Example: 'src/,!*_test.go'"
)
@click.option("--mode", metavar="ranked|literal|regex", help="How QUERY is read. Default: ranked.")
@click.option("--case-sensitive", is_flag=True, help="For literal and regex.")
@click.option("--limit", metavar="N", help="Files to show. Default: 10.")
@click.option("--offset", metavar="N", help="Files to skip.")
@click.option("--context-lines", metavar="N", help="Lines around each match. Default: 1.")
@click.option("--explain", is_flag=True, help="Show what each ranking signal gave each hit.")
@_json_option
@_with_settings
def search(as_json: bool, explain: bool, **arguments: Any) -> int:
    """Search, as an agent's search_code does.

    Syncs first what has no index. Without URLs, searches everything in the cache. Exits 0 on a match, 1 on none, and 2
    on an error. Put -- before a QUERY that starts with a dash.
    """
    from acdc_mcp.terminal import commands

    return commands.search(_settings(), arguments, as_json=as_json, explain=explain)


@_cli.command()
@_json_option
@_with_settings
def status(as_json: bool) -> int:
    """Show each repository's state and disk use.

    Without URLs, shows everything in the cache.
    """
    from acdc_mcp.terminal import commands

    return commands.status(_settings(), as_json=as_json)


@_cli.command()
@click.option("--older-than", default="30d", metavar="DURATION", help="Unused for this long. Default: 30d.")
@click.option("--dry-run", is_flag=True, help="Only list what would be deleted.")
@_with_settings
def prune(older_than: str, dry_run: bool) -> int:
    """Delete cached repositories that no instance uses."""
    from acdc_mcp.terminal import commands

    try:
        seconds = parse_duration(older_than, least=0)
    except ValueError as error:
        raise UsageError(f"--older-than: {quoted(older_than)} {error}. Example: --older-than=7d") from None
    return commands.prune(_settings(), seconds, dry_run=dry_run)


def _fail(message: str) -> NoReturn:
    click.echo(f"acdc-mcp: {printable(redact(message))}", err=True)
    sys.exit(2)


def main() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy would start a thread for each core, and none would be used
    system.raise_open_file_limit()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack the letters of a repository's name
    try:
        sys.exit(_cli.main(prog_name="acdc-mcp", standalone_mode=False))
    except click.ClickException as error:
        _fail(f"{error.format_message()} See acdc-mcp --help.")
    except (UsageError, OSError) as error:
        _fail(str(error))
    except click.Abort:
        sys.exit(130)
