"""A pytest plugin: the quick tier, and sharing the cores among pytest-xdist's workers."""

import os

import pytest

REAL_MODELS_AND_WORLDS = {
    "tiny_file",
    "encoder_files",
    "sense_files",
    "world_files",
    "weight_files",
    "templates",
}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "slow: takes over two seconds in all, and is left out of the quick tier"
    )
    if worker := getattr(config, "workerinput", None):
        _keep_to_own_cores(int(worker["workerid"].removeprefix("gw")), worker["workercount"])


def _keep_to_own_cores(worker, workers):
    """llama.cpp takes a thread for each core that it may use, and its threads spin when they must share."""
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, cores[worker % len(cores) :: workers])


def _is_slow(item):
    return bool(item.get_closest_marker("slow") or REAL_MODELS_AND_WORLDS.intersection(item.fixturenames))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if _is_slow(item)])
        items[:] = [item for item in items if not _is_slow(item)]
