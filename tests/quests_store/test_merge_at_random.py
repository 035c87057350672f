"""Two people edit one quest at random.

Each element's words start with a mark of its own, and each comment's body ends with the mark of
the element that it was written on, so the tests know the truth without aligning anything.
"""

import random
from datetime import UTC, datetime
from string import ascii_lowercase

import pytest
from hypothesis import given, settings

from quests_store import comments, validate
from quests_store.merge import merge
from quests_store.places import OBJECTIVE, Place, comment_places
from tests.quests_store.examples import valid_quests
from tests.support.world import auto, quest, toggle

NOW = datetime.fromtimestamp(1000, UTC)
WORDS_OF = {"gates": "name", "related": "title", "body": "text"}


def marks(plan):
    found = {OBJECTIVE: "quest"}
    for section, key in WORDS_OF.items():
        for n, element in enumerate(getattr(plan, section)):
            found[Place(section, n)] = getattr(element, key)[:12]
            if element.type == "list":
                found |= {Place(section, n, i): item[:12] for i, item in enumerate(element.items)}
    return found


def mark_of(comment):
    return comment.body.split()[-1]


class Editor:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def mark(self):
        return "".join(self.random.choices(ascii_lowercase, k=12))

    def new(self, section):
        mark = self.mark()
        named = {"id": self.mark()} if self.random.random() < 0.3 else {}
        items = [self.mark() for _ in range(self.random.randint(1, 3))]
        choices = {
            "gates": [toggle(mark), auto(mark, f"cmd:{mark}")],
            "related": [{"title": mark, **named}],
            "body": [{"type": kind, "text": mark, **named} for kind in ("text", "code")]
            + [{"type": "list", "text": mark, "items": items, **named}] * 2,
            "items": [mark],
        }
        return self.random.choice(choices[section])

    def start(self):
        sizes = {section: self.random.randint(0, 3) for section in WORDS_OF}
        plan = quest(**{name: [self.new(name) for _ in range(n)] for name, n in sizes.items()})
        for _ in range(self.random.randint(0, 4)):
            plan = self.comment(plan)
        return plan

    def edit(self, plan):
        for _ in range(self.random.randint(1, 4)):
            plan = self.random.choice([self.comment, self.resolve, *[self.revise] * 4])(plan)
            validate(plan)
        return plan

    def comment(self, plan):
        place, mark = self.random.choice(list(marks(plan).items()))
        return comments.add(plan, place, f"{self.mark()} {mark}", "writer", NOW)

    def resolve(self, plan):
        if not plan.comments:
            return plan
        return comments.resolve(plan, self.random.choice(plan.comments).id, NOW)

    def revise(self, plan):
        document = plan.to_dict()
        lists = [(section, document.setdefault(section, [])) for section in WORDS_OF]
        lists += [("items", block["items"]) for block in document["body"] if "items" in block]
        section, elements = self.random.choice(lists)
        action = self.random.choice(["add", "remove", "move", "reword", "retype"])
        n = self.random.randrange(len(elements) or 1)
        if action == "add" or not elements:
            elements.insert(self.random.randint(0, len(elements)), self.new(section))
        elif action == "remove" and (section != "items" or len(elements) > 1):
            del elements[n]
        elif action == "move":
            elements.insert(self.random.randrange(len(elements)), elements.pop(n))
        elif section == "items":
            elements[n] += self.mark()[0]
        elif action == "reword" or section == "related":
            elements[n][WORDS_OF[section]] += self.mark()[0]
        elif section == "body":
            elements[n]["type"] = "callout"
        else:
            name = elements[n]["name"]
            elements[n] = self.random.choice([toggle(name, checked=True), auto(name, name[:12])])
        return comments.reanchor(quest(**document), [(plan, at) for at in comment_places(plan)])


def check(seed):
    editor = Editor(seed)
    base = editor.start()
    ours, theirs = editor.edit(base), editor.edit(base)
    merged, _ = merge(base, ours, theirs)

    validate(merged)
    written = {comment.body.split("\n")[-1] for comment in (*ours.comments, *theirs.comments)}
    assert sorted(comment.body.split("\n")[-1] for comment in merged.comments) == sorted(written)

    now, old = marks(merged), set(marks(base).values())
    on_both = set(marks(ours).values()) & set(marks(theirs).values())
    # A list goes when each side removed the items that the other kept.
    on_both -= {
        block.text[:12]
        for block in base.body
        if block.items and on_both.isdisjoint(item[:12] for item in block.items)
    }
    for comment, place in zip(merged.comments, comment_places(merged), strict=True):
        if now[place] == mark_of(comment):
            continue
        assert mark_of(comment) not in on_both
        if place == OBJECTIVE:
            assert comment.body.startswith("> ")
        else:
            # Removing an element and adding one in its place is the same edit as rewriting it.
            assert now[place] not in old or mark_of(comment) not in old
            assert mark_of(comment) not in now.values()


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 1000, 250))
def test_a_merge_is_valid_and_keeps_every_comment_on_its_element(first):
    for seed in range(first, first + 250):
        try:
            check(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise


@pytest.mark.slow
@settings(max_examples=20)
@given(valid_quests(), valid_quests(), valid_quests())
def test_even_unrelated_quests_merge_into_a_valid_one(base, ours, theirs):
    ours, theirs = ours.replace(id=base.id), theirs.replace(id=base.id)
    merged, _ = merge(base, ours, theirs)
    validate(merged)
