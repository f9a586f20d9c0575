"""The page in Firefox. Playwright drives only its own build, so this uses Mozilla's Marionette."""

import os
import shutil
import socket

import pytest
from marionette_driver import By, Keys, Wait
from marionette_driver.marionette import Marionette

from reviewclust.model.explanation import explain

FIREFOX = shutil.which(os.environ.get("FIREFOX", "firefox-esr")) or shutil.which("firefox")


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX and os.environ.get("CI") != "true":
        pytest.skip("Firefox was not found. Put it on PATH, or set FIREFOX to its path.")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log, binary = str(tmp_path / "firefox.log"), os.path.realpath(FIREFOX)
    browser = Marionette(port=port, bin=binary, headless=True, gecko_log=log, workspace=str(tmp_path))
    try:
        browser.start_session()
        browser.timeout.implicit = 20
        yield browser
    finally:
        browser.cleanup()


def test_findings_open_and_search_agrees(firefox, sample_html, sample_run, tmp_path):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    (tmp_path / "report.html").write_text(sample_html, encoding="utf-8")
    firefox.navigate((tmp_path / "report.html").as_uri())
    find(".answer .fixes a").click()
    assert len(firefox.find_elements(By.CSS_SELECTOR, "dialog[open] blockquote:has(mark)")) == 10
    find("dialog .tabs a:last-child").click()
    assert "Brunch" in find("dialog table").text
    find("#dialog-body").send_keys(Keys.ARROW_DOWN)
    Wait(firefox, 20).until(lambda _: find("#dialog-body").get_property("scrollTop") > 0)
    find("#close").click()
    Wait(firefox, 20).until(lambda _: not find("dialog").get_property("open"))

    text, model = "The soup wasn’t tasty, but superb!! 满意 jo@example.com … More", sample_run.model
    find("#query").send_keys(text)
    assert float(find("#predicted").text) == pytest.approx(
        explain(model, [text], model.tasks[0]).rating, abs=0.01
    )
    assert find("#found mark").text.lower() in ("superb", "tasty")
    firefox.execute_script("document.getElementById('misses').scrollIntoView()")
    assert find("#misses blockquote mark").text
