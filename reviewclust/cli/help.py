"""Options that `--help` lists under headings."""

from typing import Any

import click


class Option(click.Option):
    def __init__(self, *arguments: Any, heading: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.heading = heading


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                # Without a heading of its own, --help joins the last.
                heading = getattr(parameter, "heading", None) or next(reversed(sections), "Options")
                sections.setdefault(heading, []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)


def option(heading: str, usage: str, text: str, name: str | None = None, **settings: Any) -> Any:
    """`usage` is as it is shown: "--folds N", or a flag alone. `name` is the argument's, if not the flag's."""
    flag, _, metavar = usage.partition(" ")
    settings = ({"metavar": metavar} if metavar else {"is_flag": True}) | settings
    return click.option(flag, *filter(None, [name]), cls=Option, heading=heading, help=text, **settings)


def switch(heading: str, name: str, text: str) -> Any:
    """Something that is on unless `--no-NAME` is given. `text` says what that does."""
    return click.option(f"--{name}/--no-{name}", cls=Switch, heading=heading, help=text, default=True)


class Switch(Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str]:
        return self.secondary_opts[0], self.help or ""
