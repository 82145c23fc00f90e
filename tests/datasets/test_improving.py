import pytest

from facetscore.datasets.cycling import cycle
from facetscore.datasets.improving import improve
from facetscore.datasets.items import Item, Rewrite
from facetscore.datasets.saving import save
from facetscore.datasets.writing import keeps_the_facts
from facetscore.errors import JudgeUnavailableError
from tests.datasets.helpers import HARDER, QUIZ, rewrites, runner_on, setup_for, strong

VAGUE = Item(id="vague", prompt="stuff about owls maybe")
CLEAR = "Give three facts about owls, in one short sentence each."


@pytest.mark.parametrize(
    ("rewrite", "same", "verdict"),
    [
        (CLEAR, True, "adopted"),
        (CLEAR, False, "asks something else"),
        ("List three rules of chess, in one short sentence each.", True, "asks something else"),
        ("maybe some stuff about owls etc", True, "no better"),
        ("", True, "no rewrite"),
    ],
)
def test_a_weak_prompt_is_replaced_only_by_a_better_one_that_asks_the_same(laptop, rewrite, same, verdict):
    rewrites(laptop.judge, lambda prompt: rewrite, same)
    runner, first = runner_on(laptop, [*QUIZ, VAGUE])
    second, (attempt,) = improve(runner, first, None)
    assert (attempt.verdict, attempt.reason, attempt.original) == (verdict, "low score", VAGUE.prompt)
    assert list(runner.dataset.attempts(1)) == [attempt]
    assert list(runner.items(first).values()) == [*QUIZ, VAGUE]
    assert (second is not None) == (verdict == "adopted")
    if second:
        item = runner.items(second)[8]
        (kept,) = item.rewrites
        assert (second.parent, item.id, item.prompt, kept.original) == (1, "vague", CLEAR, VAGUE.prompt)
        assert kept.before < 0.62 < kept.after


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('Times "a" by 12, twice over, as JSON of two keys.', True),
        ('Times "a" by 120 as JSON of two keys.', False),
        ("Times b by 12 s JSON of two keys.", False),
        ('Times "a" by 12 as YAML of two keys.', False),
        ('Times "a" by 12 as JSON of two keys. Is it 48?', False),
    ],
)
def test_a_rewrite_keeps_the_facts_and_gives_nothing_away(text, kept):
    assert (
        keeps_the_facts(Item(prompt='Multiply "a" by 12, as JSON with two keys.', keywords=("48",)), text)
        == kept
    )


def test_a_second_rewrite_is_held_to_the_first_wording(laptop):
    rewrites(laptop.judge, lambda prompt: CLEAR)
    earlier = Rewrite(original="12 owls stuff maybe", reason="low score", before=0.3, after=0.4)
    runner, version = runner_on(laptop, [*QUIZ, VAGUE.but(rewrites=(earlier,))])
    assert [attempt.verdict for attempt in improve(runner, version, None).attempts] == ["asks something else"]


def test_a_cycle_measures_its_gain_on_fresh_replies(world, chats):
    rewrites(world.judge)
    runner, _ = runner_on(world)
    snapshot = cycle(runner, setup_for(chats, repeats=1))
    assert (snapshot.cycle, snapshot.version.number, snapshot.tried, snapshot.adopted) == (1, 2, 6, 6)
    assert (snapshot.gain.before.mean, snapshot.gain.after.mean, snapshot.gain.on_rewritten.mean) == (
        0.25,
        1,
        1,
    )
    runs = [(run.purpose, run.items) for run in runner.dataset.runs()]
    assert runs == [("run", 8), ("trial", 6), ("run", 8), ("control", 6)]
    assert len(chats.requests) == 2 * (8 + 6 + 8 + 6)


def test_a_rewrite_that_still_separates_nothing_is_not_adopted(laptop, chats):
    chats.models["weak"] = strong
    rewrites(laptop.judge)
    runner, _ = runner_on(laptop)
    snapshot = cycle(runner, setup_for(chats, repeats=1))
    assert (snapshot.version.number, snapshot.tried, snapshot.adopted, snapshot.gain) == (1, 8, 0, None)
    assert {attempt.verdict for attempt in runner.dataset.attempts(1)} == {"separates no better"}


@pytest.mark.parametrize("after_requests", [16, 28, 44, 56])
def test_a_cycle_cut_short_at_any_step_ends_the_same(laptop, chats, after_requests):
    rewrites(laptop.judge)
    read = laptop.judge.read

    def fails_once(prompts, labels):
        if len(chats.requests) < after_requests:
            return read(prompts, labels)
        laptop.judge.read = read
        raise JudgeUnavailableError("down")

    laptop.judge.read = fails_once
    runner, _ = runner_on(laptop)
    with pytest.raises(JudgeUnavailableError):
        cycle(runner, setup_for(chats, repeats=1))
    assert cycle(runner, setup_for(chats, repeats=1)).adopted == 6
    assert (len(chats.requests), len(runner.dataset.snapshots()), len(runner.dataset.versions())) == (
        56,
        2,
        2,
    )


def test_a_version_is_never_written_again(world, embedder):
    runner, first = runner_on(world)
    second = save(runner.dataset, [QUIZ[0].but(prompt=QUIZ[0].prompt + HARDER)], embedder)
    assert save(runner.dataset, list(runner.items(second).values()), embedder) == second
    assert not runner.dataset.add_version(second.model_copy(update={"number": 1}))
    assert (runner.dataset.versions(), list(runner.items(first).values())) == ([first, second], QUIZ)
