"""`make docs`: write docs/cli.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from facetscore.cli.main import app

PAGE = Path(__file__).parents[1] / "docs/cli.md"
WIDTH = 110
INTRODUCTION = """# Commands

`make docs` writes this page from each command's `--help`.

Results go to standard output, and progress and messages to standard error. The exit status is 1 for an
error, 2 for a wrong flag, and 3 when `--fail-if` or `--min` fails. A flag overrides its `FACETSCORE_*`
variable, which overrides `facetscore.toml`; see [judging](judging.md).
"""


def page() -> str:
    return "\n".join([INTRODUCTION, *_sections(get_command(app), "facetscore", None)])


def _sections(command: Any, name: str, parent: Any) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=WIDTH)
    level = "#" * max(len(context.command_path.split()), 2)
    yield f"{level} {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    for child_name, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            yield from _sections(child, child_name, context)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
