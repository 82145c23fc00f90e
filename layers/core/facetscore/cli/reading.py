"""Reading the conversations that a command was given."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from facetscore.conversations.model import Conversation
    from facetscore.settings import Settings

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders, or - for stdin.")]
Speakers = Annotated[
    str | None,
    typer.Option(metavar="NAME=ROLE,...", help="Who is who, such as therapist=assistant,client=user."),
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="FIELD=HEADER,...", help="Which CSV column is which, such as text=Utterance."),
]

SHOWN = 100


class Inputs:
    """The conversations in some files. What cannot be read is reported as it is met, and the rest go on."""

    def __init__(self, paths: Sequence[str], settings: "Settings") -> None:
        from facetscore.conversations.options import ReadOptions

        self.paths = paths
        self.options = ReadOptions.parse(settings.speakers, settings.columns)
        self.problems = 0

    def __iter__(self) -> Iterator["Conversation"]:
        from facetscore.conversations.reader import ReadProblem, read_paths

        for item in read_paths(self.paths, self.options):
            if isinstance(item, ReadProblem):
                self.problems += 1
                if self.problems <= SHOWN:
                    print(f"error: {item}", file=sys.stderr)
            else:
                yield item

    def finish(self) -> None:
        """Exit non-zero if anything could not be read."""
        if self.problems > SHOWN:
            print(f"error: {self.problems - SHOWN:,} more could not be read", file=sys.stderr)
        if self.problems:
            raise typer.Exit(1)
