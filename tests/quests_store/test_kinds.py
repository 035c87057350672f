import pytest

from quests_store.model import Quest
from quests_store.triage import (
    claims_behaviour,
    kind_of,
    new_problems,
    suggest_kind,
    with_kind,
    with_suggested_kind,
)

TITLES = {
    "fix": """Fix the docs build crash | fix(docs): links | Bug: totals | Fix the tests
        | Fix a typo in the error message | Prevent double refunds | Fix CI
        | Fix a crash in docstrings | Fix the parsing of README.md""",
    "feature": """feat!: drop v1 | Add a test command | Add search to the docs | Support TOML
        | Add tests for refunds and fix the rounding | Add documentation generator
        | Add badges to profiles | Add a comment box | Add a readme viewer""",
    "docs": """docs: install | [Docs] Install | Update README.md | Fix typo | Fix typos in the docs
        | Document the flags | Add docs for plugins | Update changelog.
        | Create SECURITY.md | Add badges to the readme | Minor doc fixes""",
    "tests": """test(cart): empty | Add unit tests for the cart | Test that codes expire
        | Add fuzzers""",
    "refactor": "Refactor the parser | perf: cache | Remove unused imports | Minor cleanups",
    "chore": """ci: cache | build(deps): bump x | Bump ruff from 0.1.0 to 0.2.0 | Release 3.1.0
        | v2.0.1 | Update dependencies | Bump version | Version bump | Publish v0.5.0
        | Fix CI badge | Fix clippy warnings | Remove the old travis config""",
    "": """Make the tests pass | Tests fail on Windows | Test runner hangs | Document upload
        | Docs page is blank | Bump the timeout to 30 | Bump the timeout to 1.5 s | Rename --force
        | Refactor the cart and add coupons | Extract text from PDFs | refactor!: drop v1
        | Release the lock | Style: a blue button | Update dependencies to fix the login
        | Clean up temporary files on exit | Fixtures | cart: totals | """,
}


@pytest.mark.parametrize("kind", TITLES)
def test_a_title_suggests_a_kind(kind):
    titles = TITLES[kind].split("|")
    assert {title: suggest_kind(title) for title in titles} == dict.fromkeys(titles, kind)


@pytest.mark.parametrize(
    ("keys", "kind", "claims"),
    [
        ({}, "", True),
        ({"kind": " Docs"}, "docs", False),
        ({"kind": "fix"}, "fix", True),
        ({"kind": "epic"}, "", True),
        ({"kind": ["docs"]}, "", True),
        ({"refactor": True}, "refactor", False),
        ({"refactor": "yes"}, "", True),
    ],
)
def test_what_is_stored_reads_as_a_kind(keys, kind, claims):
    quest = Quest().replace(**keys)
    assert (kind_of(quest), claims_behaviour(quest)) == (kind, claims)


def test_a_new_kind_replaces_the_refactor_mark_and_may_not_contradict_it():
    marked = Quest().replace(refactor=True)
    assert dict(with_kind(marked, "fix").extra) == {"kind": "fix"}
    assert kind_of(with_kind(marked, "")) == ""
    assert "remove that" in next(new_problems(marked, marked.replace(kind="fix")))
    assert "must be fix, " in next(new_problems(None, Quest().replace(kind="epic")))


@pytest.mark.parametrize(
    ("title", "labels", "kind"),
    [
        ("Totals", ["type: Bug"], "fix"),
        ("Add a page on coupons", ["documentation"], "docs"),
        ("Fix the crash", ["ci"], "fix"),
        ("Search", ["docs", "enhancement"], "feature"),
        ("Search", ["docs", "ci"], ""),
        ("Search", ["area/docs"], ""),
    ],
)
def test_labels_suggest_a_kind(title, labels, kind):
    assert kind_of(with_suggested_kind(Quest(title=title).replace(labels=labels))) == kind


def test_a_plans_numbering_does_not_hide_the_kind():
    titles = ("Task 3: Update the README", "Step 2.1 - Fix the total", "4. Add a cart", "Task 5")
    assert [suggest_kind(title) for title in titles] == ["docs", "fix", "feature", ""]
