import pytest
import pytest_lsp
from pytest_lsp import ClientServerConfig, LanguageClient

from editor import Editor
from support import SPECGAP


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[*SPECGAP, "server"]))
async def client(lsp_client: LanguageClient):
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client):
    return Editor(client)
