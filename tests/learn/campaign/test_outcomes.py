from pathlib import Path

import pytest

from garnish_tui.learn.campaign.missions.outcomes import describe, describe_all
from garnish_tui.learn.campaign.missions.schema import CONDITION_KEYS, Condition, Mission
from tests.support.mission import MISSION

SECRETS = {
    "path": "/secret/secret.txt",
    "value": "secret=secret",
    "values": ["secret"],
    "pid": 4242,
    "count": 4242,
    "container": "secret",
    "containers": ["secret", "secret-too"],
    "network": "secret",
}


@pytest.mark.parametrize("kind", CONDITION_KEYS)
def test_no_type_gives_its_answer_away(kind):
    condition = Condition(type=kind, **{key: SECRETS[key] for key in CONDITION_KEYS[kind]})
    words = describe(condition, "Put it right.")
    assert words[0].isupper() and "secret" not in words and "42" not in words


@pytest.mark.parametrize(
    ("objective", "subject"),
    [
        ("Mend /srv/app.env.", "/srv/app.env"),
        ("Mend app.env, wherever it is.", "app.env"),
        ("Mend /srv/app.env.bak.", "A file"),
        ("Mend /old/srv/app.env.", "A file"),
        ("Mend my-app.env in /srv.", "A file"),
    ],
)
def test_a_path_is_shown_only_as_far_as_the_objective_said_it(objective, subject):
    condition = Condition(type="file_mode_equals", path="/srv/app.env", value="0640")
    assert describe(condition, objective) == f"{subject} has the right permissions"


def test_a_pair_is_named_only_if_both_were_and_a_value_never_is():
    pair = Condition(type="docker_containers_isolated", containers=["web", "db"])
    assert describe(pair, "Keep web from db.") == "web and db share no network"
    assert "web" not in describe(pair, "Keep web from db-2.")
    variable = Condition(type="env_equals", value="STAGE=test")
    assert describe(variable, "Set STAGE to test.") == "STAGE is exported with the right value"


def test_outcomes_that_read_alike_are_numbered():
    gone = [{"type": "path_missing", "path": path} for path in ("/a", "/desk/junk.txt", "/b")]
    assert describe_all(Mission.model_validate(MISSION | {"validation": {"all": gone}})) == [
        "Something that must go is gone (1 of 2)",
        "junk.txt is gone",
        "Something that must go is gone (2 of 2)",
    ]


def test_a_label_is_shown_in_place_of_the_usual_words():
    condition = Condition(type="path_missing", path="/a", label="The junk\nis gone")
    assert describe(condition) == "The junk is gone"


def test_each_shipped_condition_has_a_label_of_its_own():
    files = [*(Path(__file__).parents[3] / "packs").glob("*-missions/*.json")]
    assert files
    for file in files:
        labels = [
            each.label for each in Mission.model_validate_json(file.read_text()).validation.all
        ]
        assert all(labels) and len({*labels}) == len(labels), file.name
