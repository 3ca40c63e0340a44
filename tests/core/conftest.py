import pytest

from support import Host


@pytest.fixture(scope="package")
def portable_host():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAMEEVAL_FRAMES", "portable")
        host = Host()
        host.run(host.chromium.version())
    yield host
    host.close()


@pytest.fixture(params=["host", "portable_host"])
def either_host(request):
    """Each way of drawing frames."""
    return request.getfixturevalue(request.param)
