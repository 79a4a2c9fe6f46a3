import pytest

from tests.support.server import Server

KEYED = {
    "API_KEY": "student",
    "AUTHOR_KEY": "author,second-author",
    "ALLOW_CALLBACK_HOSTS": "127.0.0.1",
    "CALLBACK_SECRET": "signing",
}


@pytest.fixture(scope="session")
async def keyed(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"), **KEYED)
    try:
        yield await server.start()
    finally:
        await server.stop()
