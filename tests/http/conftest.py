import pytest

from cfkernel.session import Session

from .loopback import serving


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def other_server():
    with serving() as server:
        yield server


@pytest.fixture
def session():
    session = Session()
    yield session
    session.stop_all()
