"""Outside programs. One that cannot be had skips its tests, except in CI, where it fails them."""

import os
import shutil
from pathlib import Path

import pytest

from nightbench import tools
from nightbench.errors import NightbenchError
from nightbench.tools.versions import version_of


def missing(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def from_conda(*specs, **options):
    """The folder with these conda-forge packages."""
    try:
        return tools.conda_prefix(*specs, **options)
    except NightbenchError as error:
        missing(str(error))


@pytest.fixture(scope="session")
def allure():
    """Allure's command, as a list."""
    try:
        return tools.ensure_allure()
    except NightbenchError as error:
        missing(str(error))


@pytest.fixture(scope="session")
def python36():
    """The path of a real Python 3.6."""
    found = shutil.which("python3.6")
    if found and version_of(found)[:2] == (3, 6):
        return Path(found)
    return from_conda("python=3.6") / "bin" / "python3.6"


@pytest.fixture(scope="module")
def chromium():
    """A Playwright browser. It lasts for one module: while it is open, `asyncio.run` refuses to work."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        missing("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()
