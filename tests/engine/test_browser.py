"""The assertions of tests/browser.py find the faults that they are for."""

import pytest

from browser import HOSTILE, chromium

LONG_LINE = "word " * 200
SCROLLING = f'<pre style="overflow: auto">{LONG_LINE}</pre>'
POLICY = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'">"""


@pytest.fixture
def show(browser, tmp_path):
    def show(html, view="phone"):
        (tmp_path / "page.html").write_text(f"<!doctype html>{html}", "utf-8")
        return browser.open(tmp_path / "page.html", view)

    return show


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<p style="width: 400px">wide</p>', "off the screen"),
        (f"<pre>{LONG_LINE}</pre>", "off the screen"),
        (SCROLLING, "cut off"),
        (f'<p style="height: 2em; overflow: hidden">{LONG_LINE}</p>', "cut off"),
        ('<p style="width: 2em; overflow-wrap: anywhere"><b>largest</b></p>', "is broken"),
        (HOSTILE, "dialog: 1"),
        (POLICY + HOSTILE, "console"),
        ('<img src="picture.png">', "fetched"),
    ],
    ids=["box", "text", "scrolls", "clipped", "narrow", "script", "stopped script", "picture"],
)
def test_a_fault_is_found(show, html, fault):
    with pytest.raises(AssertionError, match=fault):
        show(html).assert_sound()


def test_a_box_may_scroll_on_a_screen_but_not_on_paper(show):
    show(SCROLLING).assert_sound(may_scroll="pre")
    with pytest.raises(AssertionError, match="cut off"):
        show(SCROLLING, "print").assert_sound(may_scroll="pre")


@pytest.mark.parametrize(
    ("required", "outcome"), [("", pytest.skip.Exception), ("1", pytest.fail.Exception)]
)
def test_a_missing_browser_is_a_skip_unless_it_is_required(monkeypatch, required, outcome):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("REQUIRE_BROWSER", required)
    with pytest.raises(outcome, match="chromium"), chromium():
        pass
