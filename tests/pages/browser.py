"""A real browser, logged in to a real Airflow."""

import pytest
from playwright.sync_api import Error, expect

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


def logged_in(chromium, url, user, password):
    """Logs in as someone does who was sent a link."""
    context = chromium.new_context(viewport={"width": 1400, "height": 1000}, color_scheme="light")
    context.set_default_timeout(PATIENCE_MS)
    with context.new_page() as page:
        page.goto(f"{url}/nightbench/runs?suite=any")
        page.locator("input[name=username]").fill(user)
        page.locator("input[name=password]").fill(password)
        page.locator("[type=submit]").click()
        expect(page.get_by_role("link", name="Overview")).to_be_visible()
        expect(page).to_have_url(f"{url}/nightbench/runs?suite=any")
    return context


@pytest.fixture(scope="module")
def session(chromium, stack):
    with logged_in(chromium, stack.url, *stack.login) as context:
        yield context


@pytest.fixture
def page(session, stack):
    """Fails the test if a page of nightbench's asks the outside for anything, or has an error."""
    faults = []

    def check(request):
        if "/nightbench/" in request.frame.url and not request.url.startswith((stack.url, "data:", "blob:")):
            faults.append(request.url)

    with session.new_page() as opened:
        opened.on("request", check)
        opened.on("pageerror", lambda error: "/nightbench/" in error.stack and faults.append(error.stack))
        opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield opened
    assert faults == []


def visit(page, address):
    """The page of a run reloads itself as the run moves on, which cuts short a step away from it."""
    for patience in (2, 1, 0):
        try:
            page.goto(address)
            return
        except Error as error:
            # An earlier try may arrive after all, and would cut short every later one in turn.
            if f'another navigation to "{address}"' in error.message:
                page.wait_for_url(lambda url: url == address)
                return
            if not patience or not any(words in error.message for words in ("interrupted", "ERR_ABORTED")):
                raise
