"""The stack that a command works on: a deployed one, `make stack`, or the store on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from facetscore.cli.progress import tracked
from facetscore.errors import NotFoundError, SetupError

if TYPE_CHECKING:
    from facetscore.pipeline.local import LocalPipeline
    from facetscore.pipeline.store import Store

Stack = Annotated[str, typer.Option(envvar="FACETSCORE_STACK", metavar="NAME", help="The stack's name.")]
Local = Annotated[bool, typer.Option("--local", help="Use the store on this machine instead of a stack.")]
Source = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The conversation's source: its file's key, `webhook`, or one you set."
    ),
]

DEFAULT_STACK = "facetscore"


@dataclass(frozen=True)
class Deployment:
    store: "Store"
    # Set where no functions run, and the command must do the work itself.
    local: "LocalPipeline | None" = None

    def key(self, name: str, source: str | None) -> str:
        """The key of the conversation with this key or this id."""
        from facetscore.pipeline import layout
        from facetscore.pipeline.intake import WEBHOOK, named_key

        sources = [source, layout.UPLOADS + source] if source else ["", WEBHOOK]
        for key in [name[:64], *(named_key(source, name) for source in sources)]:
            if next(self.store.records.query(layout.group(key)), None):
                return key
        raise NotFoundError(
            f"nothing is known as {name!r}; give a key from `facetscore status`, or an id with --source"
        )


def work_off(local: "LocalPipeline") -> None:
    """Do all that is queued on this machine, showing progress."""
    waiting = local.take_in()
    for _ in tracked(local.draining(), waiting, "turns"):
        pass


@contextmanager
def deployment(stack: str, local: bool) -> Iterator[Deployment]:
    if local:
        from facetscore.pipeline.local import LocalPipeline
        from facetscore.settings import load_settings

        pipeline = LocalPipeline(load_settings())
        yield Deployment(pipeline.store, pipeline)
        return

    from botocore.exceptions import BotoCoreError, ClientError

    from facetscore.aws.outputs import stack_resources
    from facetscore.aws.wiring import aws_store

    try:
        yield Deployment(aws_store(stack_resources(stack)))
    except (BotoCoreError, ClientError) as error:
        raise SetupError(
            f"stack {stack!r}: {error} (check --stack and your AWS region and credentials, or use --local)"
        ) from None
