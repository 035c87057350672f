"""The value of ``--home``, which both the commands and shell completion read."""

import click

_KEY = "garnish.home"


def remember_home(context: click.Context, _: click.Parameter, home: str | None) -> None:
    if home == "":  # An unset shell variable must not select the real home.
        raise click.BadParameter("it is empty.")
    if home:
        context.meta[_KEY] = home


def chosen_home(context: click.Context) -> str | None:
    return context.meta.get(_KEY)
