import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdeck.vault.json_edit import value_at, with_key_renamed, with_value, without_member

KEYS = st.text('aя"\\{},: ', max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
MEMBERS = st.dictionaries(KEYS, VALUES, max_size=4)
STYLES = st.tuples(st.sampled_from([None, 0, 2, "\t"]), st.booleans(), st.sampled_from(["\n", "\r\n", "\r"]))


def written(members, style):
    indent, escaped, ending = style
    document = {"before": {"in": 1}, "in": members, "after": "}"}
    return json.dumps(document, indent=indent, ensure_ascii=escaped).replace("\n", ending)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a":1.50}', '{"a":1.50, "b": {"c": "я"}}'),
        ("{}", '{\n  "b": {\n    "c": "я"\n  }\n}'),
        ('\ufeff{\r\n\t"a": 1\r\n}', '\ufeff{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": "я"\r\n\t}\r\n}'),
        ('{ "B" : null , "a": 1 }', '{ "B" : {"c": "я"} , "a": 1 }'),
    ],
)
def test_a_value_is_written_in_the_files_own_style(before, after):
    assert with_value(before, ["b"], {"c": "я"}) == after


@given(MEMBERS, STYLES, KEYS, VALUES)
def test_a_set_value_reads_back_and_the_rest_is_as_it_was(members, style, key, value):
    changed = with_value(written(members, style), ["in", key], value)
    assert json.loads(changed) == json.loads(written(members | {key: value}, style))
    assert value_at(changed, ["in", key]) == value


@given(MEMBERS, STYLES, VALUES)
def test_adding_then_removing_gives_the_same_bytes(members, style, value):
    text = written(members, style)
    assert without_member(with_value(text, ["in", "new"], value), ["in", "new"]) == text


@given(MEMBERS, STYLES)
def test_any_member_can_be_removed_or_renamed(members, style):
    text = written(members, style)
    for key in members:
        assert without_member(text, ["in", key]) == written(
            {k: v for k, v in members.items() if k != key}, style
        )
        renamed = {"new" if k == key else k: v for k, v in members.items()}
        assert with_key_renamed(text, ["in", key], "new") == written(renamed, style)
