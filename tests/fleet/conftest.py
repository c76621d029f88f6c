from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fleet.homes import HOURLY, Home
from tests.fleet.outside import Outside
from tests.support import postgres as postgres_support
from tests.support import temporal as temporal_support


@pytest.fixture(scope="module")
def postgres():
    with postgres_support.postgres() as server:
        yield server


@pytest.fixture(scope="module")
def database(postgres):
    with postgres.database() as opened:
        yield opened


@pytest.fixture(scope="module")
def temporal(database, tmp_path_factory):
    with temporal_support.temporal(tmp_path_factory.mktemp("temporal")) as server:
        yield server


@pytest.fixture
def outside():
    with Outside() as server:
        yield server


@pytest.fixture
def threads():
    with ThreadPoolExecutor(16) as pool:
        yield pool


@pytest.fixture
def host(database, outside, threads):
    def new_home(config=HOURLY, **settings):
        return Home(
            database, threads, postgres_support.bare_home(database, outside.config(config), **settings)
        )

    return new_home
