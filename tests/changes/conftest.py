import pytest

from tests.support.world import name_the_person


@pytest.fixture(autouse=True)
def person(repo):
    name_the_person(repo)
