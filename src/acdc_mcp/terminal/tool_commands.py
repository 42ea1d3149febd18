"""A command for each tool, with a flag for each of the tool's arguments."""

from dataclasses import replace
from typing import Any, NamedTuple

import click

from acdc_mcp.terminal.setting_flags import given_settings, with_settings
from acdc_mcp.tools.arguments import TOOLS, FindImpact, ListRepos
from acdc_mcp.tools.tool import Argument


class ToolCommand(NamedTuple):
    tool: str
    positional: tuple[str, ...] = ()
    """The arguments that need no flag, in order."""
    summary: str = ""
    example: str = ""
    exit_status: str = "Exits 0 if something was found, 1 if nothing was, and 2 on an error."


TOOL_COMMANDS = {
    "search": ToolCommand(
        "search_code", ("query",), "Search by words, exact text or regex.", "'how are cookies signed'"
    ),
    "symbol": ToolCommand("find_symbol", ("name",), "Find a name's definitions and uses.", "Session.send"),
    "read": ToolCommand("read_file", ("path",), "Read a file, or one definition.", "src/app.py --symbol create_app"),
    "files": ToolCommand("list_files", ("path",), "List files, or outline one.", "'*.toml'"),
    "compare": ToolCommand(
        "compare_versions", ("base", "head"), "Show what changed between two versions.", "main HEAD"
    ),
    "history": ToolCommand("search_history", ("query",), "Search commits.", "--text SECRET_KEY"),
    "impact": ToolCommand(
        "find_impact",
        ("symbol",),
        "Show what a change breaks, and which tests to run.",
        "--base main",
        "Exits 1 if a line certainly breaks, 2 on an error or if code that could break was not read, and else 0.",
    ),
    "status": ToolCommand("list_repos", (), "Show what can be searched, with its state and disk use.", "--repo flask"),
}
_SETTINGS = "With no settings, it uses the git checkout that it is run in, or outside one the cache."
_text = click.format_filename
"""Bytes that are not UTF-8 become U+FFFD, as they do in the index."""


def tool_command(name: str) -> click.Command | None:
    """A tool's own name, which replies use, is a command too. None if the name is neither."""
    by_tool = {each.tool: each for each in TOOL_COMMANDS.values()}
    wanted = TOOL_COMMANDS.get(name) or by_tool.get(name) or ToolCommand(name)
    if wanted.tool not in TOOLS:
        return None
    tool = TOOLS[wanted.tool]
    is_status = tool.tool == "list_repos"

    def run(as_json: bool, explain: bool = False, form: str | None = None, staged: bool = False, **given: Any) -> int:
        if form and as_json:
            raise click.UsageError("Give --format or --json, not both.")
        if form == "paths":
            if given["upgrade"] or given["show"] not in (None, "tests"):
                raise click.UsageError("--format paths lists the tests of a change, so it goes with --show tests.")
            given["show"] = "tests"
        asked = tool.check(_merged(given, wanted.positional))
        if isinstance(asked, FindImpact):
            asked = replace(asked, staged=staged)
        if isinstance(asked, ListRepos):
            from acdc_mcp.terminal import commands

            return commands.status(given_settings(), asked, as_json=as_json)
        settings = given_settings()
        from acdc_mcp.sources.workspace.head_start import begin

        begin(settings.workspace)  # git lists the files while the slow import below runs
        from acdc_mcp.terminal.asking import ask

        return ask(settings, asked, as_json=as_json, explain=explain, form=form)

    parameters: list[click.Parameter] = [
        click.Argument([f"bare_{it}"], required=False, type=_text, metavar=it.upper() if must else f"[{it.upper()}]")
        for it, must in ((each, tool.arguments()[each].is_required) for each in wanted.positional)
    ]
    parameters += (_flag(each, field) for each, field in tool.arguments().items())
    if tool.tool == "search_code":
        parameters.append(click.Option(["--explain"], is_flag=True, help="Show what each signal gave each hit."))
    if tool.tool == "find_impact":
        forms = click.Choice(["github", "markdown", "paths"])
        meanings = "Annotations for a workflow, a summary for a pull request, or one test file a line."
        parameters.append(click.Option(["--format", "form"], type=forms, help=meanings))
        parameters.append(click.Option(["--staged"], is_flag=True, help="Check what a commit would hold now."))
    parameters.append(click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."))
    paragraphs = [
        f"The tool {tool.tool}. {tool.description}",
        _SETTINGS if is_status else f"{_SETTINGS} {wanted.exit_status} Put -- before text that starts with a dash.",
        f"\b\nExample: acdc-mcp {name} {wanted.example}",
    ]
    return with_settings(click.Command(name, callback=run, params=parameters, help="\n\n".join(paragraphs)))


def _flag(name: str, field: Argument) -> click.Option:
    """It only collects text. The tool checks it, so that both fronts give the same answer."""
    flag = name.replace("_", "-")
    if isinstance(field.default, bool):
        return click.Option([f"--{flag}", name], is_flag=True, help=field.description)
    choices = field.choices

    def complete(context: click.Context, option: click.Parameter, start: str) -> list[str]:
        return [each for each in (_cached_names() if name == "repo" else choices) if each.startswith(start)]

    default = f" Default: {field.default}." if field.default and not field.is_required else ""
    return click.Option(
        [f"--{flag}", name],
        type=_text,
        metavar="|".join(choices) or ("N" if isinstance(field.default, int) else "TEXT"),
        help=f"{field.description}{default}",
        shell_complete=complete,
    )


def _cached_names() -> list[str]:
    from acdc_mcp.sync.repository_list import cached_repositories

    return [each.name for each in cached_repositories(given_settings())]


def _merged(given: dict[str, Any], positional: tuple[str, ...]) -> dict[str, Any]:
    """Words without a flag go, in order, to those positional arguments that no flag has set."""
    words = [word for name in positional if (word := given.pop(f"bare_{name}")) is not None]
    unset = [name for name in positional if given[name] is None]
    if len(words) > len(unset):
        raise click.UsageError(f"Got unexpected extra argument ({words[-1]}).")
    return given | dict(zip(unset, words, strict=False))
