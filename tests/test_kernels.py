"""`@kernel`, through both of its back ends."""

import os
import subprocess
import sys

import pytest
from helpers import FRIENDS, run

from graphfriends.native.kernel import uses_object_code

HELPER = "FACTOR = {}\ndef scaled(value): return value * FACTOR\n"
PROGRAM = """
import logging, typing, numpy
from graphfriends.native.kernel import kernel
from helper import scaled
logging.basicConfig(level="INFO")

class Inner(typing.NamedTuple):
    values: numpy.ndarray
    share: float

@kernel
def total(outer, count):
    {}
    return int(scaled(outer.values[count - 1] * outer.share))

print(total(Inner(numpy.array([1, 10], "u4"), 2.5), {}))
"""


@pytest.fixture(params=["", "njit"])
def program(request, tmp_path):
    def run_it(factor=1, extra="pass", count=2, cache=tmp_path / "cache", **env):
        for name, text in (
            ("helper", HELPER.format(factor)),
            ("main", PROGRAM.format(extra, count)),
        ):
            file = tmp_path / f"{name}.py"
            if not file.exists() or file.read_text() != text:
                file.write_text(text)
        env |= {"XDG_CACHE_HOME": str(cache), "GRAPHFRIENDS_KERNELS": request.param}
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "main.py"],
            env=os.environ | env,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip(), done.stderr

    return run_it


def test_it_compiles_once_and_again_when_a_helper_changes(program, tmp_path):
    runs = [
        program(NUMBA_DISABLE_JIT="1"),
        program(),
        program(2),
        program(cache=tmp_path / "main.py"),
    ]
    assert [(result, "Compiling" in said) for result, said in runs] == [
        ("25", True),
        ("25", False),
        ("50", True),
        ("25", True),
    ]


@pytest.mark.parametrize("program", [""], indirect=True)
def test_a_damaged_cache_and_a_kernel_that_cannot_be_linked(program, tmp_path):
    program()
    for cached in filter(os.path.isfile, tmp_path.glob("cache/*/kernels/total-*")):
        cached.write_bytes(cached.read_bytes()[:200])
    assert program()[0] == "25"
    result, said = program(extra="count = len(outer.values)")
    assert (result, "Using numba.njit" in said) == ("25", uses_object_code())


@pytest.mark.parametrize("program", ["njit"], indirect=True)
def test_the_plain_back_end_can_check_bounds(program):
    assert "IndexError" in program(count=3, NUMBA_BOUNDSCHECK="1")[1]


def test_none_of_our_kernels_needs_the_fall_back():
    for job in (
        "suggest --all --via --rank jaccard --fill popular",
        "common --all",
        "common --all --pairs any",
    ):
        done = run(*job.split(), "--from", FRIENDS)
        assert (done.returncode, "numba.njit" in done.stderr) == (0, False)
