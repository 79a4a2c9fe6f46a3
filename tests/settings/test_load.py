import codecs
import re
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contracts.errors import SetupError
from contracts.plan import MIB, Limits
from proxy import settings
from proxy.settings.faber import FaberSettings
from proxy.settings.judge0 import Judge0Settings
from proxy.settings.server import AccessSettings, ServerSettings

CLEAN = "MEMORY_MAX=64M\nCPU_MAX=50000 100000\nAPI_KEY=a,b\n"


def from_file(tmp_path, content):
    path = tmp_path / "judgeport.env"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return settings.load(settings.read_env_file(path))


def test_the_defaults_are_fabers():
    loaded = settings.load()
    assert loaded.limits.task == Limits(
        wall_ms=5000, cpu_ms=5000, memory_bytes=256 * MIB, pids=64, output_bytes=MIB, cpu_quota_us=100_000
    )
    assert (loaded.server.host, loaded.server.port, loaded.access.faber_keys) == ("127.0.0.1", 2358, ())


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *(("MEMORY_MAX", text, 64 * MIB) for text in ("67108864", "65536K", "64m", "64MB", "64 MiB", " 64M ")),
        ("MEMORY_MAX", "1.5G", 1536 * MIB),
        ("CPU_MAX", "MAX", "max 100000"),
        ("CPU_MAX", "50000   200000", "50000 200000"),
        ("CPU_TIME_LIMIT_SECS", "0.5", 0.5),
        ("DEFAULT_SANDBOX_PROFILE", "Native_V1", "native_v2"),
        ("ALLOWED_SANDBOX_PROFILES", "compile_v1, native_v2,", ("compile_v2", "native_v2")),
        ("API_KEY", " a , b,,", ("a", "b")),
        ("ALLOW_ORIGIN", "* a.test, HTTP://[::1]:80/ null", ("*", "a.test", "HTTP://[::1]:80/", "null")),
        ("LOG_FORMAT", "JSON", "json"),
        ("ALLOW_NO_KEY", "True", True),
        ("STEP_CACHE_MAX_BYTES", "0", 0),
        ("PIDS_MAX", " ", 64),
    ],
)
def test_a_value_is_read_as_people_write_it(name, text, value):
    groups = msgspec.structs.astuple(settings.load({name: text}))
    assert [getattr(group, name.lower()) for group in groups if hasattr(group, name.lower())] == [value]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("MEMORY_MAX", text) for text in ("lots", "max", "256", "-1M", "1,5G", "9" * 400)),
        *(("CPU_MAX", text) for text in ("0.5", "999 100000", "50000 2000000", "50%")),
        *(("CPU_TIME_LIMIT_SECS", text) for text in ("0", "nan", "inf", "5s")),
        *(("WALL_TIMEOUT_MS", text) for text in ("0", "5,000", "1.5")),
        ("OUTPUT_LIMIT_BYTES", "1.024"),
        ("UPLOAD_FILE_LIMIT_BYTES", "1G"),
        *(("ALLOW_IP", text) for text in ("localhost", "10.0.0.*", "10.0.0.0/33", "10.0.0", "::1 10.0.0.1:80", "none")),
        *(("DISALLOW_IP", text) for text in ("10.0.0.1-10.0.0.9", "010.0.0.1", "10.0.0.1;10.0.0.2", "::/129")),
        *(("TRUSTED_PROXIES", text) for text in ("nginx", "*", "none 10.0.0.1")),
        *(("ALLOW_CALLBACK_HOSTS", text) for text in ("10.0.0.0/33", "10.0.0.256", "*.test", "a:80", "http://a", ".a")),
        *(("DISALLOW_ORIGIN", text) for text in ("*.a.test", "https://*.a.test", "https://a.test/page", "https://")),
        ("PORT", "65536"),
        ("LOG_FORMAT", "xml"),
        ("ALLOW_NO_KEY", "perhaps"),
        ("DEFAULT_SANDBOX_PROFILE", "open"),
        ("ALLOWED_SANDBOX_PROFILES", "native_v2"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_value_is_named(name, text):
    with pytest.raises(SetupError, match=name):
        settings.load({name: text})


@given(name=st.sampled_from(sorted(settings.NAMES)), text=st.text() | st.text("0123456789.,-e KMG") | st.just("null"))
def test_any_text_is_a_value_or_a_named_fault(name, text):
    fault = name
    try:
        settings.load({name: text})
    except SetupError as error:
        fault = str(error)
    assert name in fault


def test_a_later_layer_wins_unless_it_is_blank():
    loaded = settings.load({"PORT": "1", "API_KEY": "a"}, {"PORT": "2", "API_KEY": ""})
    assert (loaded.server.port, loaded.access.api_key) == (2, ("a",))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.strip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        codecs.BOM_UTF8 + CLEAN.encode(),
        "\n# a comment, é\n  \n" + CLEAN.replace("\n", "  # why\n\n"),
        CLEAN.replace("=", " = "),
        CLEAN.lower(),
        "export MEMORY_MAX='64M'\nCPU_MAX=\"50000 100000\"\n\tAPI_KEY=a,b\nPORT=\n",
    ],
    ids=repr,
)
def test_an_env_file_is_read_however_it_was_saved(tmp_path, content):
    loaded = from_file(tmp_path, content)
    assert (loaded.faber.memory_max, loaded.faber.cpu_max) == (64 * MIB, "50000 100000")
    assert loaded.access.api_key == ("a", "b")


def test_a_key_is_taken_literally(tmp_path):
    assert from_file(tmp_path, "API_KEY=a#b${HOME}=\n").access.api_key == ("a#b${HOME}=",)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("PORT=1\n\n\nMEMORY_MAX 64M\n", "line 4: expected NAME=value"),
        ("PORT=1\r\nAPI_KEY\r\n", "line 2: expected NAME=value"),
        ('API_KEY="unclosed\n', "line 1: expected NAME=value"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("PIDS_MAX=many\n", "PIDS_MAX=many"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_faulty_env_file_is_refused_with_the_cause(tmp_path, content, words):
    with pytest.raises(SetupError, match=words):
        from_file(tmp_path, content)


@pytest.mark.parametrize("group", [ServerSettings, AccessSettings, Judge0Settings, FaberSettings])
def test_every_setting_is_in_the_manual(group):
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert {field.upper() for field in group.__struct_fields__} <= set(re.findall(r"`([A-Z_0-9]+)`", manual))
