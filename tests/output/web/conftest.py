"""One headless Chromium for all the tests of the web page."""

import os
import shutil

import pytest
from selenium import webdriver

FLAGS = (
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--window-size=1366,900", "--lang=en-US",
)  # fmt: skip


def start_browser(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    for flag in (*FLAGS, f"--user-data-dir={profile}"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium has no sandbox for root.
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    with start_browser(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture(scope="package")
def open_page(browser, tmp_path_factory):
    """Exports a model and opens its page, which must raise no error."""

    def open_page(model, **options):
        path = tmp_path_factory.mktemp("page") / "model.html"
        model.export(path, **options)
        browser.get(path.as_uri())
        assert browser.get_log("browser") == []
        return path

    return open_page
