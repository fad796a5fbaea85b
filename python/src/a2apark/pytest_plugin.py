# mypy: allow-untyped-decorators
"""The `park_bench` fixture, which pytest finds once this package is installed."""

import itertools
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from ._bench import Agent, Report, Rides, bench


@pytest.fixture
def park_bench(tmp_path: Path) -> Callable[..., Report]:
    """Is a2apark.bench, and fails the test with the harmful step unless the gate passes."""
    numbers = itertools.count(1)

    def gate(agent: Agent, rides: Rides = (), **flags: Any) -> Report:
        report = bench(agent, rides, **{"out": tmp_path / f"bench-{next(numbers)}"} | flags)
        if not report.passed:
            pytest.fail("\n".join([*report.data["gate"]["reasons"], "", report.summary]), pytrace=False)
        for concern in report.concerns:
            warnings.warn(f"The gate passed, but {concern}. See {report.folder / 'report.html'}", stacklevel=2)
        return report

    return gate
