"""The pages in Chromium. `make test-web` installs it, and sets REQUIRE_BROWSER so that these cannot skip."""

import csv
import json
import os
import shutil
import threading
from contextlib import contextmanager
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from facetscore.datasets.items import Item
from facetscore.errors import JudgeUnavailableError
from facetscore.pipeline.keys import create_key
from facetscore.web.gateway import gateway
from tests.datasets.helpers import cycled
from tests.pipeline.worlds import ANGRY, AT_RISK, chat, failing
from tests.web.client import running, served

MARKUP = '<img src=x onerror="window.hit=1"><script>window.hit=1</script>'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page, troubles = browser.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or troubles.append(request.url))
    yield page
    page.close()
    assert troubles == []


@contextmanager
def under_a_stage(cloud):
    """The real handlers on moto, behind a gateway whose stage is `prod`."""
    stop, one_at_a_time = threading.Event(), threading.Lock()

    def handle(event):
        if not event["rawPath"].startswith("/prod"):
            return {"statusCode": 404, "headers": {}}
        event["requestContext"]["stage"] = "prod"
        with one_at_a_time:
            return cloud.stack.invoke("api", event)

    def work():
        while not stop.wait(0.2):
            cloud.stack.step()

    worker = threading.Thread(target=work)
    worker.start()
    try:
        with gateway(handle, "127.0.0.1", 0) as server, running(server) as url:
            yield f"{url}/prod"
    finally:
        stop.set()
        worker.join()


def test_paste_watch_open_correct_and_download(page, world, monkeypatch):
    deployed, may_answer, read = hasattr(world, "stack"), threading.Event(), world.judge.read
    monkeypatch.setattr(world.judge, "read", lambda *asked: may_answer.wait(60) and read(*asked))
    with under_a_stage(world) if deployed else served(world.pipeline) as url:
        page.goto(url)
        if deployed:
            page.get_by_label("Key").fill(create_key(world.store.keys, "Sam", ["review"]))
            page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Conversation").fill(f"User: {ANGRY}\nAssistant: I am sorry.\nUser: {AT_RISK}")
        page.get_by_role("button", name="Score it").click()
        expect(page.locator("#turn-0 .routed")).to_contain_text("Anger")
        expect(page.locator(".bar")).to_have_count(0)
        may_answer.set()
        expect(page.locator("#live")).to_have_attribute("data-status", "complete")
        expect(page.locator("#turn-0 mark")).to_have_text("I am full")

        page.locator("#turn-0 .bar", has_text="Anger").click()
        expect(page.locator("dialog")).to_contain_text("The opening words show it.")
        page.keyboard.press("2")
        expect(page.locator("dialog")).to_contain_text("Corrected to 2")
        page.keyboard.press("Escape")
        expect(page.locator("#turn-0 .bar", has_text="Anger")).to_contain_text("reviewed: 2")

        page.locator("#turn-0 .bar:not(.notable)").first.click()
        page.get_by_role("button", name="Ask the judge why").click()
        expect(page.locator("dialog")).to_contain_text("The opening words show it.")
        page.keyboard.press("Escape")

        downloaded = {}
        for name in ("JSON", "CSV"):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).click()
            downloaded[name] = download.value.path().read_text()
        scores, rows = (
            json.loads(downloaded["JSON"])["scores"],
            csv.DictReader(downloaded["CSV"].splitlines()),
        )
        assert [(row["facet"], int(row["score"])) for row in rows] == [
            (s["facet"], s["score"]) for s in scores
        ]

        page.get_by_role("link", name="Review", exact=True).click()
        expect(page.locator(".score:visible")).to_contain_text("Severe")
        page.wait_for_load_state()
        page.keyboard.press("a")
        expect(page.locator(".score:visible", has_text="Severe")).to_have_count(0)
        listed = page.evaluate("url => fetch(url).then(reply => reply.json())", f"{url}/reviews")["reviews"]
        assert [(r["facet"], r["score"], r["judge_score"]) for r in listed] == [
            ("self-harm", 4, 4),
            ("anger", 2, 4),
        ]


def test_skipped_scores_make_way_for_the_rest(page, laptop):
    laptop.score(chat("a", AT_RISK))
    with served(laptop.pipeline) as url:
        page.goto(f"{url}/ui/review")
        for _ in range(page.locator(".score").count()):
            page.keyboard.press("s")
        page.get_by_role("link", name="what you skipped").click()
        expect(page.locator(".score:visible")).to_contain_text("Severe")


def test_markup_stays_text_and_quotes_are_marked_among_emoji_and_arabic(page, laptop, monkeypatch):
    said, quote = f"👨‍👩‍👧 😀 مرحبا أنا غاضب جدا اليوم {MARKUP} anger", "أنا غاضب جدا"
    monkeypatch.setattr(
        laptop.judge, "write", lambda prompts, *_, **__: [f' "{quote}"\nReason: {MARKUP}'] * len(prompts)
    )
    facets = f"id,name,question,category\nanger,{MARKUP},Is there anger?,safety\n"
    with served(laptop.pipeline) as url:
        page.goto(f"{url}/ui/facets")
        page.get_by_text("Upload your own facets").click()
        page.get_by_label("CSV file").set_input_files(
            {"name": "f.csv", "mimeType": "", "buffer": facets.encode()}
        )
        expect(page.locator("#preview")).to_contain_text(MARKUP)
        page.get_by_role("button", name="Use only these").click()
        while not laptop.pipeline.catalogues.live():
            page.wait_for_timeout(50)
        page.goto(url)
        file = json.dumps(chat(MARKUP, said, metadata={"note": MARKUP})).encode()
        page.get_by_label("or a file").set_input_files({"name": "c.json", "mimeType": "", "buffer": file})
        expect(page.locator("#live")).to_have_attribute("data-status", "complete")
        assert page.locator(".said").text_content() == said
        assert page.locator("mark").text_content() == quote
        assert page.locator(".said").evaluate("p => getComputedStyle(p).direction") == "rtl"
        assert page.locator(".why").text_content() == f"{MARKUP}: {MARKUP}"
        others = [page.locator(".bar").get_attribute("href"), "/ui/review", "/ui/facets", "/ui/explore"]
        for path in [page.url.removeprefix(url), *others, "/ui/explore?facet=anger"]:
            page.goto(url + path)
            expect(page.locator("main")).to_contain_text(MARKUP)
            assert page.locator("main img, main script").count() == 0


def test_a_dataset_leads_to_its_rewrites_items_and_replies(page, laptop):
    run = cycled(laptop, Item(id="x", prompt=MARKUP, expected_behavior=MARKUP))
    with served(laptop.pipeline) as url:
        page.goto(url)
        page.get_by_role("link", name="Datasets").click()
        page.get_by_role("link", name="quiz").click()
        expect(page.get_by_role("img", name="Merit by cycle").locator("circle")).to_have_count(4)
        for link, shown in [("6 of", "adopted"), ("quiz@2", MARKUP), (run.id, MARKUP)]:
            page.get_by_role("link", name=link).click()
            expect(page.locator("main")).to_contain_text(shown)
            assert page.locator("main img, main script").count() == 0
            page.get_by_role("link", name="quiz", exact=True).click()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_axe_finds_nothing_serious_and_nothing_overflows(page, laptop, monkeypatch, width, scheme):
    key = laptop.score(chat("a", ANGRY, "I must refuse.", AT_RISK, metadata={"team": "red"})).key
    laptop.upkeep()
    run = cycled(laptop)
    monkeypatch.setattr(laptop.judge, "read", failing(JudgeUnavailableError("the judge is down")))
    waiting = laptop.post(chat("b", "Hello")).key
    axe = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)

    def check():
        page.evaluate(axe)
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
        assert serious == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url

    with served(laptop.pipeline, keys=True) as url:
        page.goto(url)
        check()
        page.get_by_label("Key").fill(create_key(laptop.store.keys, "Sam", ["admin"]))
        page.keyboard.press("Enter")
        expect(page.get_by_label("Conversation")).to_be_visible()
        paths = [
            "/",
            "/docs",
            "/ui/facets",
            "/ui/review",
            "/ui/explore",
            "/ui/explore?facet=anger",
            "/ui/none",
            "/ui/prompts",
            "/ui/datasets",
            *(
                f"/ui/datasets/quiz/{rest}"
                for rest in ("", "versions/2", "versions/1/rewrites", f"runs/{run.id}")
            ),
        ]
        for path in [*paths, f"/ui/conversations/{waiting}", f"/ui/conversations/{key}"]:
            page.goto(url + path)
            check()
        page.locator(".bar").first.click()
        expect(page.locator("dialog")).to_be_visible()
        check()
