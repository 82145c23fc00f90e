# The API and the pages.

.PHONY: chromium test-web fuzz-api bench-pages

chromium:
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -qq --yes chromium; } \
		|| { echo "Install Chromium, as with: sudo apt-get install chromium" >&2; exit 1; }

test-web: install-base chromium ## The pages in a real browser, with axe. Unlike `make test`, it cannot skip
	REQUIRE_BROWSER=1 $(BIN)/pytest -q tests/web/test_browser.py

fuzz-api: install-base ## Hold the API to its schema with schemathesis. EXAMPLES=N tries more
	$(BIN)/python -m tests.web.fuzz $(EXAMPLES)

bench-pages: install-base ## Time each page with a million scores stored. It writes 1.2 GB to build/pages
	$(BIN)/python -m tests.web.bench build/pages
