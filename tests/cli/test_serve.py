"""How the server starts, and when it refuses to."""

import socket

import pytest

from tests.support.faber import INFO, TRUE


# These two have no engine, so the server cannot get as far as listening, whatever the guard does.
@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        (["--host", "0.0.0.0"], {}),
        (["--host", "::"], {"API_KEY": " , "}),
        ([], {"HOST": "0.0.0.0", "ALLOW_NO_KEY": "false"}),
    ],
)
def test_an_open_address_with_no_key_is_refused_before_anything_else(judgeport, no_engine, tmp_path, arguments, values):
    status, text = judgeport("serve", *arguments, **values, **no_engine)
    assert (status, (tmp_path / "data").exists()) == (1, False)
    assert "Set API_KEY or AUTHN_TOKEN, or pass --allow-no-key" in text


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        ([], {}),
        (["--host", "0.0.0.0", "--allow-no-key"], {}),
        (["--host", "0.0.0.0"], {"API_KEY": "a"}),
        (["--host", "0.0.0.0"], {"AUTHN_TOKEN": "a"}),
    ],
)
@pytest.mark.all
def test_with_its_address_allowed_the_server_still_needs_an_engine(judgeport, no_engine, arguments, values):
    status, text = judgeport("serve", *arguments, **values, **no_engine)
    assert status == 1
    assert "No Docker engine answers" in text


def test_a_limit_that_does_not_hold_stops_the_start(judgeport):
    status, text = judgeport("serve", memory_limit_works=False)
    assert (status, "listening" in text) == (1, False)
    assert "The limit on memory does not hold" in text


@pytest.mark.parametrize(
    ("arguments", "values", "words"),
    [
        ([], {"MEMORY_MAX": "lots"}, "MEMORY_MAX=lots is not valid"),
        (["--port", "70000"], {}, "PORT=70000 is not valid"),
        (["--env-file", "absent.env"], {}, "Cannot read absent.env"),
        (["--data-dir", "/dev/null/data"], {}, "Cannot use /dev/null/data as the data directory"),
    ],
)
@pytest.mark.all
def test_a_faulty_setting_stops_the_start_and_is_named(judgeport, no_engine, arguments, values, words):
    status, text = judgeport("serve", *arguments, **values, **no_engine)
    assert status == 1
    assert words in text


def test_a_port_in_use_is_named(judgeport):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, text = judgeport("serve", "--port", port)
    assert status == 1
    assert f"Cannot listen on 127.0.0.1:{port}" in text


async def test_a_second_server_on_one_data_directory_is_refused_and_leaves_the_first_alone(judgeport, server):
    containers = server.events("container_started")
    status, text = judgeport("serve", "--data-dir", server.data_dir)
    assert status == 1
    assert f"Another server is using {server.data_dir}" in text
    assert (await server.execute(TRUE))[0]["exit_code"] == 0
    assert server.events("container_started") == containers


async def test_a_flag_wins_over_the_environment_and_that_over_the_env_file(serve, tmp_path):
    path = tmp_path / "judgeport.env"
    path.write_text("PIDS_MAX=11\r\nMAX_CONCURRENCY=2\r\nMEMORY_MAXX=1G\r\n", encoding="utf-8-sig")
    server = await serve("--env-file", path, "--host", "127.0.0.1", MAX_CONCURRENCY=4, HOST="127.0.0.2")
    limits = (await server.call("GET", INFO))["limits"]
    assert (limits["pids_max"], limits["max_concurrency"]) == (11, 4)
    assert server.url.startswith("http://127.0.0.1:")
    assert "MEMORY_MAXX (did you mean MEMORY_MAX?)" in server.log_path.read_text()
