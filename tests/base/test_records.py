import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, NamedTuple

import pytest

from garnish_tui.base import records


class Inner(NamedTuple):
    count: int = 0


class Outer(NamedTuple):
    state: Literal["on", "off"] = "off"
    names: Sequence[str] = ()
    by_name: Mapping[str, Inner] = {}
    maybe: Inner | None = None
    renamed: Annotated[float, "stored"] = 0.0


def test_a_record_comes_back_as_it_was_stored_and_unknown_keys_survive(tmp_path):
    (path := tmp_path / "record.json").write_text('{"theirs": 1}')
    value = Outer("on", ("a",), {"x": Inner(2)}, Inner(3), 1.5)
    records.edit(path, Outer, lambda _: value)
    assert records.load(path, Outer) == value
    assert {"theirs": 1, "stored": 1.5}.items() <= json.loads(path.read_text()).items()


@pytest.mark.parametrize("wrong", [None, True, "text", [[]], {"x": 1}, 10**400], ids=type)
@pytest.mark.parametrize("key", ["state", "names", "by_name", "stored"])
def test_a_value_of_the_wrong_type_counts_as_left_out(key, wrong):
    assert records.decode(Outer, {key: wrong, "maybe": {"count": 1}}) == Outer(maybe=Inner(1))
