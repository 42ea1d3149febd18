"""A flag for each setting. They may stand before or after a command's name."""

import os
from collections.abc import Collection, Mapping
from functools import cache

import click

from acdc_mcp.settings import OPTIONS, Option, Settings, load_settings, parse_switch


def _remember(context: click.Context, flag: click.Parameter, texts: tuple[str, ...]) -> None:
    """A list that is given twice adds up. Of other settings the last wins."""
    if texts:
        flags = context.meta.setdefault("flags", {})
        is_list = flag.name in ("urls", "workspace", "include", "zoekt_urls", "http_hosts")
        flags[flag.name] = ",".join([flags.get(flag.name, ""), *texts]).strip(",") if is_list else texts[-1]


class _Unlisted(click.Option):
    """Left out of a command's help. A hidden option would be left out of shell completion too."""

    def get_help_record(self, ctx: click.Context) -> None:
        return None


@cache
def _flag(option: Option, is_shown: bool) -> click.Option:
    """All commands share one, since making them is slow."""
    default = f" Default: {option.default}." if option.default else ""
    return (click.Option if is_shown else _Unlisted)(
        [option.flag, option.field],
        metavar="VALUE",
        multiple=True,
        expose_value=False,
        callback=_remember,
        help=f"{option.meaning}.{default}\n\n\b\n{option.variable}={option.example}",
        **({"is_flag": False, "flag_value": "true"} if option.parse is parse_switch else {}),  # type: ignore[arg-type]
    )


def with_settings(command: click.Command, shown: Collection[str] = ()) -> click.Command:
    """The command takes every setting, and its help lists those whose flags are `shown`."""
    command.params += (_flag(option, option.flag in shown) for option in OPTIONS)
    if len(shown) < len(OPTIONS):
        command.epilog = "It also takes every setting, such as --workspace and --git-repos-urls: see acdc-mcp --help."
    return command


def given_flags() -> Mapping[str, str]:
    """By each setting's field."""
    flags: Mapping[str, str] = click.get_current_context().meta.get("flags", {})
    return flags


def given_settings(*, implies_project: bool = True) -> Settings:
    settings = load_settings(given_flags(), os.environ)
    return settings.or_current_project() if implies_project else settings
