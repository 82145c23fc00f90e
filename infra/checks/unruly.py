"""The emulated stack on a clock of its own, with queues that repeat and reorder and a judge that leaves."""

import random
import time
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import time_machine

from infra.checks.mischief import Killed, Mischief
from infra.local.stack import SCHEDULED, Mapped, Stack
from infra.local.template import Template, Tree
from tests.support.judge_server import JudgeServer

OUTAGE_SECONDS = 3600
SWEEP_SECONDS = 1800
HELD_BATCHES = 8


class UnrulyStack(Stack):
    """With no `mischief` it is well behaved."""

    def __init__(
        self,
        parameters: Mapping[str, str],
        overrides: Mapping[str, str],
        resources: ExitStack,
        mischief: Mischief | None,
        seed: int,
    ) -> None:
        self._resources, self._mischief, self._rng = resources, mischief, random.Random(seed)
        self._clock = resources.enter_context(time_machine.travel(time.time()))
        self._judge = JudgeServer()
        self._serve()
        self._judge_is_back: float | None = None
        self._held: list[tuple[Mapped, list[Tree]]] = []
        self._swept = time.time()
        self.dead_letters = 0
        super().__init__(Template({**parameters, "JudgeUrl": self._judge.url}), overrides)

    def invoke(self, function: str, event: Tree) -> Any:
        if function == "upkeep":
            self.dead_letters += len(event.get("Records", ()))
        if not self._mischief:
            return super().invoke(function, event)
        try:
            with self._mischief.invocation():
                return super().invoke(function, event)
        except Killed:
            raise TimeoutError from None

    def insist(self, method: str, target: str, key: str, body: Any = None) -> Any:
        """Send a request until it succeeds, as a webhook's sender does."""
        while True:
            try:
                status, reply = self.request(method, target, key, body)
            except TimeoutError:
                continue
            if status < 500:
                assert status < 300, reply
                return reply

    def step(self) -> bool:
        if not (mischief := self._mischief):
            return super().step()
        arrived = [(mapped, records) for mapped in self.mappings if (records := self.receive(mapped))]
        for mapped, records in arrived:
            self._rng.shuffle(records)
            for record in records:
                # A copy starts its own count, so copying at every try would breed without end in an outage.
                is_first = record["attributes"]["ApproximateReceiveCount"] == "1"
                if is_first and mischief.strikes("message repeated", 0.1):
                    delay = self._rng.choice([0, 0, 900])
                    self.sqs.send_message(QueueUrl=mapped.url, MessageBody=record["body"], DelaySeconds=delay)
        self._held += arrived
        busy = bool(self._held)
        while len(self._held) > (HELD_BATCHES if arrived else 0):
            at = self._rng.randrange(len(self._held))
            mischief.counts["batch out of order"] += at > 0
            self.deliver(*self._held.pop(at))
        return busy

    def lose_the_judge(self) -> None:
        if self._mischief:
            self._mischief.counts["judge gone for an hour"] += 1
            self._serving.close()
            self._judge_is_back = time.time() + OUTAGE_SECONDS

    def run_dry(self) -> None:
        """Until every queue is empty. When all messages are waiting, the clock jumps."""
        self.drain()
        while any(map(self._holds_messages, self.mappings)):
            self._clock.shift(300)
            if self._judge_is_back and time.time() > self._judge_is_back:
                gone, self._judge_is_back = self._judge, None
                self._judge = JudgeServer(port=int(gone.url.rpartition(":")[2]))
                self._judge.encode, self._judge.decode = gone.encode, gone.decode  # the same model
                self._serve()
                gone.fault = self._judge.fault  # connections that were kept alive still lead to it
            if time.time() > self._swept + SWEEP_SECONDS:
                self.sweep()
            self.drain()

    def sweep(self) -> bool:
        self._swept = time.time()
        try:
            self.invoke("upkeep", SCHEDULED)
        except Exception:
            if not self._mischief:
                raise
            return False
        return True

    def _serve(self) -> None:
        self._serving = self._resources.enter_context(ExitStack())
        self._serving.enter_context(self._judge)
        if self._mischief:
            self._judge.fault = self._mischief.judge

    def _holds_messages(self, mapped: Mapped) -> bool:
        counts = self.sqs.get_queue_attributes(QueueUrl=mapped.url, AttributeNames=["All"])["Attributes"]
        return any(int(count) for name, count in counts.items() if name.startswith("ApproximateNumber"))
