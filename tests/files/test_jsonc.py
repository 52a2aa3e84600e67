import json

from hypothesis import given
from hypothesis import strategies as st

from supervisor.files import jsonc

SCALARS = st.sampled_from([1, None, "/*,]"])


def json_values(depth):
    """Values with so few keys and scalars that two of them often have parts in common."""
    if depth == 0:
        return SCALARS
    inner = json_values(depth - 1)
    return SCALARS | st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abcd"), inner, max_size=3)


@given(
    before=st.fixed_dictionaries({"a": json_values(3), "b": json_values(2)}),
    wanted=st.fixed_dictionaries({"a": json_values(3), "c": json_values(2)}),
)
def test_any_change_of_commented_json_gives_the_data_and_keeps_the_comments(before, wanted):
    text = json.dumps(before, indent=1).replace("{\n", "{ // kept, }\n", 1) + "/* too */"
    result = jsonc.rewrite(text, wanted)
    assert json.loads(jsonc.as_plain_json(result)) == wanted
    assert "// kept, }" in result
    assert "/* too */" in result
