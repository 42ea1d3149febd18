"""The command line's grammar. It loads the rest late, so that `--help` and `--version` answer at once."""

import gc
import io
import os
import re
import sys
from functools import partial
from itertools import pairwise
from typing import NoReturn

import click
from click.shell_completion import shell_complete

from acdc_mcp import __version__, system
from acdc_mcp.errors import UsageError, word_error
from acdc_mcp.printable import printable, quoted
from acdc_mcp.redaction import redact
from acdc_mcp.settings import OPTIONS, parse_duration, parse_switch
from acdc_mcp.terminal.closed_pipes import forgiving
from acdc_mcp.terminal.instructions import FOR_AGENTS
from acdc_mcp.terminal.setting_flags import given_flags, given_settings, with_settings
from acdc_mcp.terminal.tool_commands import TOOL_COMMANDS, tool_command
from acdc_mcp.tools import TOOLS

_OBJECTS_BETWEEN_COLLECTIONS = 300_000
"""Imports make many objects and little garbage. At Python's default, collections add a tenth to the start."""


class _Commands(click.Group):
    """Builds a tool's command only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*TOOL_COMMANDS, *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or tool_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [(name, each.summary) for name, each in TOOL_COMMANDS.items()]
        rows += [(name, each.get_short_help_str(80)) for name, each in self.commands.items()]
        with formatter.section("Commands"):
            formatter.write_dl(rows)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__, message="acdc-mcp %(version)s")
def _cli() -> None:
    """Code search for AI agents, across many git repositories.

    With no command, serves MCP on stdio. With no settings, searches the git checkout that it is started in. Every
    command takes the settings below. Under each stands its variable, with an example. A flag beats its variable.

    \b
    Example: acdc-mcp search "how are routes registered"
    """
    if click.get_current_context().invoked_subcommand is None:
        from acdc_mcp.server.app import serve

        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__  # a server must learn that its client has gone
        serve(given_settings())


with_settings(_cli, shown=[option.flag for option in OPTIONS])


@with_settings
@_cli.command()
def sync() -> int:
    """Bring each workspace, package and repository up to date, once.

    Waits for the lock. Exits 1 if a repository failed.
    """
    from acdc_mcp.terminal import commands

    return commands.sync(given_settings())


@with_settings
@_cli.command()
@click.option("--older-than", default="30d", metavar="DURATION", help="Unused for this long. Default: 30d.")
@click.option("--dry-run", is_flag=True, help="Only list what would be deleted.")
def prune(older_than: str, dry_run: bool) -> int:
    """Delete cached repositories that no instance uses."""
    seconds = _duration("--older-than", older_than, least=0, example="7d")
    from acdc_mcp.terminal import commands

    return commands.prune(given_settings(), seconds, dry_run=dry_run)


@with_settings
@_cli.command("host-settings")
@click.argument("host")
@click.option("--hooks", is_flag=True, help="Print the block for the hook, which checks an agent's work as it stops.")
def host_settings(host: str, hooks: bool) -> int:
    """Print the block to paste into an MCP host's settings.

    HOST is claude-code, claude-desktop, codex, cursor, vscode, gemini-cli or opencode. It writes nothing, and prints no
    token.
    """
    from acdc_mcp.terminal.host_settings import hooks_block, host_block

    block, remarks = (hooks_block if hooks else host_block)(host, given_settings(implies_project=False), given_flags())
    click.echo("\n".join(remarks), err=True)
    click.echo(block)
    return 0


@with_settings
@_cli.command()
@click.argument("host")
@click.option("--time-limit", default="25s", metavar="DURATION", help="Then the agent stops unchecked. Default: 25s.")
def hook(host: str, time_limit: str) -> int:
    """Tell an agent that is about to stop what its work has broken.

    A host runs this, with its event on stdin: see host-settings --hooks. HOST is claude-code, codex, gemini-cli, cursor
    or vscode. It always exits 0, and doctor shows what went wrong.
    """
    seconds = _duration("--time-limit", time_limit, least=0.001, example="50s")
    from acdc_mcp.terminal.hook.command import run_hook

    run_hook(host, given_flags(), seconds)
    return 0


@with_settings
@_cli.command()
def doctor() -> int:
    """Check git, the cache, each source and each toolchain.

    Gives the cure for what is wrong. Exits 1 if something cannot work. It prints no secret.
    """
    from acdc_mcp.terminal import doctor

    return doctor.doctor(given_settings)


@_cli.command()
def instructions() -> int:
    """Print a few lines for AGENTS.md or CLAUDE.md, on when to use what.

    It writes nothing. Example: acdc-mcp instructions >> AGENTS.md
    """
    click.echo(FOR_AGENTS)
    return 0


@partial(with_settings, shown=["--http-tokens"])
@_cli.command()
@click.argument("name")
@click.option("--repos", default="*", metavar="GLOBS", help="Whole names, with commas; * matches / too. Default: all.")
def token(name: str, repos: str) -> int:
    """Print a new token for --http, and add its hash to --http-tokens.

    It is printed this once. Deleting its line from that file revokes it at once.
    """
    if (path := given_settings().http_tokens) is None:
        raise UsageError("Give the file for its hash. Example: acdc-mcp token ana --http-tokens /etc/acdc-mcp/tokens")
    from acdc_mcp.tokens import TokenFile

    click.echo(TokenFile(path).add(name, repos))
    return 0


@_cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> int:
    """Print the script that completes commands and flags in a shell.

    \b
    In ~/.bashrc:                  eval "$(acdc-mcp completion bash)"
    In ~/.zshrc, after compinit:   eval "$(acdc-mcp completion zsh)"
    In ~/.config/fish/config.fish: acdc-mcp completion fish | source
    """
    return shell_complete(_cli, {}, "acdc-mcp", "_ACDC_MCP_COMPLETE", f"{shell}_source")


def _duration(flag: str, text: str, least: float, example: str) -> float:
    try:
        return parse_duration(text, least)
    except ValueError as error:
        raise UsageError(f"{flag}: {quoted(text)} {error}. Example: {flag}={example}") from None


def _parsed_anyhow() -> tuple[str, dict[str, str]]:
    """The command and the settings' flags, as far as they can be told in a line that click has refused."""
    fields = {option.flag: option.field for option in OPTIONS}
    switches = {option.flag for option in OPTIONS if option.parse is parse_switch}
    command, flags = "", {}
    for previous, word in pairwise(["", *sys.argv[1:]]):
        flag, _, value = word.partition("=")
        if previous in fields and previous not in switches:
            flags[fields[previous]] = word
        elif flag in fields:
            flags[fields[flag]] = value
        elif not command and (word in _cli.commands or word in TOOL_COMMANDS or word in TOOLS):
            command = word
    return command, flags


def _fail(message: str, details: str = "") -> NoReturn:
    command, flags = _parsed_anyhow()
    if command == "hook":  # a host would take 2 as an order to keep its agent working, at every stop
        from acdc_mcp.terminal.hook.problems import log_problem

        log_problem(flags, f"hook: {message}")
        sys.exit(0)
    for line in (f"acdc-mcp: {message}", *redact(details).splitlines()):
        click.echo(printable(redact(line)), err=True)
    sys.exit(2)


def _explained(error: click.UsageError) -> str:
    """Names what there is, which saves an agent a call for the help."""
    context = error.ctx or click.Context(_cli, info_name="acdc-mcp")
    message = " ".join(error.format_message().split()).removesuffix(".")
    if context.command is _cli:
        return f"{message}. The commands are: {', '.join(_cli.list_commands(context))}. See acdc-mcp --help."
    flags = [
        each.opts[0] for each in context.command.params if each.opts[0][0] == "-" and each.get_help_record(context)
    ]
    if "unexpected extra argument" in message:
        message += ". Put quotes around text of several words"
    known = f" Its flags are: {', '.join(flags)}." if flags else ""
    return f"{message}.{known} See {context.command_path} --help."


def _leave_ascii_locale() -> None:
    """There Python garbles every other letter in arguments, variables and file names. So it starts again in UTF-8."""
    if sys.getfilesystemencoding() == "ascii":
        os.environ["PYTHONUTF8"] = "1"  # for the workers too
        os.execv(sys.executable, [sys.executable, "-P", "-m", "acdc_mcp", *sys.argv[1:]])


def _drop_unexpanded_variables() -> None:
    """Some hosts pass `"HTTPS_PROXY": "$HTTPS_PROXY"` on as text when it is unset, which would break every clone."""
    for name, value in list(os.environ.items()):
        if value.startswith("$") and re.fullmatch(rf"\$\{{?(?:env:)?{re.escape(name)}(?::-)?\}}?", value, re.I):
            del os.environ[name]


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _leave_ascii_locale()
    _drop_unexpanded_variables()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy would start a thread for each core, and none would be used
    system.raise_open_file_limit()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack the letters of a repository's name
    sys.stdout, sys.stderr = forgiving(sys.stdout), forgiving(sys.stderr)
    try:
        status = _cli.main(prog_name="acdc-mcp", standalone_mode=False, windows_expand_args=False)
        if status is not None:  # a command ends at once, since Python would first free each of its objects
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)
    except click.UsageError as error:
        _fail(_explained(error))
    except (UsageError, OSError) as error:
        _fail(word_error(error))
    except click.Abort:
        sys.exit(130)
    except Exception as error:  # Python would exit 1, which means a break, or that nothing was found
        import traceback

        _fail(f"An unexpected error: {error!r}. This is a bug, so please report it.", traceback.format_exc())
