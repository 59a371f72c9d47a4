"""The pytest plugin. A test fails if a launch had an error that Python did not raise or hand over."""

import warnings
from collections.abc import Generator

import pytest

from ._diagnostics import DeviceWarning, Error
from ._runtime import Scope

_SCOPE = pytest.StashKey[Scope]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tilesim").addoption(
        "--tilesim-strict",
        action="store_true",
        help="let a warning of a C++ kernel's launch fail its test too",
    )


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, object, None]:
    try:
        item.stash[_SCOPE] = Scope(None, [], shared=True)
    except Error as error:
        warnings.warn(f"tilesim cannot watch launches: {error}", stacklevel=1)
    yield


# Each phase has its own scope and its own report.
pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup


def _failures(item: pytest.Item) -> list[str]:
    results, fatal = item.stash[_SCOPE].close()
    del item.stash[_SCOPE]
    failures = list(map(str, fatal))
    for result in results:
        for found in result.diagnostics:
            if found.severity != "note" and (
                result.status == "fail" or item.config.getoption("--tilesim-strict")
            ):
                failures.append(str(found))
            elif found.severity == "warning":
                try:
                    warnings.warn_explicit(DeviceWarning(found), None, found.file, found.line)
                except DeviceWarning:
                    failures.append(str(found))
    return list(dict.fromkeys(failures))


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, object, None]:
    """It comes before the report is made, so that marks such as xfail see an ordinary failure."""
    if _SCOPE in item.stash and (text := "\n".join(_failures(item))):
        if call.excinfo is not None and not call.excinfo.errisinstance(pytest.skip.Exception):
            # The test has failed by itself, and perhaps because of these findings.
            text += f"\n\n{item.repr_failure(call.excinfo)}"
        call.excinfo = pytest.CallInfo.from_call(lambda: pytest.fail(text, pytrace=False), call.when).excinfo
    yield
