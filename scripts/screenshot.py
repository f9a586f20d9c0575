"""Write docs/report.png, the top of the report on the bundled sample. Needs Playwright and Chromium."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
NO_CHROMIUM = "Chromium was not found. Put it on PATH, or set CHROMIUM to its path."
TRAINING = "data/sample_reviews.csv --by meal --by date"
WIDTH = 1160
_OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@contextmanager
def open_browser() -> Iterator[Browser]:
    if not CHROMIUM:
        raise FileNotFoundError(NO_CHROMIUM)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE.split())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
        command = [sys.executable, "scripts/train.py", *TRAINING.split(), "--out", folder]
        subprocess.run(command, cwd=ROOT, check=True)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto((Path(folder) / "report.html").as_uri())
        height = page.locator(".answer").evaluate("answer => answer.getBoundingClientRect().bottom + 16")
        page.set_viewport_size({"width": WIDTH, "height": round(height)})
        page.screenshot(path=ROOT / "docs" / "report.png")


if __name__ == "__main__":
    main()
