"""Who is let in, asked of a running board over HTTP."""

import pytest

from supervisor.ui.access import Access
from tests.rig import Project
from tests.ui.rig import Board

pytestmark = pytest.mark.xdist_group("access")

SECRET_PROMPT = "Rotate the signing key."
PATHS = ["/", "/sessions", "/catches", "/report", "/events", "/static/style.css", "/no/such/page"]


@pytest.fixture(scope="module")
def board(shared_home):
    Project(shared_home).agent(SECRET_PROMPT)
    with Board(shared_home) as board:
        yield board


def assert_refused(answer):
    assert answer.status == 403
    assert "supervisor ui" in answer.text
    assert SECRET_PROMPT not in answer.text
    assert "Set-Cookie" not in answer.headers


def test_the_link_is_exchanged_for_a_cookie_that_is_not_the_token(board):
    answer = board.request("GET", board.entry, Sec_Fetch_Site="none")
    assert (answer.status, answer.headers["Location"]) == (303, "/")
    cookie = answer.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "samesite=strict" in cookie.lower()
    assert board.link.partition("=")[2] not in cookie
    assert SECRET_PROMPT in board.get("/sessions?q=signing+rotate").text.replace("<mark>", "").replace("</mark>", "")


@pytest.mark.parametrize(
    ("asked", "sent_to"),
    [("/sessions?q=a+b&", "/sessions?q=a+b"), ("//example.invalid/?", "/example.invalid/"), ("/%5Cx?", "/%5Cx")],
)
def test_a_link_leads_to_its_own_page_on_this_host(board, asked, sent_to):
    answer = board.request("GET", asked + board.entry.removeprefix("/?"), Sec_Fetch_Site="none")
    assert answer.headers["Location"] == sent_to


def test_a_client_that_keeps_no_cookies_gets_any_page_by_the_token(board):
    token = board.link.partition("=")[2]
    for page, text in (("/?", "Board"), ("/catches?since=7d&", "since=7d")):
        answer = board.request("GET", f"{page}token={token}")
        assert answer.status == 200
        assert text in answer.text
        assert token not in answer.text
    assert board.request("HEAD", board.entry).status == 200
    assert_refused(board.request("POST", f"/dismissals?token={token}", Origin=board.address))


@pytest.mark.parametrize("path", PATHS)
def test_nothing_is_served_without_the_token(board, path):
    assert_refused(board.request("GET", path))
    assert_refused(board.request("POST", path, Origin=board.address))


@pytest.mark.parametrize("wrong", ["", "guess", "%C3%A9%ff"])
def test_a_wrong_token_or_cookie_is_refused(board, wrong):
    assert_refused(board.request("GET", f"/?token={wrong}"))
    assert_refused(board.request("GET", "/", Cookie=f"supervisor-{board.port}={wrong}\xe9"))


@pytest.mark.parametrize("host", ["example.invalid:{}", "127.0.0.1.example.invalid:{}", "127.0.0.1:1", "127.0.0.1"])
def test_a_foreign_host_is_refused_even_with_the_token(board, host):
    assert_refused(board.request("GET", "/", Host=host.format(board.port), Cookie=board.cookie))
    assert_refused(board.request("GET", board.entry, Host=host.format(board.port)))


def test_localhost_is_ours_too(board):
    assert board.request("GET", "/", Host=f"localhost:{board.port}", Cookie=board.cookie).status == 200


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("origin", ["http://example.invalid", "http://127.0.0.1:1", "https://127.0.0.1:{}", "null"])
def test_a_foreign_origin_is_refused_even_with_the_cookie(board, method, origin):
    assert_refused(board.request(method, "/", Origin=origin.format(board.port), Cookie=board.cookie))


def test_a_write_must_say_where_it_comes_from(board):
    assert_refused(board.request("POST", "/", Cookie=board.cookie))
    not_allowed = 405  # It got past the entrance, to a page that takes no writes.
    assert board.post("/").status == not_allowed
    own_form = board.request("POST", "/", Cookie=board.cookie, Origin="null", Sec_Fetch_Site="same-origin")
    assert own_form.status == not_allowed


def test_a_page_on_another_port_may_link_to_the_board_and_not_embed_it(board):
    def fetch_as(destination):
        return board.request("GET", "/", Cookie=board.cookie, Sec_Fetch_Site="same-site", Sec_Fetch_Dest=destination)

    assert fetch_as("document").status == 200
    for destination in ("iframe", "script", "image", "empty"):
        assert_refused(fetch_as(destination))


def test_every_answer_forbids_foreign_content_caching_and_referrers(board):
    pages = [board.get(path) for path in ("/", "/static/main.js", "/no/such/page")]
    for answer in (*pages, board.request("GET", "/"), board.request("GET", board.entry)):
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy
        assert (answer.headers["Cache-Control"], answer.headers["Referrer-Policy"]) == ("no-store", "no-referrer")
        assert answer.headers["X-Content-Type-Options"] == "nosniff"


def test_a_link_for_starting_a_browser_works_once_and_not_for_long():
    now = 0
    access = Access(port=7341, clock=lambda: now)
    used, late, token = (
        link.partition("=")[2] for link in (access.single_use_link(), access.single_use_link(), access.link)
    )
    assert [access.redeem(used), access.redeem(used)] == [True, False]
    now = 600
    assert not access.redeem(late)
    assert [access.redeem(token), access.redeem(token)] == [True, True]
