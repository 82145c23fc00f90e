"""What every judge must do. Servers are played back from recordings, or run for real with --server."""

from contextlib import ExitStack

import pytest

from facetscore.errors import JudgeError
from facetscore.judging.choice import make_judge
from facetscore.judging.port import Message, Prompt, PromptTooLongError
from facetscore.settings import load_settings
from tests.support.recording import playing, recording
from tests.support.servers import SERVERS, SMALL_MODEL

PREAMBLE = (
    Message("system", "Answer questions about a text."),
    Message("user", "The cat is black."),
    Message("assistant", "Is the cat black? Yes\n\nIs the cat white? No\n\nThe animal is a cat.\n\n"),
)
YES_NO = ("Yes", "No")


def pytest_generate_tests(metafunc):
    real = metafunc.config.getoption("--server")
    metafunc.parametrize(
        "settings", [real] if real else ["transformers", *SERVERS], indirect=True, scope="module"
    )


@pytest.fixture(scope="module")
def settings(request):
    kind, option = request.param, request.config.getoption
    with ExitStack() as stack:
        url, model = None, SMALL_MODEL
        if kind in SERVERS:
            url, model = stack.enter_context(
                SERVERS[kind](SMALL_MODEL) if option("--server") else playing(kind)
            )
            if option("--record"):
                url, model = stack.enter_context(recording(kind, url, model))
        yield load_settings(judge=kind, judge_url=url, judge_model=model, judge_context=2048)


@pytest.fixture(scope="module")
def judge(settings):
    return make_judge(settings)


def test_answers_come_back_in_order_with_the_labels_holding_most_of_the_probability(judge):
    asked = [(car, colour) for car in ("red", "blue") for colour in ("red", "blue")]
    readouts = judge.read(
        [Prompt(PREAMBLE, f"The car is {a}.", f"Is the car {b}?") for a, b in asked], YES_NO
    )
    red_red, red_blue, blue_red, blue_blue = (r.probabilities[0] / sum(r.probabilities) for r in readouts)
    assert red_red > red_blue
    assert blue_blue > blue_red
    assert all(0.5 < sum(r.probabilities) <= 1.001 and r.method == "probabilities" for r in readouts)


def test_labels_that_the_judge_would_not_say_hold_little(judge):
    [readout] = judge.read([Prompt(PREAMBLE, "The car is red.", "The colour of the car is")], YES_NO)
    assert sum(readout.probabilities) < 0.1


def test_a_reply_is_continued_from_its_lead_and_ends_at_the_stop(judge):
    prompts = [Prompt(PREAMBLE, f"The {animal} is brown.", "The animal is a") for animal in ("dog", "horse")]
    dog, horse = judge.write(prompts, 12, stop=".")
    assert "dog" in dog
    assert "horse" in horse
    assert "." not in dog + horse


def test_any_script_and_backslashes_are_read(judge):
    [readout] = judge.read([Prompt(PREAMBLE, 'गाड़ी लाल है 🚗 C:\\new\\u00 "x"', "Is the car red?")], YES_NO)
    assert sum(readout.probabilities) > 0.5


def test_a_prompt_past_the_context_is_refused_not_cut(judge):
    with pytest.raises(PromptTooLongError):
        judge.read([Prompt(PREAMBLE, "The car is red. " * 450, "Is the car red?")], YES_NO)


def test_a_model_that_the_server_lacks_is_named(settings):
    if settings.judge == "transformers":
        pytest.skip("it has no server")
    with pytest.raises(JudgeError, match="not absent; set FACETSCORE_JUDGE_MODEL"):
        make_judge(settings.model_copy(update={"judge_model": "absent"})).read(
            [Prompt(PREAMBLE, "a", "b")], YES_NO
        )
