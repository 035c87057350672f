"""Kind, priority, labels and dependencies: optional keys that Questmaster ignores.

Another program may use the same keys for something else, so a value of another shape is kept
and counts as absent.
"""

import re
from collections.abc import Iterable, Iterator

from quests_store.model import KINDS, PRIORITIES, Quest
from quests_store.rules import alternatives

_SPELLINGS = {
    "fix": "fix fixes bug bugs bugfix hotfix defect regression",
    "feature": "feature features feat enhancement story",
    "refactor": "refactor refactoring perf",
    "docs": "docs doc documentation",
    "tests": "tests test testing",
    "chore": "chore chores ci deps dependencies maintenance",
}

# As in "fix(parser)!: ..." or "[docs] ...".
_PREFIX = r"(?:(?P<type>\w+)(?:\([^)]*\))?(?P<breaks>!)?:|\[(?P<tag>\w+)\])"
# As in "Task 3: ...", "2. ..." or "T002 [P] ...", but not in "Step 2 of the wizard hangs".
_NUMBERING = (
    r"^(?:(?i:task|step|phase|part|chunk|stage|milestone) \d+(?:\.\d+)*(?: ?[:.)\-–—] | (?=[A-Z]))"
    r"|\d+[.)] |T\d{3}:? )(?:\[(?:P|US\d+)\] |\(P\) )*"
)
# With a capital, these may as well name a part of the product.
_CONVENTIONAL_ONLY = {"build": "chore", "style": "refactor"}

_EDIT = r"(?:add|write|updat|improv|expand|extend|clarif|rewrit|tweak|polish|correct|more)\w{0,3}"
_SOME = (
    r"(?:(?:the|an?|some|more|missing|new|outdated|api|user|install\w*|dev|unit|integration"
    r"|regression|e2e|end-to-end) )*"
)
# The noun must end its phrase: "a test for login" is a test, and "a test command" is not.
_ENDS = r"(?=$| ?[,(#]| (?:for|of|on|about|in|with|that|to \w*\d|to cover)\b)"
_DOCS = (
    r"(?:docs?|documentation|readme|changelog|release notes|docstrings?|contributing"
    r"|[\w/.-]+\.(?:md|rst))"
)
_SLIPS = r"(?:typos?|spelling|grammar|wording|links?)"
_UPKEEP = (
    r"(?:deps|dependenc(?:y|ies)|lock ?files?|requirements\.txt|ci(?: config\w*| workflows?)?"
    r"|github (?:actions?|workflows?)|pre-commit(?: hooks| config)?|dependabot|\.gitignore)"
)
_VERSION = r"v?\d+(?:\.\w+)+(?=$| ?[(#]| in /)"
_MINOR = r"(?:(?:minor|small|some|more|various|misc\w*) )*"
_TOUCH = rf"(?:{_EDIT}|fix\w{{0,3}}|creat\w{{1,3}}|remov\w{{1,3}}|delet\w{{1,3}}|drop\w{{0,4}})"
# These are about the project, and are no part of what it does.
_ABOUT = r"(?:the )?(?:readme(?:\.\w+)?|changelog|docstrings?|doc comments?|\w+\.(?:md|rst))"
_HOUSEKEEPING = (
    r"(?:(?:old|unused|ci|build|readme) )*(?:(?:ci|readme|coverage|status) badges?"
    r"|\.?(?:travis|dependabot|renovate|codecov|editorconfig|gitignore|gitattributes)"
    r"(?:\.ya?ml| ci| config\w*)?|(?:ci|go|rust|tests?|lint)\.ya?ml|license file"
    r"|copyright years?|(?:compiler|clippy|lint(?:er)?|vet|mypy|ruff|eslint) (?:warning|lint)s?)"
)
_LAST = r"(?=$| ?[(#])"
# By how a title begins. A wrong guess here would waive a proof, so each is narrow.
_WITHOUT_BEHAVIOUR = {
    "docs": (
        rf"(?:{_EDIT} )?{_SOME}{_DOCS}{_ENDS}",
        rf"(?:fix(?:e[sd])? |correct )?{_SOME}(?:typos?$|{_SLIPS} in {_SOME}{_DOCS}{_ENDS})",
        rf"{_TOUCH} (?:.* (?:in|to|from) (?:\S+ )?)?{_ABOUT}{_LAST}",
        rf"{_MINOR}(?:docs?|documentation|readme) (?:fix|tweak|update|improvement)e?s?{_LAST}",
        r"add (?:a )?comments? (?:explaining|to explain|on why)\b",
        r"document (?:the|an?|all|every|how|why|what|when|that)\b",
    ),
    "tests": (
        rf"{_EDIT} {_SOME}(?:tests?|test cases?|test coverage){_ENDS}",
        rf"{_EDIT} (?:\S+\(\) tests|fuzz tests?|fuzzers?|fuzzing|benchmarks?){_ENDS}",
        rf"{_MINOR}test (?:improvement|correction|clean-?up)s\b",
        r"tests? (?:that|whether)\b|cover .* with (?:a )?tests?$",
    ),
    "refactor": (
        r"refactor(?:ed|ing)?\b(?!-)",
        rf"{_MINOR}(?:code )?(?:clean-?ups?|gofmt|rustfmt|cargo fmt){_LAST}",
        r"(?:remove|delete|drop)d? (?:the )?(?:unused|dead) (?:code|imports?|variables?)\b",
        r"(?:extract|split|move) .* into (?:an? |its own )?(?:helper|function|module)s?$",
    ),
    "chore": (
        rf"(?:bump|upgrade|update|pin)\w? {_SOME}{_UPKEEP}{_ENDS}",
        rf"(?:bump|upgrade) \S+ (?:from \S+ )?to {_VERSION}",
        rf"(?:prepare |start |publish )?(?:release |version )*{_VERSION}",
        rf"{_TOUCH} {_SOME}{_HOUSEKEEPING}{_LAST}",
        rf"version bump{_LAST}",
        rf"bump (?:the )?version(?:$| to {_VERSION})",
    ),
}
_SIGNS_OF_BEHAVIOUR = (
    r"\b(?:crash|fail|bug|broke|break|wrong|hang|leak|pass(?:es|ing)?\b|so that\b)"
    r"|(?:\b(?:and|then|to)|[,;&+]) (?:fix|add|make|support|allow|handle|stop|change|implement)"
)
_WITH_BEHAVIOUR = {
    "fix": r"(?:fix(?:e[sd])?|bug|bugfix|hotfix|repair|mend|correct|prevent|avoid|stop)\b",
    "feature": r"(?:add(?:s|ed)?|allow|implement|introduce|support|let|offer|enable)\b",
}
_LABEL_GROUP = r"(?i)^(?:type|kind|c|t) ?[:/-]"  # As in "type: bug" or "C-bug".
_LONGEST_TITLE = 300


def kind_of(quest: Quest) -> str:
    """One of ``KINDS``, or "" if it has none."""
    return "refactor" if _extra(quest, "refactor") is True else _choice(quest, "kind", KINDS)


def claims_behaviour(quest: Quest) -> bool:
    """Whether its change must turn something green."""
    return kind_of(quest) in ("fix", "feature", "")


def with_kind(quest: Quest, kind: str) -> Quest:
    """An empty kind leaves it with none."""
    if kind == kind_of(quest):
        return quest
    if _extra(quest, "refactor") is True:
        quest = quest.without("refactor")
    return with_key(quest, "kind", kind)


def kind_named(word: str) -> str:
    """The kind that a person or a tracker means by a word such as Bug, or ""."""
    word = word.strip().lower()
    return next((kind for kind, words in _SPELLINGS.items() if word in words.split()), "")


def unnumbered(title: str) -> str:
    """On one line, and without the number that it had in a plan."""
    return re.sub(_NUMBERING, "", " ".join(title.split()))


def suggest_kind(title: str) -> str:
    """The kind that a title or a commit's subject suggests, or "" when in doubt."""
    title = unnumbered(title).removesuffix(".")
    if len(title) > _LONGEST_TITLE:
        return ""
    if prefix := re.match(_PREFIX, title):
        word = prefix["type"] or prefix["tag"]
        kind = kind_named(word) or _CONVENTIONAL_ONLY.get(word, "")
        return "" if prefix["breaks"] and kind not in _WITH_BEHAVIOUR else kind
    title = title.lower()
    if not re.search(_SIGNS_OF_BEHAVIOUR, title):
        for kind, starts in _WITHOUT_BEHAVIOUR.items():
            if any(re.match(start, title) for start in starts):
                return kind
    return next((kind for kind, start in _WITH_BEHAVIOUR.items() if re.match(start, title)), "")


def with_suggested_kind(quest: Quest) -> Quest:
    """Give it the kind that its labels and title suggest, unless it states one."""
    if isinstance(written := _extra(quest, "kind"), str) and (meant := kind_named(written)):
        return with_key(quest, "kind", meant)
    if written or kind_of(quest):
        return quest
    labelled = {kind_named(re.sub(_LABEL_GROUP, "", label)) for label in labels_of(quest)} - {""}
    titled = suggest_kind(quest.title)
    # A label such as "docs" may only name an area, so a sign of a fix outweighs it.
    if "fix" in labelled or (titled == "fix" and "feature" not in labelled):
        return with_kind(quest, "fix")
    if "feature" in labelled:
        return with_kind(quest, "feature")
    return with_kind(quest, labelled.pop() if len(labelled) == 1 else titled)


def priority_of(quest: Quest) -> str:
    return _choice(quest, "priority", PRIORITIES)


def labels_of(quest: Quest) -> list[str]:
    return _names(_extra(quest, "labels"))


def dependencies_of(quest: Quest) -> list[str]:
    """The ids of the quests that must be done first."""
    return _names(_extra(quest, "depends_on"))


def scope_of(quest: Quest) -> list[str]:
    """The patterns of the files that its change may touch. Without any, it may touch all."""
    return _names(quest.extra.get("scope"))


def with_key(quest: Quest, key: str, value: str | Iterable[str]) -> Quest:
    """Set a key in ``extra``. An empty value removes the key."""
    stored = value if isinstance(value, str) else _names(list(value))
    return quest.replace(**{key: stored}) if stored else quest.without(key)


def new_problems(before: Quest | None, after: Quest) -> Iterator[str]:
    """Check the values that a change sets. Values that were already stored are not checked."""
    for key in ("kind", "priority", "labels", "depends_on", "scope", "refactor"):
        value = _extra(after, key)
        if value in (None, "", []) or (before and value == _extra(before, key)):
            continue
        if choices := {"kind": KINDS, "priority": PRIORITIES}.get(key):
            if not _choice(after, key, choices):
                yield f"{key}: must be {alternatives(choices)}, not {value!r}"
            elif key == "kind" and _choice(after, key, choices) != kind_of(after):
                yield f'kind: {value!r} does not go with "refactor": true, so remove that'
        elif key == "refactor":
            if not isinstance(value, bool):
                yield "refactor: must be true or false"
        elif not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            yield f'{key}: must be a list of strings, such as ["one", "two"]'


def _extra(quest: Quest, key: str) -> object:
    return quest.extra.get(key)


def _choice(quest: Quest, key: str, choices: tuple[str, ...]) -> str:
    value = _extra(quest, key)
    word = value.strip().lower() if isinstance(value, str) else ""
    return word if word in choices else ""


def _names(value: object) -> list[str]:
    names = value if isinstance(value, list) else []
    return list(dict.fromkeys(n.strip() for n in names if isinstance(n, str) and n.strip()))
