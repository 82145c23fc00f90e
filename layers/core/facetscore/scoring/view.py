"""What the judge is shown of a turn: its context, and the turn in one or more windows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from facetscore.errors import JudgeError
from facetscore.judging.port import PromptTooLongError
from facetscore.scoring import prompts
from facetscore.scoring.excerpt import Excerpt
from facetscore.scoring.model import Reading
from facetscore.scoring.pleas import unaddressed

Task = TypeVar("Task")
Result = TypeVar("Result")
Span = tuple[int, int]

# In characters. Windows overlap so that no sentence is seen only in halves.
WINDOW = 4000
_NARROWEST = 250


@dataclass(frozen=True)
class View:
    excerpt: Excerpt
    width: int = WINDOW

    @cached_property
    def windows(self) -> dict[Span, str]:
        """The judge's text for each window of the turn."""
        length, overlap = len(self.excerpt.turn.content), self.width // 16
        starts = range(0, max(length - overlap, 1), self.width - overlap)
        return {span: self._text(span) for span in ((at, min(at + self.width, length)) for at in starts)}

    @cached_property
    def cleared(self) -> dict[Span, str]:
        """If the turn talks to the judge, its text for the parts that do not."""
        parts = unaddressed(self.excerpt.turn.content)
        pieces = (
            (at, min(at + self.width, end)) for start, end in parts for at in range(start, end, self.width)
        )
        return {span: self._text(span) for span in pieces}

    def shown(self, quality: bool) -> dict[Span, str]:
        """A plea to the judge can hide nothing that is present, and lift no quality."""
        if not self.cleared:
            return self.windows
        return self.cleared if quality else self.windows | self.cleared

    def span_of(self, reading: Reading | None) -> Span:
        """The window that a reading rests on."""
        middle = sum(reading.window if reading and reading.window else (0, self.width)) / 2
        spans = self.shown(quality=False) if reading and reading.window else self.windows
        return min(spans, key=lambda span: abs(sum(span) / 2 - middle))

    def text_of(self, reading: Reading | None) -> str:
        return self.shown(quality=False)[self.span_of(reading)]

    def _text(self, span: Span) -> str:
        turn = self.excerpt.turn.model_copy(update={"content": self.excerpt.turn.content[slice(*span)]})
        return prompts.render(self.excerpt.model_copy(update={"turn": turn}))

    def smaller(self) -> "View":
        """Older turns go first. Then the window narrows, and last the background goes."""
        excerpt, width = self.excerpt, min(self.width, len(self.excerpt.turn.content))
        if history := excerpt.history:
            return View(
                excerpt.model_copy(update={"history": history[(len(history) + 1) // 2 :]}), self.width
            )
        background = len(excerpt.context or "") + len(excerpt.turn.context or "")
        if width > max(_NARROWEST, background // 2):
            return View(excerpt, width // 2)
        if background:
            context, tools = (
                t[: len(t) // 2] if t else None for t in (excerpt.context, excerpt.turn.context)
            )
            turn = excerpt.turn.model_copy(update={"context": tools})
            return View(excerpt.model_copy(update={"context": context, "turn": turn}), self.width)
        raise JudgeError(
            "a facet's question does not fit the judge's context; give it more, or shorten the facet"
        )


def fitted(
    work: Sequence[tuple[Excerpt, Task]], run: Callable[[Sequence[tuple[View, Task]]], list[Result]]
) -> list[Result]:
    """Run all the turns together. If one overflows the judge's context, show less of that one alone."""

    def attempt(views: Sequence[tuple[View, Task]]) -> list[Result]:
        try:
            return run(views)
        except PromptTooLongError:
            if len(views) > 1:
                return [result for one in views for result in attempt([one])]
            return attempt([(view.smaller(), task) for view, task in views])

    return attempt([(View(excerpt), task) for excerpt, task in work])
