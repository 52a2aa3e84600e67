"""`supervisor ui` as a process: its port, its browser, and its end."""

import signal
import socket

import pytest

from supervisor.ui import server
from tests.rig import eventually, put_files
from tests.ui.rig import Board


def test_it_listens_on_loopback_only():
    with server.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_where_the_usual_port_is_busy_it_takes_another(monkeypatch):
    with server.listen(0) as busy:
        monkeypatch.setattr(server, "USUAL_PORT", busy.getsockname()[1])
        with server.listen(None) as listener:
            assert listener.getsockname()[1] != server.USUAL_PORT


def test_a_busy_port_that_was_asked_for_is_an_error(home):
    with server.listen(0) as busy:
        port = busy.getsockname()[1]
        output = home.cli("ui", "--no-open", "--port", port, expect=2)
    assert f"port {port}: it is in use. Leave out --port" in output


def test_the_browser_is_started_without_the_token(home):
    put_files(home.root, {"browser": '#!/bin/sh\necho "$1" > "$HOME/draft" && mv "$HOME/draft" "$HOME/opened"\n'})
    with Board(home, options=["--port", "0"], BROWSER=str(home.root / "browser")) as board:
        eventually((home.path / "opened").exists)
        entry = (home.path / "opened").read_text().strip().removeprefix(board.address)
        assert entry != board.entry
        assert [board.request("GET", entry).status for _ in range(2)] == [200, 403]


def test_without_a_browser_it_says_so_and_serves_all_the_same(home):
    with Board(home, options=["--port", "0"]) as board:
        assert any("No browser could be started" in line for line in board.process.stdout)
        assert "No sessions yet" in board.get("/").text


def test_it_makes_no_file_and_starts_no_daemon(home):
    with Board(home) as board:
        for path in ("/", "/sessions"):
            assert "The daemon is not running" in board.get(path).text
    assert not home.places.state.exists()


@pytest.mark.end_to_end
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly_while_a_stream_is_open(home, ending):
    with Board(home) as board, socket.create_connection(("127.0.0.1", board.port)) as connection:
        request = f"GET /events HTTP/1.1\r\nHost: 127.0.0.1:{board.port}\r\nCookie: {board.cookie}\r\n\r\n"
        connection.sendall(request.encode())
        with connection.makefile("rb") as stream:
            assert any(line.startswith(b"data: ") for line in stream)
            output = board.stop(ending)
            assert stream.read().endswith(b"0\r\n\r\n"), "the stream was cut, and not ended"
    assert board.process.returncode == 0
    assert output == "Keep the link to yourself. Ctrl-C ends the board.\n"
