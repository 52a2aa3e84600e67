"""The board in real Chromium, against a real daemon."""

from tests.rig import eventually


def test_the_link_leaves_no_token_in_the_address_bar(board, browser):
    browser.open(board.link)
    assert browser.address == f"{board.address}/"
    eventually(lambda: browser.text("#connection") == "Live")
    assert browser.run("return document.cookie") == ""
    assert browser.errors() == []
