import pytest

from tfwatch.engine.git.identity import repository_id
from tfwatch.engine.git.local import repository_ids

SPELLINGS = [
    [
        "https://github.com/acme/infra",
        "https://x-access-token:s3/cr@t@GitHub.com:443/Acme/Infra.git/",
        "git::https://www.github.com/acme/infra.git",
        "git@github.com:acme/infra.git",
        "github.com:/acme/infra",
        "ssh://git@ssh.github.com:443/acme/infra.git",
    ],
    ["https://github.com/acme/infra-modules", "git@github.com:acme/infra-modules"],
    ["https://github.com/someone/infra"],
    ["https://gitlab.com/acme/infra", "ssh://git@altssh.gitlab.com:443/acme/infra.git"],
    ["https://me@dev.azure.com/acme/My%20Team/_git/infra", "git@ssh.dev.azure.com:v3/acme/My%20Team/infra"],
    ["https://git.example.com/scm/ops/infra.git", "ssh://git@git.example.com:7999/ops/infra.git"],
    ["/srv/infra", "file:///srv/infra/", "/srv/infra/.git", "/srv/other/../infra"],
    ["/srv/infra.git"],
]


@pytest.mark.parametrize("urls", SPELLINGS, ids=lambda urls: urls[0])
def test_every_spelling_of_a_repository_has_one_id(urls):
    assert len(set(map(repository_id, urls))) == 1


def test_no_two_repositories_share_an_id():
    assert len({repository_id(urls[0]) for urls in SPELLINGS}) == len(SPELLINGS)


def test_a_clone_is_known_by_its_folder_and_by_each_remote(upstream, home):
    upstream.git("remote", "add", "origin", "git@github.com:acme/infra.git")
    upstream.git("remote", "add", "beside", "../my mirror")
    urls = [upstream.path, "https://github.com/acme/infra", upstream.path.parent / "my mirror"]
    assert repository_ids(upstream.path / "app", home) == {repository_id(str(url)) for url in urls}


def test_a_folder_outside_git_has_no_id(tmp_path, home):
    assert repository_ids(tmp_path, home) == set()
