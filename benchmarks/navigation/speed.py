"""How long the real server takes to list callers, with no facts cached and with all that it needs."""

import tempfile
import time
from statistics import median

from benchmarks.client import PRODUCT, Client
from benchmarks.upstreams import regular_files

COLUMNS = ("Files", "Callers, median", "Callers, worst", "With nothing cached, worst")
_COLD_RUNS = 3


def cells(truth, count, flags_for):
    """Each cold run has a cache of its own, and asks for one of the most called definitions."""
    drawn = truth.drawn_definitions(count)
    cold = []
    for definition in sorted(drawn, key=lambda each: -len(truth.real_calls(each)))[:_COLD_RUNS]:
        with tempfile.TemporaryDirectory() as folder, Client([*PRODUCT, *flags_for(folder)]) as client:
            while "being indexed" in client.call("search_code", query=definition.name, mode="literal", limit=1):
                time.sleep(0.5)
            cold.append(_seconds(client, definition))
            if len(cold) == min(_COLD_RUNS, len(drawn)):
                for each in drawn:
                    _seconds(client, each)
                warm = [_seconds(client, each) for each in drawn]
    files = len(regular_files(truth.checkout))
    return [f"{files:,}", *(f"{each * 1000:,.0f} ms" for each in (median(warm), max(warm), max(cold)))]


def _seconds(client, definition):
    started = time.perf_counter()
    client.call("find_symbol", name=definition.name, at=definition.at, show="callers")
    return time.perf_counter() - started
