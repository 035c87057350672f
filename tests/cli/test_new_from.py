"""``quest new --from``, and the way back from ``quest view --markdown``."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.board import trust
from garnish_tui.importers.markdown.blocks import table_block
from garnish_tui.importers.markdown.plans import PlanReader
from quests_store import Store
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, put, toggle, write

PLAN = """\
---
Priority: High
tags: api, speed
owner: @kim
---
Trim the feed
=============

It loads in **one**
second.

> Slow since [May](https://example.com/a_b "report").

* Measure `List<T>` in __init__.py
    + with ![a chart](chart.png)
* [ ] Tests pass: `cmd:make test` (before PR)
* [x] Keep `dict[str, int]`

  Ask first.
* [ ] Keep `dict[str, int]`

***

<details>hidden</details>

[unused]: https://example.com/spare
"""


def drafted(home, text, *options):
    made = succeeds("quest", "new", "--from", "-", *options, stdin=text)
    return Store(home).load(made["quest_id"])


@pytest.mark.parametrize(
    "text",
    [
        PLAN,
        "\ufeff\r\n" + PLAN.replace("\n", "\r\n"),
        PLAN.replace("\n", "\r"),
        PLAN.replace(" ", "\xa0"),
        PLAN.replace("* [x]", "\x1b[32m* [x]\x1b[0m"),
    ],
)
def test_a_plan_loses_nothing(home, text):
    quest = drafted(home, text).to_dict()
    assert (quest["title"], quest["summary"]) == ("Trim the feed", "It loads in one second.")
    assert (quest["priority"], quest["labels"]) == ("high", ["api", "speed"])
    assert quest["gates"] == [
        auto("Tests pass", "cmd:make test", before="pr"),
        toggle("Keep `dict[str, int]`", checked=True),
        toggle("Keep `dict[str, int]` (2)"),
    ]
    assert [block.get("text") or block.get("items") for block in quest["body"]] == [
        "> Slow since May (https://example.com/a_b, report).",
        [
            "Measure `List<T>` in __init__.py\n• with a chart (chart.png)",
            "Tests pass",
            "Keep `dict[str, int]`\nAsk first.",
            "Keep `dict[str, int]` (2)",
        ],
        None,
        "<details>hidden</details>",
        "[unused]: https://example.com/spare",
        ["owner: @kim"],
    ]


def test_the_sample_plan(home, samples):
    quest = drafted(home, (samples / "plan.md").read_text())
    assert [(g.type, g.checked) for g in quest.gates] == [
        ("auto", False),
        ("toggle", False),
        ("toggle", True),
    ]
    assert [b.type for b in quest.body] == ["heading", "text", "heading", "list", "code", "rich"]


@pytest.mark.parametrize(
    "text",
    [
        "| a |\n|---|\n| b | needle |",
        "| a |\n|---|\n| [b](needle) |",
        "- a\n  - [ ] b\n    - c\n\n      ```\n      needle\n      ```",
        "".join(f"{'  ' * n}- {'needle' if n == 20 else n}\n" for n in range(21)),
        "[a][r]\n\n[r]: one\n[r]: needle",
        "note[^1]\n\n[^1]: needle",
        "---\npriority: needle\n---\n# T",
        "---\nthe needle\n\n---\n# T",
        "# T\n\n- [ ] a: `cmd:x`\n  > needle",
        "<!-- needle -->",
    ],
)
def test_awkward_markdown_keeps_its_words(text):
    assert "needle" in json.dumps(PlanReader(text).whole().quest.to_dict())


def test_missing_parts_and_overrides(home):
    assert drafted(home, "# Only this").summary == "Only this"
    assert drafted(home, "Only this.").title == "Only this."
    quest = drafted(home, "# A\n\nB", "--title", "T", "--summary", "S")
    assert (quest.title, quest.summary, [b.text for b in quest.body]) == ("T", "S", ["A", "B"])


def test_doubtful_tasks_are_warned_of(home):
    result = garnish("quest", "new", "--from", "-", stdin="- [x] a `cmd:x`\n- [ ] b `github:chex`")
    assert "only its check can pass it" in result.err and "not taken as a check" in result.err
    gates = Store(home).load(result.json["quest_id"]).gates
    assert [gate.to_dict() for gate in gates] == [auto("a", "cmd:x"), toggle("b `github:chex`")]


def test_json_becomes_an_untrusted_draft(home):
    put(home, gates=[auto("a", "cmd:make")], status="done", override={"reason": "late"})
    quest = drafted(home, garnish("quest", "view", "q1").out, "--title", "Again")
    assert (quest.title, quest.status, quest.extra) == ("Again", "wip", {})
    assert not trust.trust_in(home, quest.id).allows("cmd:make")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ('{"title": ', "bad JSON at line 1"),
        ("---\na: [\n---\n", "line 3"),
        (">" * 99 + " deep", "nest too deep"),
        ("# T".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_bad_input_names_its_cause(home, text, cause):
    assert cause in refused("quest", "new", "--from", "-", stdin=text)


def test_an_agent_cannot_tick_by_file(home, monkeypatch):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("quest", "new", "--from", "-", stdin="# T\n- [x] a")


def test_evidence_is_not_read_back(home, repo):
    before = write(home, gates=[auto("a", "cmd:true"), auto("b", "cmd:echo no; false")])
    garnish("quest", "check", "q1")
    after = drafted(home, garnish("quest", "view", "q1", "--markdown").out)
    assert (after.gates, after.body) == (before.gates, ())


PIECES = [
    *"a 語\\`*_[]()<>|~&#+=-:!\"'.",
    "12",
    "[x] ",
    "&amp;",
    "---",
    "(before PR)",
    "`cmd:x`",
    "Links",
]
LINE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)
WORD = LINE.map(lambda line: " ".join(line.split()))
TEXT = st.lists(LINE | st.just(""), min_size=1, max_size=3).map("\n".join).filter(str.strip)
BEFORE = st.sampled_from(["", "pr"])
GATE = st.builds(toggle, WORD, checked=st.booleans(), before=BEFORE) | st.builds(
    auto, WORD, TEXT.map("cmd:{}".format) | WORD, before=BEFORE
)


def block(kind, **fields):
    return st.fixed_dictionaries({"type": st.just(kind), **fields})


BLOCK = st.one_of(
    block("heading", level=st.integers(1, 6), text=LINE),
    block("text", text=TEXT),
    block("list", ordered=st.booleans(), items=st.lists(TEXT, min_size=1, max_size=3)),
    block("code", lang=st.sampled_from(["", "python"]), text=TEXT),
    block("divider"),
    block("rich", format=st.just("mermaid"), content=TEXT, fallback=WORD),
    st.lists(st.tuples(WORD, WORD), min_size=1, max_size=3).map(table_block),
)
LINK = st.fixed_dictionaries({"title": LINE}, optional={"url": LINE, "type": WORD})
CONTENT = st.fixed_dictionaries(
    {
        "title": LINE,
        "summary": TEXT,
        "gates": st.lists(GATE, max_size=3, unique_by=lambda gate: gate["name"]),
        "related": st.lists(LINK, max_size=2),
        "body": st.lists(BLOCK, max_size=5),
    },
    optional={
        "priority": st.sampled_from(["high", "low"]),
        "labels": st.lists(WORD, min_size=1, max_size=2, unique=True),
    },
)


@pytest.mark.slow
@given(CONTENT)
def test_markdown_reads_back_as_the_same_quest(home, content):
    before = put(home, "", **{"status": "wip"} | content)
    after = drafted_despite_warnings(home, garnish("quest", "view", before.id, "--markdown").out)
    after = after.replace(body=[block.without("id") for block in after.body])
    after = after.replace(related=[link.replace(id="") for link in after.related])
    assert after.without("id", "date").to_dict() == before.without("id").to_dict()


def drafted_despite_warnings(home, text):
    return Store(home).load(garnish("quest", "new", "--from", "-", stdin=text).json["quest_id"])
