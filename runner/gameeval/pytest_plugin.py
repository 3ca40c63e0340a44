"""For pytest-playwright: `--no-oracle` checks each test's pages when the test ends.

pytest loads this in every project that has gameeval, so the scanner is imported only when it is used.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gameeval")
    checks = "Fail a test whose page exposes an oracle when it ends."
    group.addoption("--no-oracle", action="store_true", help=checks)
    reloads = "The same, with the whole scan: each page is loaded again several times, and given input."
    group.addoption("--no-oracle-reload", action="store_true", help=reloads)
    group.addoption("--oracle-baseline", metavar="FILE", help="A baseline of accepted findings.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "allow_oracle: leave this test's page out of --no-oracle.")
    reload = config.getoption("no_oracle_reload")
    if config.getoption("no_oracle") or reload:
        from gameeval.scan.baseline import Baseline
        from gameeval_projections.errors import InputError

        baseline = config.getoption("oracle_baseline")
        # A test may change the working directory.
        baseline = baseline and config.invocation_params.dir / baseline
        try:
            Baseline.read(baseline)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        config.pluginmanager.register(_Teardown(baseline, reload), "gameeval-teardown")


class _Teardown:
    def __init__(self, baseline: Path | None, reload: bool) -> None:
        self._options: dict[str, Any] = {"baseline": baseline, "reload": reload}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function) and not item.get_closest_marker("allow_oracle"):
            # Added last, it runs before any fixture is torn down.
            item.addfinalizer(partial(self._check, list(item.funcargs.values())))

    def _check(self, fixtures: Iterable[object]) -> None:
        __tracebackhide__ = True
        from playwright import async_api, sync_api

        from gameeval.scan.live import assert_no_oracle, assert_no_oracle_async

        pages = (each for each in fixtures if isinstance(each, sync_api.Page | async_api.Page))
        for page in dict.fromkeys(each for given in pages for each in given.context.pages):
            if isinstance(page, sync_api.Page):
                assert_no_oracle(page, **self._options)
            elif page._loop.is_running() or page._loop.is_closed():
                advice = "Await assert_no_oracle_async(page) in the test, and mark it allow_oracle."
                pytest.fail(f"--no-oracle cannot use the event loop of this async page. {advice}")
            else:
                page._loop.run_until_complete(assert_no_oracle_async(page, **self._options))
