from garnish_tui.base import paths
from garnish_tui.base.background import log_failure
from tests.support.cli import garnish, succeeds
from tests.support.world import put


def test_a_home_that_never_ran_init_is_healthy_and_stays_absent(home):
    assert succeeds("doctor")["healthy"]
    assert not home.exists()


def test_each_fault_comes_with_its_repair(home):
    put(home, "fine")
    put(home, "waiting", depends_on=["fine", "gone"])
    for name, text in {
        "config.yml": "them: dark\n",
        "quests/torn.html": "<html>",
        "quests/untitled.json": '{"id": "untitled", "summary": "s", "status": "wip"}',
        "runtime/fine.json": "{",
        "trust/fine.json": '{"version": 99}',
        "packs/bad/pack.yml": "id: Bad\n",
        "agent/garnish/events.jsonl": '{"type": "x"}\n\n{"type": "que',
    }.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)

    result = garnish("doctor")
    assert result.code == 1 and all(each["repair"] for each in result.json["findings"])
    for subject, words in [
        ("config.yml", "config.yml:1"),
        ("quests", "torn.html cannot be read"),
        ("quests", "untitled.json: title"),
        ("quests", "depends on gone"),
        ("records", "runtime/fine.json is damaged"),
        ("records", "trust/fine.json was written by a newer"),
        ("packs", "pack.yml:1"),
        ("progress log", "events.jsonl:3"),
    ]:
        found = [each["problem"] for each in result.json["findings"] if each["subject"] == subject]
        assert any(words in problem for problem in found), (words, found)
    assert "depends on fine" not in result.out and "✗ records" in garnish("doctor", "--text").out


def test_the_error_log_is_named_once_it_has_entries_and_is_no_fault(home):
    put(home, "fine")
    paths.error_log(home).touch()
    assert "error_log" not in succeeds("doctor")
    assert "errors.log" not in garnish("doctor", "--text").out

    log_failure(home, "reading quests", KeyError("lost"))
    report, shown = succeeds("doctor"), garnish("doctor", "--text")
    assert report["healthy"] and report["error_log"] == str(paths.error_log(home))
    assert shown.code == 0 and "errors.log" in shown.out
