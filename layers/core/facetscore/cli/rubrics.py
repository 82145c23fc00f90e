"""The judge as the writer and the checker of a user's rubrics."""

from types import ModuleType

from facetscore.bootstrap import Services
from facetscore.catalogue import enriching, ordering
from facetscore.judging.port import Message, Prompt
from facetscore.scoring.prompts import neutral


class RubricJudge:
    def __init__(self, services: Services) -> None:
        self._services = services

    def write(self, requests: list[str]) -> list[str]:
        return self._services.judge.write(_prompts(enriching, requests), enriching.MAX_TOKENS)

    def choose(self, requests: list[str]) -> list[tuple[float, ...]]:
        readouts = self._services.judge.read(_prompts(ordering, requests), ordering.LETTERS)
        return [readout.probabilities for readout in readouts]


def _prompts(task: ModuleType, requests: list[str]) -> list[Prompt]:
    preamble = [Message("system", task.INSTRUCTION)]
    for request, answer in task.worked_examples():
        preamble += [Message("user", request), Message("assistant", answer)]
    return [Prompt(tuple(preamble), neutral(request), task.LEAD) for request in requests]
