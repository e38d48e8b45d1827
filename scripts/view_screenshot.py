"""Take the manual's picture of the viewer, from a page that `kgbuild view --output PAGE` wrote for examples/docs.

python scripts/view_screenshot.py PAGE
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "view.png"

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 720})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    page.fill("#confidence", "30")
    page.click("#reset")
    page.locator("#canvas[aria-busy=false]").wait_for()
    page.locator("#details .row").first.click()
    page.locator("#canvas[aria-busy=false]").wait_for()
    page.wait_for_timeout(500)  # the drawing is repainted after the click
    page.screenshot(path=PICTURE)
