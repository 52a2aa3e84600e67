"""Users' files open however they were saved, and are written back in the same way."""

import codecs

import pytest

from supervisor.files.drafts import Drafts
from supervisor.files.env_file import EnvFile
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import merge_settings, remove_additions
from supervisor.files.text import VerbatimText, read_text
from supervisor.text.errors import UserError

BOM = codecs.BOM_UTF8


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "settings"
        path.write_bytes(content)
        return path

    return save


def content_after(file, data):
    drafts = Drafts()
    file.change_to(data, drafts)
    return drafts.read(file.path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reading_hides_how_a_file_was_saved(saved, encoding):
    assert read_text(saved("café\r\nbar\n".encode(encoding))) == "café\nbar\n"


def test_a_file_that_is_no_text_is_named(saved):
    path = saved(b"caf\xe9")
    with pytest.raises(UserError, match=f"{path}: not UTF-8 text"):
        read_text(path)


@pytest.mark.parametrize("content", [b"", BOM, BOM + b"a\r\nb\rc\n", BOM + BOM + b"a", b"caf\xe9", b"\xff\xfea\0"])
def test_verbatim_text_gives_back_every_byte(content):
    assert VerbatimText.decode(content, "surrogateescape").encode("surrogateescape") == content


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (BOM + b'{\r\n\t"a": 1\r\n}', BOM + b'{\r\n\t"a": 1,\r\n\t"b": "\xc3\xa9"\r\n}'),
        (b'{\n "a": "\\u00e9"\n}\n', b'{\n "a": "\\u00e9",\n "b": "\\u00e9"\n}\n'),
        (BOM + b'{\r\n  "a": 1, // Mine.\r\n}', BOM + b'{\r\n  "a": 1,\r\n  "b": "\xc3\xa9", // Mine.\r\n}'),
    ],
    ids=["tabs", "escapes", "comments"],
)
def test_json_is_changed_in_its_own_style(saved, before, after):
    file = JsonFile.read(saved(before), comments=True)
    assert content_after(file, file.data | {"b": "é"}) == after


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("{}".encode("utf-16"), "not UTF-8 text"),
        (b'{"a": 1, "a": 2}', '"a" is given twice'),
        (b'{\n"a": }', "line 2: not valid JSON"),
        (b"[]", "not a JSON object"),
    ],
)
def test_json_that_could_not_be_written_back_is_refused(saved, content, complaint):
    with pytest.raises(UserError, match=complaint):
        JsonFile.read(saved(content))


def test_a_variable_comes_and_goes_and_all_other_bytes_stay(saved):
    original = BOM + b"export KEY=mine\r\n# caf\xe9\r\n"
    file = EnvFile.read(saved(original))
    assert file.data == {"KEY": "mine"}

    with_ours = content_after(file, file.data | {"OURS": "1"})
    assert with_ours == original + b"OURS=1\n"
    assert content_after(EnvFile.read(saved(with_ours)), file.data) == original


def test_an_env_file_in_utf16_gets_no_line_in_another_encoding(saved):
    file = EnvFile.read(saved("KEY=mine\n".encode("utf-16")))
    with pytest.raises(UserError, match="not UTF-8 text"):
        content_after(file, {"OURS": "1"})


def test_a_variable_can_still_be_taken_out_of_a_file_in_two_encodings(saved):
    theirs = "KEY=mine\n".encode("utf-16") + b"\n"
    assert content_after(EnvFile.read(saved(theirs + b"OURS=1\n")), {}) == theirs


def test_undoing_a_merge_keeps_what_the_user_set_before_and_after():
    theirs = {"model": "theirs", "rules": ["a"]}
    merged = merge_settings(theirs, {"model": "ours", "rules": ["a", "b"], "env": {"X": "1", "Y": "2"}})
    assert merged.settings == {"model": "theirs", "rules": ["a", "b"], "env": {"X": "1", "Y": "2"}}
    assert remove_additions(merged.settings, merged.additions) == theirs

    edited = merged.settings | {"env": {"X": "1", "Y": "changed"}}
    assert remove_additions(edited, merged.additions) == theirs | {"env": {"Y": "changed"}}
