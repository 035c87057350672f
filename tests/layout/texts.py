"""Awkward text for property tests."""

from hypothesis import strategies as st

from garnish_tui.layout.lines import plain

FAMILY, FLAG, THUMB, ACCENTED = "👨‍👩‍👧", "🇯🇵", "👍🏽", "e\u0301"
CLUSTERS = [FAMILY, FLAG, THUMB, ACCENTED, "❤️", "1️⃣", "語", "。", "한"]
CONTROLS = ["\x1b[31m", "\x1b]0;title\x07", "\r", "\r\n", "\t", "\0", "\x7f", "\x9b", "\u202e"]
_PARTS = [*CLUSTERS, " ", "   ", "\n", "\n\n", "a", "word", "[/api]", "long" * 9]

prose = st.lists(st.sampled_from(_PARTS), max_size=30).map("".join)
anything = st.lists(
    st.sampled_from([*_PARTS, *CONTROLS, "\u200d", "\ufe0f"]) | st.text(max_size=4), max_size=12
).map("".join)


def shown(lines):
    return [plain(line).rstrip() for line in lines]
