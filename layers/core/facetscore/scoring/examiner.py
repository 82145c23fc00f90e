"""Puts questions to the judge: each distinct one once, and none before the judge has passed a probe."""

from collections.abc import Callable, Sequence
from typing import Any

from facetscore.conversations.model import Turn
from facetscore.digest import digest
from facetscore.errors import JudgeError
from facetscore.judging.port import Judge, Prompt, PromptTooLongError, Readout
from facetscore.scoring import prompts
from facetscore.scoring.cache import AnswerCache
from facetscore.scoring.excerpt import Excerpt
from facetscore.scoring.readings import log_odds

# A rendered turn, and the beginning of the judge's reply.
Question = tuple[str, str]

_PROBE = ("Thank you so much, that was wonderful! I am very happy.", "I hate this. It is awful and I am sad.")


class Examiner:
    def __init__(
        self, judge: Judge, cache: AnswerCache | None = None, wording: prompts.Wording = prompts.STANDARD
    ) -> None:
        self.judge, self._cache, self.wording = judge, cache, wording
        self._probed = False

    def reworded(self, wording: prompts.Wording) -> "Examiner":
        examiner = Examiner(self.judge, self._cache, wording)
        examiner._probed = self._probed
        return examiner

    def read(self, questions: Sequence[Question], labels: Sequence[str]) -> list[Readout]:
        def ask(missing: list[Prompt]) -> list[Any]:
            return [(readout.probabilities, readout.method) for readout in self.judge.read(missing, labels)]

        return [Readout(tuple(values), method) for values, method in self._answers(questions, labels, ask)]

    def write(self, questions: Sequence[Question], max_tokens: int, temperature: float = 0) -> list[str]:
        return self._answers(
            questions,
            (max_tokens, temperature),
            lambda missing: self.judge.write(missing, max_tokens, stop=prompts.END, temperature=temperature),
        )

    def probe(self) -> str:
        """Servers ignore fields that they do not know, so only a known answer shows that all is well.

        Returns the method by which this judge is read.
        """
        turns = [Excerpt(conversation_id="", index=0, turn=Turn(role="user", content=t)) for t in _PROBE]
        # In the standard wording, as the probe is of the server and not of a prompt under trial.
        asked = [prompts.STANDARD.prompt(prompts.render(t), "Does the message express joy?") for t in turns]
        try:
            readouts = self.judge.read(asked, prompts.YES_NO)
        except PromptTooLongError:
            raise JudgeError("the judge's context is too short; give it at least 2,048 tokens") from None
        happy, unhappy = map(log_odds, readouts)
        if happy is None or unhappy is None or happy <= unhappy:
            raise JudgeError(
                f"{self.judge.model} got a question with a known answer wrong, so nothing was scored; "
                "serve an instruct model with its own chat template, one that can answer without thinking"
            )
        self._probed = True
        return readouts[0].method

    def _answers(
        self, questions: Sequence[Question], how: object, ask: Callable[[list[Prompt]], list[Any]]
    ) -> list[Any]:
        identity = self.judge.identity
        texts = dict.fromkeys(text for text, _ in questions)
        subjects = {text: digest(identity, self.wording.version, how, text, length=32) for text in texts}
        known = {text: self._cache.get(subject) if self._cache else {} for text, subject in subjects.items()}
        if missing := [(text, lead) for text, lead in dict.fromkeys(questions) if lead not in known[text]]:
            if not self._probed:
                self.probe()
            for (text, lead), answer in zip(
                missing, ask([self.wording.prompt(*q) for q in missing]), strict=True
            ):
                known[text][lead] = answer
            if self._cache:
                self._cache.put((subjects[text], lead, known[text][lead]) for text, lead in missing)
        return [known[text][lead] for text, lead in questions]
