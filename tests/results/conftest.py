from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from gameeval.report.site import write_report
from gameeval.store.folder import read_run
from results.made import report_data

# Only a failing test waits this long.
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(page, tmp_path):
    """Writes a report and opens it from disk. It may ask for nothing outside its folder, and log no error."""
    out, faults = tmp_path / "the repört #1", []

    def visit(*runs, address="", public=False, episode=None, step=None):
        """`episode` is a place in the list of episodes."""
        report = write_report([read_run(run) for run in runs], out, public)
        if episode is not None:
            key = report_data(out, f"episodes/{episode}")["key"]
            address = "#episode/" + "/".join(quote(str(part), safe="") for part in key)
            address += "" if step is None else f"?step={step}"
        page.goto("about:blank")
        page.goto(report.page.as_uri() + address)
        page.locator("main:visible").wait_for()
        return out

    visit.requests = []
    page.on("request", lambda request: visit.requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: faults.append(line.text) if "Content Security" in line.text else None)
    yield visit
    assert faults == []
    assert [url for url in visit.requests if not url.startswith((out.as_uri(), "data:", "about:"))] == []
