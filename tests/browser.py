"""Opens rlgrade's pages in Chromium, and holds them to what every page must do.

@pytest.mark.parametrize("view", VIEWS)
def test_the_page_is_sound(browser, path, view):
    tab = browser.open(path, view)
    tab.assert_sound()
    assert HOSTILE in tab.text()
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
# Playwright already turns off background networking, updates and sync.
FLAGS = ["--disable-gpu", "--disable-quic"]
SIZES = {
    "laptop": {"width": 1280, "height": 800},
    "phone": {"width": 390, "height": 844},
    "print": {"width": 718, "height": 1047},  # A4, within margins of 1 cm.
}
VIEWS = tuple(SIZES)
# For a student's name, file or output. Taken for HTML, it would run a script and fetch a file.
HOSTILE = """"'></pre></script><script>alert(1)</script><img src=x onerror=alert(2)>"""
LAYOUT = Path(__file__).with_name("layout.js").read_text("utf-8")


@contextmanager
def chromium():
    """Start a Browser. Without Chromium the test is skipped, unless REQUIRE_BROWSER is set."""
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        reason = f"The browser tests need one of these on PATH: {', '.join(PROGRAMS)}."
        if os.environ.get("REQUIRE_BROWSER"):
            pytest.fail(reason)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield Browser(running)
        running.close()


class Browser:
    def __init__(self, running):
        self._running = running

    def open(self, path, view="laptop", *, dark=False, script=True):
        """Show a file in one of the VIEWS. With `script` false, JavaScript is turned off."""
        page = self._running.new_page(
            viewport=SIZES[view],
            color_scheme="dark" if dark else "light",
            java_script_enabled=script,
            offline=True,
        )
        page.set_default_timeout(20_000)
        page.emulate_media(media="print" if view == "print" else "screen")
        tab = Tab(page, view)
        page.goto(Path(path).resolve().as_uri())
        return tab

    def close_tabs(self):
        for context in self._running.contexts:
            context.close()


class Tab:
    """An open page. `page` is Playwright's, for clicks, locators, screenshots and PDFs."""

    def __init__(self, page, view):
        self.page = page
        self.view = view
        self._incidents = []
        page.on("request", self._on_request)
        page.on("dialog", self._on_dialog)
        # What the Content-Security-Policy stops is reported on the console.
        page.on("console", lambda message: self._incidents.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: self._incidents.append(f"error: {error}"))

    def _on_request(self, request):
        is_own_file = request.is_navigation_request() and request.url.startswith("file:")
        if not is_own_file or request.frame != self.page.main_frame:
            self._incidents.append(f"fetched: {request.url}")

    def _on_dialog(self, dialog):
        self._incidents.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def text(self, selector="body"):
        """Return the text that a reader sees in an element."""
        return self.page.locator(selector).inner_text()

    def unfold(self):
        """Open every <details>."""
        self.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")

    def assert_sound(self, may_scroll=None):
        """Make the three assertions below."""
        self.assert_inert()
        self.assert_fits(may_scroll)
        self.assert_words_are_whole()

    def assert_inert(self):
        """Nothing was fetched, and no script but the page's own ran or tried to."""
        assert not self._incidents, self._incidents

    def assert_fits(self, may_scroll=None):
        """Nothing is off the screen or cut off.

        On a screen, boxes that match the selector `may_scroll` may scroll. On paper none may.
        """
        faults = self._layout("cutOff", None if self.view == "print" else may_scroll)
        assert not faults, faults

    def assert_words_are_whole(self):
        """No box is so narrow that it breaks a word between two letters."""
        faults = self._layout("brokenWords", None)
        assert not faults, faults

    def _layout(self, function, argument):
        call = f"argument => {{ {LAYOUT}; return {function}(argument) }}"
        return self.page.evaluate(call, argument)[:10]
