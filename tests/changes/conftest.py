import pytest

from tests.support.world import git


@pytest.fixture(autouse=True)
def person(repo):
    git(repo, "config", "--global", "user.name", "Tester")
    git(repo, "config", "--global", "user.email", "tester@example.com")
