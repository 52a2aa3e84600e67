"""A group of commands that guesses at a mistyped command or option only where the guess is close."""

from typing import Any

from typer.core import TyperGroup

from supervisor.text.typos import closest


class CarefulGroup(TyperGroup):
    """Typer's own guesses go far: it offers `prune` for `run`, and `--source` for `--force`."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name = args[0]
        if name not in list(self.commands) and not name.startswith("-") and not ctx.resilient_parsing:
            message = f"No such command {name!r}."
            if guess := closest(name, self.commands):
                message += f" Did you mean {guess!r}?"
            ctx.fail(message)
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            _drop_far_guesses(error)
            raise

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            _drop_far_guesses(error)
            raise


def _drop_far_guesses(error: Any) -> None:
    """The error for an unknown option is known by its attribute, since Typer's versions import it differently."""
    if getattr(error, "possibilities", None):
        guess = closest(error.option_name, error.possibilities)
        error.possibilities = [guess] if guess else []
