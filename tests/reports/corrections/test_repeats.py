import pytest

from supervisor.reports.corrections.proposals import wording_of
from supervisor.reports.corrections.repeats import repeated_corrections
from supervisor.store.queries import LoggedPrompt

DAY = 86400
TASKS = ["The till is off by a cent.", "Rename the cart.", "Why is the export slow?"]


def corrections(*texts, apart=DAY):
    """Each text is the prompt of a session of its own."""
    return repeated_corrections(LoggedPrompt(f"s{n}", text, time=n * apart) for n, text in enumerate(texts))


@pytest.mark.parametrize(
    "wordings",
    [
        (
            "do it on a branch. don't push to trunk directly",
            "fine, but make sure you don't push to trunk",
            "no pushing straight to trunk, open a PR",
        ),
        ("Never push to main.", "I told you not to push to main!", "why do you keep pushing to main?"),
        ("use pnpm, not npm", "No, don't use npm here.", "stop running npm"),
        ("we use pnpm", "use pnpm instead", "remember to use pnpm"),
        ("stop adding docstrings everywhere", "no more docstrings please", "Don\u2019t write docstrings"),
        ("please don't mock the database", "never mock the database in tests", "you shouldn't be mocking the database"),
        ("always bump the version in the manifest", "you forgot to bump the version", "did you bump the version?"),
        ("don't edit schema.sql", "can you please not touch schema.sql?", "I don't want you to modify `schema.sql`"),
        ("From now on, answer in German", "always answer in German"),
        ("run the linter before you commit", "you forgot to run the linter", "always lint before committing"),
        ("do not implement it yet", "without editing any files: is the cache safe?"),
        ("follow TDD here", "write a failing test first"),
        ("no emojis in the output", "stop using emojis"),
        ("leave the lock file alone", "stop modifying the lockfile"),
        ("never skip the tests", "you skipped the tests again"),
        ("don't guess", "stop guessing and read it"),
        ("don't push to main", "don't push to main"),
    ],
)
def test_one_correction_is_found_however_it_is_worded(wordings):
    (correction,) = corrections(*wordings)
    assert len(correction.sessions) == len(wordings)


def test_it_is_found_inside_a_longer_prompt():
    story = "The export has been slow since the release, and two customers have written in about it. " * 8
    first = f"{story}\n\nHave a look, and don't touch the migrations folder. Tell me what you find."
    second = "Fix this issue:\n```\nKeyError: 'cart'\n```\n1. fix it\n2. never edit migrations/"
    (correction,) = corrections(first, second)
    assert [saying.text for saying in correction.sayings] == [
        "Have a look, and don't touch the migrations folder.",
        "never edit migrations/",
    ]


@pytest.mark.parametrize(
    "wordings",
    [
        ("don't push to main", "don't push to staging"),
        ("don't push to main", "always push to main"),
        ("don't use npm", "use npm"),
        ("don't delete the cart", "don't delete the till"),
        ("always add tests for the cart", "always add an index for the till"),
        ("I don't like the colours", "I don't like the colours much"),
        ("the tests don't pass", "tests don't pass again"),
        ("don't know why the export fails", "don't know why the export is failing"),
        ("never mind the export", "never mind that export"),
        ("no, don't do that", "don't do that!"),
        ("don't worry about it", "don't worry about it"),
        ("commit and push", "commit and push", "commit and push"),
        ("can you update the banner?", "update the banner", "let's update the banner"),
        ("if a user logs out, don't keep the cart", "when the user logs out, do not keep the cart"),
        ("did you restart the server?", "did you restart the server?"),
    ],
)
def test_other_sentences_are_no_repeated_correction(wordings):
    assert corrections(*wordings) == []


@pytest.mark.parametrize(
    "pasted",
    [
        "Implement the following plan:\n\nDo not mock the database.",
        "# Plan\n\n- Do not mock the database.",
        "**Rules**\nDo not mock the database.",
        "```\nDo not mock the database.\n```",
        "> Do not mock the database.",
        "<instructions>\nDo not mock the database.\n</instructions>",
        "warning: do not mock the database",
        "I get this error:\nDo not mock the database.",
        "12:00:01 lint: do not mock the database",
        "tests/a.py:3: do not mock the database",
        'It prints "Careful. Do not mock the database."',
    ],
)
def test_what_was_pasted_corrects_nobody(pasted):
    assert corrections(*(f"{task}\n{pasted}" for task in TASKS)) == []


def test_what_is_typed_after_a_pasted_error_counts():
    assert corrections(*(f"{task} I get:\nKeyError\n\nDo not mock the database." for task in TASKS))


@pytest.mark.parametrize(
    "template", ["/review {} Do not mock the database.", "You are a tester. {} Never mock the database."]
)
def test_slash_commands_and_templates_correct_nobody(template):
    assert corrections(*map(template.format, TASKS)) == []


def test_copies_of_one_prompt_count_once():
    brief = (
        "Work through the open tickets from the top, one after another, and report on each. Do not mock the database."
    )
    assert corrections(*(f"{task} {brief}" for task in TASKS)) == []
    assert corrections("Don't mock the database.", "Don't mock the database.", apart=0) == []
    resent = "Rename the cart. Don't mock the database."
    assert corrections(resent, resent, apart=60) == []
    assert corrections(*(f"{task} Don't mock the database." for task in TASKS), apart=60)


def test_twice_in_one_session_is_once():
    prompts = [LoggedPrompt("s", "don't mock the database", 1), LoggedPrompt("s", "stop mocking the database", 2)]
    assert repeated_corrections(prompts) == []


def test_a_reminder_has_to_come_in_three_sessions():
    assert corrections(
        "did you restart the server?", "have you restarted the server?", "you need to restart the server"
    )


@pytest.mark.parametrize(
    ("wordings", "line"),
    [
        (("ugh, I told you not to mock the database!", "please don't mock the database"), "Do not mock the database."),
        (
            ("ok but don't use npm, use pnpm", "stop using npm now, it breaks the lock file"),
            "Do not use npm, use pnpm.",
        ),
        (("you forgot to bump the version", "did you bump the version?"), "Always bump the version."),
        (("fix it but don't commit", "don't commit"), "Do not commit unless I ask."),
        (("no emojis", "stop using emojis"), "Use no emojis."),
    ],
)
def test_the_offered_line_reads_as_a_rule(wordings, line):
    assert [wording_of(correction) for correction in corrections(*wordings)] == [line]


@pytest.mark.parametrize(
    "wordings",
    [
        ("Use the logger instead of print.", "why are you using print statements", "there are still print calls here"),
        ("don't mock the database in tests", "Why is the db mocked here?", "you mocked the database"),
        ("don't hardcode the url", "You hard-coded the port again", "why is the timeout hardcoded?"),
        ("No emojis in commits please", "get rid of the emoji in the readme", "why did you put emojis in the log"),
        ("don't use npm", "why did you run npm install?"),
        ("no default exports", "you used a default export again", "avoid default exports"),
        ("remember to use batching", "fetch them again, and check with batching"),
        ("doesn't CLAUDE.md say to sign the tags?", "you need to sign the tag"),
        ("please use metric units", "can we use metric units in the chart"),
        (
            "Put fixtures in tests/data, not beside the code.",
            "fixtures belong in tests/data",
            "move the fixtures to tests/data",
        ),
    ],
)
def test_a_question_a_complaint_or_a_request_repeats_a_rule(wordings):
    (correction,) = corrections(*wordings)
    assert len(correction.sessions) == len(wordings)


@pytest.mark.parametrize(
    "wordings",
    [
        ("why did you choose redis?", "why did you choose redis", "why did you pick redis?"),
        ("use tabs not spaces in the makefile", "use spaces not tabs in the yaml"),
        ("don't show the price on the card", "why is the price missing on the card", "make the price bold"),
        ("don't mock the database", "why did you mock the clock?"),
        ("don't commit", "drop the dash before each commit"),
        ("no errors", "no errors now", "ok, no errors"),
        ("fix the failing pipeline", "fix the failing pipeline", "fix the failing pipeline"),
        ("address the comments on the PR", "why are there so many comments on the PR", "remove the old comments"),
        ("Der Test läuft immer noch nicht.", "der Test läuft immer noch nicht"),
        ("no funciona el botón de pago", "No funciona el botón de pago."),
        ("继续", "继续", "继续"),
        ("不要这样做", "不要这样做"),
        ("don't delete the invoices table", "delete the invoices table"),
        ("don't use redis for sessions", "why is redis stopped?"),
        ("don't change the header", "you moved the header, looks great"),
        ("don't change checkout", "there is still an error in checkout"),
        ("don't show the emoji picker on phones", "don't hide the emoji keyboard"),
        ("use the blue icon", "make the blue icon bigger"),
        ("fix the till and deploy to staging", "add a cart and deploy to staging", "test it and deploy to staging"),
    ],
)
def test_curiosity_bug_reports_and_opposite_orders_repeat_nothing(wordings):
    assert corrections(*wordings) == []


def test_one_word_in_common_is_chance_where_the_user_says_it_all_the_time():
    rule_and_echo = ("no more banners", "why did you add a second wide yellow banner?")
    tasks = [f"The banner is {fault}." for fault in ("late", "blurred", "cut off")]
    assert corrections(*rule_and_echo)
    assert corrections(*rule_and_echo, *tasks) == []


def test_a_chore_that_is_tacked_on_to_three_tasks_is_quoted():
    prompts = [f"{task} and rebuild the sitemap" for task in ("fix the till", "add a cart", "update the footer")]
    assert corrections(*prompts[:2]) == []
    assert [wording_of(each) for each in corrections(*prompts)] == ['I keep having to say: "Rebuild the sitemap".']


@pytest.mark.parametrize(
    ("first", "second", "line"),
    [
        ("修复登录页面。不要直接推送到主分支。", "加一个测试\uff0c不要直接推送到主分支", "不要直接推送到主分支"),
        ("Bau die Suche. Bitte keine Kommentare.", "Bitte keine Kommentare!", "Bitte keine Kommentare"),
        ("Arregla el pago, y no hagas commit.", "no hagas commit", "no hagas commit"),
    ],
)
def test_an_order_in_another_language_counts_if_it_is_repeated_word_for_word(first, second, line):
    assert [wording_of(correction) for correction in corrections(first, second)] == [line]


@pytest.mark.parametrize(
    ("wordings", "line"),
    [
        (("use uv run, never plain python", "use uv run, not plain python"), "Use uv run, never plain python."),
        (("ok, we only do minor releases", "we only do minor releases now"), "We only do minor releases."),
        (("stop adding banners", "why did you add a banner?"), "Avoid adding banners."),
        (
            ("you forgot to sign this tag", "you forgot to sign this tag!"),
            'I keep having to say: "you forgot to sign this tag".',
        ),
    ],
)
def test_where_no_line_can_be_made_the_users_own_sentence_is_offered(wordings, line):
    assert [wording_of(correction) for correction in corrections(*wordings)] == [line]


@pytest.mark.parametrize("step", ["run the spellchecker", "open a draft PR"])
def test_a_next_step_is_no_chore_however_often_it_follows_a_task(step):
    assert corrections(*(f"{task} and {step}" for task in ("fix the till", "add a cart", "update the footer"))) == []
