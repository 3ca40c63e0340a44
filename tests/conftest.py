import pytest
from playwright.sync_api import sync_playwright

from gameeval.browser.launch.discovery import find_browser
from gameeval.browser.launch.flags import OFFLINE_FLAGS
from support import Host


@pytest.fixture(scope="session")
def host():
    host = Host()
    yield host
    host.close()


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """pytest-playwright's `page` uses the browser that gameeval uses."""
    return {**browser_type_launch_args, "executable_path": find_browser(), "args": OFFLINE_FLAGS}


@pytest.fixture(scope="module")
def browser(browser_type_launch_args):
    """In place of pytest-playwright's, whose event loop would stay running under all later tests."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**browser_type_launch_args)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
