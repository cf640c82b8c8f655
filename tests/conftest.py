"""A real browser for the tests that need one."""

import os
import shutil
import tempfile

import pytest

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
OFFLINE_FIREFOX = {
    "network.dns.disabled": True,
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
}


# Playwright keeps an event loop running, which must be gone before a notebook is run.
@pytest.fixture(scope="module")
def browser():
    firefox, chromium = os.environ.get("FIREFOX"), shutil.which("chromium")
    if not (firefox or chromium):
        pytest.skip("Browser tests need chromium on the PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)

    with sync_playwright() as playwright:
        if firefox:  # an ordinary Firefox, through WebDriver BiDi
            options = {"channel": "moz-firefox", "firefox_user_prefs": OFFLINE_FIREFOX}
            options["env"] = os.environ | {"HOME": tempfile.gettempdir()}  # for its downloads
            launched = playwright.firefox.launch(executable_path=shutil.which(firefox), **options)
        else:
            launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        with launched:
            yield launched


@pytest.fixture
def page(browser):
    """A fresh page. The test fails if a script throws or the page turns to the internet."""
    faults = []

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")):
            faults.append(request.url)

    with browser.new_context() as context:
        opened = context.new_page()
        opened.on("pageerror", lambda fault: faults.append(fault))
        opened.on("request", check)
        yield opened
    # Firefox counts a WebSocket that is refused or given up as an error of the page.
    assert [one for one in faults if " ws://" not in str(one)] == []
