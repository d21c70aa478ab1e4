import pytest

from tfwatch.plans.links import Checkout, Site


@pytest.mark.parametrize(
    ("remote", "link"),
    [
        ("git@github.com:acme/infra.git", "https://github.com/acme/infra/blob/c0/a%20b/x.tf#L5"),
        ("git@github.com-work:acme/infra", "https://github.com/acme/infra/blob/c0/a%20b/x.tf#L5"),
        (
            "ssh://git@ssh.github.com:443/acme/infra.git",
            "https://github.com/acme/infra/blob/c0/a%20b/x.tf#L5",
        ),
        ("https://me:p/a@ss@github.com/acme/infra/", "https://github.com/acme/infra/blob/c0/a%20b/x.tf#L5"),
        (
            "https://t@gitlab.acme.io:8443/a/b/c.git",
            "https://gitlab.acme.io:8443/a/b/c/-/blob/c0/a%20b/x.tf#L5",
        ),
        ("https://codeberg.org/acme/infra", "https://codeberg.org/acme/infra/src/commit/c0/a%20b/x.tf#L5"),
        ("git@bitbucket.org:acme/infra.git", "https://bitbucket.org/acme/infra/src/c0/a%20b/x.tf#lines-5"),
        ("https://git.acme.io/acme/infra.git", None),
        ("https://github.com/acme/infra?token=s3cret", None),
        ("/srv/github.com/acme/infra", None),
        ("origin", None),
    ],
)
def test_links_to_a_line(remote, link):
    assert Checkout("envs/prod", "c0", Site.of(remote)).line_url("../../a b/x.tf", 5) == link


@pytest.mark.parametrize("file", ["../../x.tf", ".terraform/modules/m/main.tf", "/x.tf"])
def test_what_is_not_in_the_repository_has_no_path(file):
    assert Checkout("prod", "c0").file(file) is None
