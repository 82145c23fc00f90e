"""`make faults`: the same work twice, once in peace and once with everything going wrong."""

import argparse
import json
import logging
import os
import random
import sys
import tempfile
from contextlib import ExitStack

from facetscore.pipeline.keys import create_key
from infra.checks.corpus import FACETS, conversation
from infra.checks.mischief import HANG_SECONDS, Mischief
from infra.checks.outcome import Outcome, outcome
from infra.checks.unruly import UnrulyStack
from infra.local.server import moto_in_process
from infra.local.template import Tree, parse_parameters


def run(count: int, seed: int, parameters: dict[str, str], mischief: Mischief | None) -> tuple[Outcome, int]:
    """Returns the outcome, and how many messages reached the dead letters."""
    with ExitStack() as resources:
        overrides = {"FACETSCORE_INDEX_URI": resources.enter_context(tempfile.TemporaryDirectory())}
        if mischief:
            overrides["FACETSCORE_JUDGE_TIMEOUT"] = str(HANG_SECONDS - 0.2)
        resources.enter_context(moto_in_process())
        stack = UnrulyStack({"TopK": "2"} | parameters, overrides, resources, mischief, seed)
        events = stack.subscribe()
        stack.upload("facets/few.csv", FACETS)
        stack.run_dry()
        _use(stack, count, random.Random(seed))
        stack.run_dry()
        while not stack.sweep():
            pass
        return outcome(stack, events()), stack.dead_letters


def _use(stack: UnrulyStack, count: int, rng: random.Random) -> None:
    """Files and posts; then, while those are under way, longer and edited copies and deletions."""
    key = create_key(stack.store.keys, "faults", ["admin"])
    chats = [conversation(rng, f"chat-{number}", rng.randint(1, 3)) for number in range(count)]
    filed, posted = chats[: count * 7 // 10], chats[count * 7 // 10 :]
    stack.upload("uploads/source=crm/first.jsonl", _lines(filed[3:]) + "\n{not a conversation")
    for chat in filed[:3]:
        stack.upload(f"uploads/source=crm/{chat['id']}.json", json.dumps(chat))
    keys = []
    for number, chat in enumerate(posted):
        keys.append(stack.insist("POST", "/conversations", key, chat)["key"])
        if number % 2:
            stack.step()
    stack.upload("uploads/source=crm/second.jsonl", _lines([_changed(chat, rng) for chat in filed[::6]]))
    for chat in posted[::4]:
        stack.insist("POST", "/conversations", key, _changed(chat, rng))
        stack.step()
    stack.lose_the_judge()
    for chat in posted[1::8]:
        stack.insist("POST", "/conversations", key, _changed(chat, rng))
    for deleted in keys[::10]:
        stack.insist("DELETE", f"/conversations/{deleted}", key)
        stack.step()


def _changed(chat: Tree, rng: random.Random) -> Tree:
    other = conversation(rng, chat["id"], len(chat["messages"]) + 1)
    return rng.choice([other, chat | {"messages": [*chat["messages"], other["messages"][-1]]}])


def _lines(chats: list[Tree]) -> str:
    return "\n".join(map(json.dumps, chats))


def main() -> None:
    parser = argparse.ArgumentParser(prog="make faults")
    parser.add_argument("--conversations", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("parameters", nargs="*", metavar="Name=value", help="the template's parameters")
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("FACETSCORE_")]:
        del os.environ[name]
    logging.disable()
    given = arguments.conversations, arguments.seed, parse_parameters(arguments.parameters)
    clean, _ = run(*given, None)
    print(f"The clean run left {clean.facts.total():,} facts. Now with faults.", file=sys.stderr)
    mischief = Mischief(arguments.seed)
    faulty, dead_letters = run(*given, mischief)
    lost, doubled = clean.facts - faulty.facts, faulty.facts - clean.facts
    for kind, facts in (("lost", lost), ("doubled", doubled)):
        for fact in list(facts)[:10]:
            print(f"{kind}: {fact}", file=sys.stderr)
    print(json.dumps(dict(mischief.counts.most_common())))
    report = {
        "conversations": sum(n for fact, n in faulty.facts.items() if fact.startswith("conversation ")),
        "scores": sum(n for fact, n in faulty.facts.items() if fact.startswith("score ")),
        "faults": mischief.counts.total(),
        "lost": lost.total(),
        "doubled": doubled.total(),
        "pending": clean.pending + faulty.pending,
        "dead_letters": dead_letters,
        "repeated_events": faulty.repeated_events,
    }
    print(json.dumps(report))
    is_whole = report["conversations"] == arguments.conversations and report["scores"]
    sys.exit(not is_whole or any(report[name] for name in ("lost", "doubled", "pending", "dead_letters")))


if __name__ == "__main__":
    main()
