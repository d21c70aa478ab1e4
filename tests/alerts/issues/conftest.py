import pytest

from tests.support.forges.stand_ins import stand_in


@pytest.fixture
def github(recorder):
    with stand_in("github") as forge:
        forge.now = lambda: recorder.now
        yield forge


@pytest.fixture
def gitlab(recorder):
    with stand_in("gitlab") as forge:
        forge.now = lambda: recorder.now
        yield forge


@pytest.fixture(name="gitea")
def gitea_repository(gitea_server):
    return gitea_server.new_repository()


@pytest.fixture(params=["gitea", "github", "gitlab"])
def forge(request):
    return request.getfixturevalue(request.param)
