"""An operator's TOML reads the same however it was saved, or the message names the cause."""

import pytest

from contracts.errors import SetupError
from proxy.languages.loader import load_toolchains
from proxy.settings.toml_files import read_toml


@pytest.mark.parametrize("content", [b'a = """x\ny"""\n', b'\xef\xbb\xbfa = """x\r\ny"""\r\n', b'a = """x\ry"""'])
def test_line_endings_and_a_byte_order_mark_change_nothing(tmp_path, content):
    (tmp_path / "a.toml").write_bytes(content)
    assert read_toml(tmp_path / "a.toml") == {"a": "x\ny"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('ids = [1]\nname =\xa0"secret"', r"line 2, column 7\). The character there is NO-BREAK SPACE"),
        ("name = \u201csecret\u201d", "LEFT DOUBLE QUOTATION MARK"),
        ('name = "secret', r"\(at end of document\)$"),
        ("name =\n", r"\(at line 1, column 7\)$"),
        ('run = "bash\xa0script.sh"', "`run` has a no-break space"),
        ('name = ""', r"length >= 1 - at `\$.name`"),
    ],
)
def test_a_fault_that_cannot_be_seen_is_named_and_no_value_is_shown(tmp_path, text, words):
    (tmp_path / "bash.toml").write_text(text, encoding="utf-8")
    with pytest.raises(SetupError, match=words) as raised:
        load_toolchains(str(tmp_path))
    assert "secret" not in str(raised.value)
