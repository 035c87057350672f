import json
import re
import shlex

import pytest
from jsonschema import Draft202012Validator

from garnish_tui.base import yaml
from garnish_tui.learn.campaign.packs.discovery import shipped_root
from quests_store.codec import loads
from tests.support.cli import garnish, refused, succeeds
from tests.support.pack_files import runs, write_pack
from tests.support.world import git, make_repo


def added():
    return {pack["id"]: pack for pack in succeeds("pack", "ls")["packs"] if not pack["shipped"]}


@pytest.mark.parametrize(
    "pack", ["packs/l0-tutorial-island", "packs/l1-first-quest", "fixtures/valid-minimal"]
)
def test_graph_matches_the_samples(samples, pack):
    folder = samples / "garnish" / pack
    expected = (samples / f"garnish/expected/{folder.name}.graph.json").read_bytes()
    for terminal in (True, False):
        assert garnish("pack", "graph", folder, terminal=terminal).out.encode() == expected


@pytest.mark.parametrize(
    ("pack", "words"),
    [
        ("cyclic-prereqs", "cycle-a -> cycle-b -> cycle-a"),
        ("schema-invalid-quest", "broken-quest.md:2: title: is missing"),
        ("unknown-feature", "unlock-shell.md:8: unlocks[0]: in unlock-shell, the feature 'tool:"),
    ],
)
def test_the_invalid_samples_are_rejected(samples, home, pack, words):
    folder = samples / "garnish/fixtures" / pack
    verdict = garnish("pack", "validate", folder)
    assert verdict.code == 1 and words in verdict.json["problems"][0]
    for action in ("graph", "add"):
        result = garnish("pack", action, folder)
        assert (result.code, result.out) == (1, "") and words in result.err
    assert not home.exists()


@pytest.mark.parametrize(("name", "id"), [("Café Week", "cafe-week"), ("2026", "pack-2026")])
def test_a_new_pack_can_be_added_and_removed(home, name, id):
    succeeds("pack", "new", name)
    assert "is taken" in refused("pack", "new", name)
    assert succeeds("pack", "validate", name) == {"valid": True, "packs": [id], "problems": []}
    succeeds("pack", "add", name)
    assert added()[id]["quests"] == 2
    assert f"did you mean {id}?" in refused("pack", "remove", f"{id}s")
    succeeds("pack", "remove", id)
    assert not added()


def test_trust_is_asked_for_and_bound_to_the_commands(home, tmp_path):
    folder = write_pack(tmp_path / "p", {"a": runs("make test")})
    assert "$ make test" in garnish("pack", "add", folder, stdin="y\n").err
    assert not added()["p"]["trusted"]
    for answer, trusted in (("n\n", False), ("y\n", True)):
        garnish("pack", "add", folder, stdin=answer, terminal=True)
        assert added()["p"]["trusted"] == trusted
    write_pack(folder, {"a": runs("make test") | {"xp": 5}})
    [again] = succeeds("pack", "add", folder)["packs"]
    assert again["updated"] and again["trusted"]
    write_pack(home / "packs/p", {"a": runs("make other")})
    assert not added()["p"]["trusted"]
    garnish("pack", "add", home / "packs/p", "--trust")
    assert added()["p"]["trusted"]


def test_links_are_not_followed_and_an_update_drops_old_files(home, tmp_path):
    folder = write_pack(tmp_path / "p", {"a": {}, "b": {}})
    (folder / "outside").symlink_to(write_pack(tmp_path / "other") / "other-quest.md")
    succeeds("pack", "add", folder)
    (folder / "b.md").unlink()
    succeeds("pack", "add", folder)
    assert sorted(file.name for file in (home / "packs/p").iterdir()) == ["a.md", "pack.yml"]


def test_a_clash_adds_nothing(home, tmp_path):
    succeeds("pack", "add", write_pack(tmp_path / "z", {"same": {}}))
    write_pack(tmp_path / "two/a", {"same": {}})
    write_pack(tmp_path / "two/b")
    result = garnish("pack", "add", tmp_path / "two")
    assert result.code == 1 and "same is taken by the pack z" in result.err
    assert list(added()) == ["z"]


def test_packs_come_from_git(home, tmp_path):
    work, bare = make_repo(tmp_path / "work"), tmp_path / "packs.git"
    for name in "ab":
        write_pack(work / name)
    git(work, "add", ".")
    git(work, "commit", "-qm", "Packs")
    git(work, "clone", "-q", "--bare", ".", str(bare))
    for source in (bare.as_uri(), bare):
        assert [pack["id"] for pack in succeeds("pack", "add", source)["packs"]] == ["a", "b"]
    write_pack(work / "a", version="x")
    git(work, "commit", "-qam", "Break")
    assert garnish("pack", "add", work.as_uri()).err.startswith(f"{work.as_uri()}/a/pack.yml:2:")
    assert "cannot clone" in refused("pack", "add", (tmp_path / "none").as_uri())
    assert added()["a"]["version"] == "1.0.0"


def test_only_a_person_adds_or_removes(home, tmp_path, monkeypatch):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("pack", "add", write_pack(tmp_path / "p"))
    assert "only a person" in refused("pack", "remove", "p")


def validator(kind):
    schema = succeeds("schema", kind)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def check_packs_under(root):
    pack, quest = validator("pack"), validator("pack-quest")
    for file in root.rglob("pack.yml"):
        pack.validate(about := yaml.load(file.read_text()))
    for file in root.rglob("[!R]*.md"):
        quest.validate(fields := yaml.load(yaml.front_matter(file.read_text())[0]))
    assert not pack.is_valid(about | {"id": "Not An Id"})
    for wrong in ({"xp": -1}, {"hint": []}, {"checks": [{"type": "event"}]}):
        assert not quest.is_valid(fields | wrong)


def test_the_schemas_accept_the_shipped_packs():
    check_packs_under(shipped_root())


def test_the_schemas_accept_the_samples(samples):
    check_packs_under(samples / "garnish/packs")
    quest = validator("quest")
    for page in (samples / "questmaster/home/quests").glob("*.html"):
        quest.validate(fields := json.loads(json.dumps(loads(page.read_text()).to_dict())))
    assert quest.is_valid(fields | {"related": ["A title"]})
    assert not quest.is_valid(fields | {"gates": "none"})


def test_status_says_how_to_trust_a_pack_and_that_works(tmp_path, monkeypatch):
    monkeypatch.setenv("GARNISH_HOME", str(tmp_path / "Jo's home"))
    folder = write_pack(tmp_path / "mine", {"q": runs("true")}, requires={"adapters": []})
    garnish("pack", "add", folder)
    status = garnish("status", "--text", "--width", 1000).out
    advice = re.search(r"`garnish (pack add .+)`", status)[1]
    assert garnish(*shlex.split(advice), stdin="y\n", terminal=True).code == 0
    assert added()["mine"]["trusted"]
    assert "pack add" not in garnish("status", "--text", "--width", 1000).out
