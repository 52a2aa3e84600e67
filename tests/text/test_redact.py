import json

import pytest

from supervisor.text.redact import MASK, ending, excerpt, redact, redact_json, redact_words
from supervisor.text.secrets import may_hold_secret
from tests.secret_samples import LABELLED_COMMANDS, LABELLED_PROSE, LABELLED_WORDS, SECRET, TOKENS

HARMLESS = [
    "git show 3f2a9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a39 4b1d9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a3912",
    'TOKEN=$TOKEN make && deploy --token "${TOKEN}" --password-file ~/pw --secret $(cat key)',
    'echo "${TOKEN:0:4}" && curl -H "Authorization: token $TOKEN" "https://example.invalid/a1b2c3"',
    "docker run -u 1000:1000 --user root:root -p 8080:80 task-a",
    "mkdir -p build && mysql -u root -p shop && git push -u origin a:b && date -u +%H:%M",
    "git commit -m token: --no-verify",
    "psql --no-password shop && docker login --password-stdin ghcr.invalid",
    "cd ~/sk-learn-experiments-of-2024 && PWD=/home/me/shop pytest tests/test_auth.py::test_token",
    'grep -rn "password=" src "docs" && grep -E "token=|secret" .env',
    "--- PASS: TestOAuth2Flow (0.01s)\nTests pass: 1234 of 1234. pass=12 first_pass=true",
    "**All checks pass**: `format` and `lint`.",
    "max_tokens=4096 cache_key=a1b2c3d4e5 tokenizer=gpt2 token_url=https://example.invalid",
    "token: string\npassword = request.form.password\nconnect(password=password, token=get_token())",
    "The token is now refreshed, and the `--token` flag takes bearer authentication.",
    "http://localhost:3000/users/me@example.invalid and git@example.invalid:me/shop.git",
    "API_KEY=<your key> SECRET=xxxx TOKEN=sk-...",
    "the token is `accessToken`, or the token is `oauth2Token`\npassword: `string`\nsecret: `client_secret`",
    "npm run test:token:e2e",
    "npm run token:refresh",
    "docker build --secret id=npm,src=.npmrc .",
    "git checkout -b fix/token=expiry2",
    "The password for the db is wrong.\nToken for admin: missing\nsecret (optional): none",
    "secret:\n  oauth2client:\n    id: 1\nif token:\n    retries=10x\nYour password:\nArgon2id hashes it",
    "| token | The session's token |\ngrep token | sha256sum | head",
    "curl -u admin: https://example.invalid && cargo login --help; cargo login succeeded",
    "get(url, auth=('me', password)) && poetry config pypi-token.pypi $TOKEN",
]


@pytest.mark.parametrize("secret", [SECRET, "correcthorse", "p4ss+w0rd!"])
def test_a_labelled_secret_goes_and_all_around_it_stays(secret):
    texts = [f"deploy {words} now" for words in LABELLED_WORDS] + LABELLED_COMMANDS
    if secret == SECRET:
        texts += LABELLED_PROSE
    else:  # The value of any `…_KEY` must look the part, and a header's has a fixed alphabet.
        texts = [text for text in texts if "STRIPE_KEY" not in text and "Basic" not in text]
    assert [text for text in texts if redact(text.replace("%s", secret)) != text.replace("%s", MASK)] == []


def test_a_quoted_secret_goes_with_all_of_its_spaces():
    texts = [
        'export DB_PASSWORD="%s"',
        "export WIFI_PASSPHRASE='%s'",
        "mysql --password='%s'",
        'gpg --passphrase "%s" -d a',
        """curl -d '{"password": "%s"}'""",
    ]
    assert [redact(text % "Blue Fish 42!") for text in texts] == [text % MASK for text in texts]
    assert redact('the password is "blue fish4ever", the token is "not set"').count(MASK) == 1


def test_json_is_redacted_at_any_depth_and_by_key():
    value = {"a": [{"b": f"token={SECRET}"}, 1, None], "name": ["x"]}
    assert redact_json(value, {"name": str.upper}) == {"a": [{"b": f"token={MASK}"}, 1, None], "name": ["X"]}


def test_a_token_goes_wherever_a_word_may_begin():
    for frame in ("%s", "use %s.", "-k%s", "/tmp/%s/x", r"a\n%s", "q%3D%s", "\udce9 %s"):
        assert [token for token in TOKENS if token[-9:] in redact(frame.replace("%s", token))] == []


def test_a_private_key_goes_even_without_its_end():
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIB\nAQAB\n"
    assert redact(f"a {key}-----END RSA PRIVATE KEY----- b") == f"a {MASK} b"
    assert redact(f"a {key}") == f"a {MASK}"


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_not_redacted(text):
    assert redact(text) == text


def test_redacting_again_changes_nothing_and_json_hides_nothing_from_the_hint():
    texts = [text.replace("%s", SECRET) for text in (*LABELLED_WORDS, *LABELLED_COMMANDS, *LABELLED_PROSE)] + TOKENS
    assert [text for text in texts if redact(redact(text)) != redact(text)] == []
    assert [text for text in texts if not may_hold_secret(json.dumps({"text": f"a\n{text}"}))] == []


def test_a_secret_with_spaces_goes_with_all_of_its_word():
    words = ["mysql", "-pa b c", "--password", "a b c", "TOKEN=a1b2 c", "-e", "select 1"]
    assert redact_words(words, 20) == ["mysql", f"-p{MASK}", "--password", MASK, f"TOKEN={MASK}", "-e", "select 1"]


def test_a_cut_leaves_no_half_of_a_secret():
    text = f"see {TOKENS[0]} there"
    assert "a1" not in excerpt(text, 12) + ending(text, 12)
