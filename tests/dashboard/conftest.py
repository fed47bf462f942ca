from collections.abc import Callable
from contextlib import ExitStack, closing

import pytest

pytest.register_assert_rewrite("tests.dashboard.visitor")

from tests.dashboard.visitor import Visitor  # noqa: E402
from tests.support.lab import KEY, Lab  # noqa: E402


@pytest.fixture
def visit(cleanup: ExitStack) -> Callable[..., Visitor]:
    """`visit(lab, key)`: a new browser, signed in if there is a key."""

    def open_browser(lab: Lab, key: str | None = None) -> Visitor:
        visitor = cleanup.enter_context(closing(Visitor(lab.url)))
        if key:
            visitor.submit("/sign-in", {"key": key})
        return visitor

    return open_browser


@pytest.fixture
def admin(visit: Callable[..., Visitor], sqlite_lab: Lab) -> Visitor:
    return visit(sqlite_lab, KEY)
