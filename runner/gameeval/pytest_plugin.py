"""For pytest-playwright: `--no-oracle` checks each test's page when the test ends.

pytest loads this in every project that has gameeval, so the scanner is imported only when it is used.
"""

from collections.abc import Iterator
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gameeval")
    checks = "Fail a test whose page exposes an oracle when it ends."
    group.addoption("--no-oracle", action="store_true", help=checks)
    group.addoption("--oracle-baseline", metavar="FILE", help="A baseline of accepted findings.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "allow_oracle: leave this test's page out of --no-oracle.")
    if config.getoption("no_oracle"):
        from gameeval.scan.baseline import Baseline
        from gameeval_projections.errors import InputError

        baseline = config.getoption("oracle_baseline")
        # A test may change the working directory.
        baseline = baseline and config.invocation_params.dir / baseline
        try:
            Baseline.read(baseline)
        except InputError as error:
            raise pytest.UsageError(str(error)) from None
        config.pluginmanager.register(_Teardown(baseline), "gameeval-teardown")


class _Teardown:
    def __init__(self, baseline: Any) -> None:
        self._baseline = baseline

    @pytest.fixture(autouse=True)
    def _no_oracle(self, request: pytest.FixtureRequest) -> Iterator[None]:
        if "page" not in request.fixturenames or request.node.get_closest_marker("allow_oracle"):
            yield
            return
        from playwright.sync_api import Page

        from gameeval.scan.live import assert_no_oracle

        # Asked for here, it is torn down after this check.
        page = request.getfixturevalue("page")
        yield
        if isinstance(page, Page):
            for each in page.context.pages:
                assert_no_oracle(each, baseline=self._baseline)
