import pytest
from hypothesis import given
from hypothesis import strategies as st

from cockpit.base.redact import MASK, redact, scrub
from tests.support.redaction import is_masked, percent_of_generated_masked, read_lines

RANDOM = "q7Zp4Lm9Xc2Vb8Nw5Kd3Rt6Yh1Gs0FjA"

SECRETS = [
    ("<private>{}</private>", "my address"),
    ("<PRIVATE>never closed: {}", "my address"),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", RANDOM),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n{}", RANDOM),
    ("postgres://shop:{}@db.example.com/shop", "hunter"),
    ("postgres://shop:{}@db.example.com/shop", "q7Zp4L/9Xc2Vb8+w5Kd3Rt6Y/1Gs0Fj="),
    ("redis://:{}@cache:6379", "p@ss"),
    ("https://hooks.slack.com/services/{}", f"T000/B000/{RANDOM}"),
    ("https://discord.com/api/webhooks/{}", f"123/{RANDOM}"),
    *[
        ("the key is {}.", prefix + RANDOM)
        for prefix in ("sk-", "sk-ant-api03-", "sk_live_", "ghp_", "glpat-", "xoxb-", "AIza", "hf_")
    ],
    ("密钥是{}。", "ghp_" + RANDOM),
    ("id {} here", "AKIA" + "Q7ZP4LM9XC2VB8NW"),
    ("{}", f"SG.{RANDOM}.{RANDOM}"),
    ("cookie {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
    ("-H 'Authorization: Bearer {}'", RANDOM),
    ("Authorization: Basic {}", "ZGVtbzpwYXNz"),
    ("export STRIPE_KEY={}", "plainword"),
    ('DB_PASSWORD="{}" make run', "two words"),
    ('{{"api_key": "{}"}}', "swordfish"),
    ('"export TOKEN=\\"{}\\""', "swordfish"),
    ("password: {}", "hunter22"),
    ("aws_secret_access_key = {}", RANDOM),
    ("login --token {}", RANDOM),
    # A secret may begin like a word of its sentence, or look in part like words or a mask.
    *[("the password is {}", word) for word in ("tomato99", "assassin77!", "settle4less")],
    ("the password is {}", "a1b2c3d4"),
    ("the password for root is {}", "isotope235"),
    ("My personal access token is {}", "be538bfab0968af57d3134068cc7da38"),
    ("DB_PASS: {}", "buPxthwLEhejWZUKrXGseyKyfTsvKJUU"),
    ("ngrok config add-authtoken {}", "MpkGgghJ49UykGSEBSfj5OpSbXXxxGwB"),
    # A generated password's marks may resemble a placeholder, a path, a variable or code.
    ("DB_PASSWORD='{}'", "<:ABiRa*kE,e}CE1FVSj"),
    ("DB_PASSWORD={}", "%v7%06HtH4$#"),
    ('"password": "{}"', "/M-nI.(b0=k-"),
    ("password: {}", "lC8{j*BQ^:dw1P7b;w:o"),
    ("the password is {}", "hHWh$z#AIT!qgJPNASMy"),
    ("curl -u admin:{} https://example.com", "swordfish"),
    ("mysql -u root -p{} shop", "swordfish"),
]

HARMLESS = [
    "3fa91c2b07e4d15d1e0aa77c01de4410923abcde",
    "task-based-scheduling-for-workers",
    "sk-learn-pipeline-for-the-2-models",
    "export API_KEY=$API_KEY",
    "TOKEN=<your token>",
    "token = parse_v2(line)",
    "max_tokens: 200000",
    "token: 200,000",
    "the password: required",
    "if token == other1234:",
    "https://example.com:8080/users/@me",
    "http://localhost:${PORT}/node_modules/@vite/client",
    "file://C:/Users/shop/node_modules/@types/node",
    "docker://registry:5000/q7Zp4Lm9Xc2Vb8Nw@sha256:3fa91c2b",
    "git@github.com:acme/shop.git",
    "Bearer authentication is supported",
    "--- PASS: TestGetGitDirInPath_Worktree (0.06s)",
    "API_KEY=XXXXXXXX",
    "password: ${cfg.dbPwd}",
    "password = cfg.GetPwd(ctx)",
    r"password: /^(?=.*[A-Z])(?=.*\d).{8,}$/",
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_masked_and_masking_again_changes_nothing(template, secret):
    once = redact(template.format(secret))

    assert secret not in once
    assert MASK in once
    assert redact(once) == once


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_looks_like_a_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("part", ["tuned", "later"])
def test_named_secrets_are_masked_as_people_write_them_and_their_lookalikes_stay(part):
    assert [line for line in read_lines(f"{part}-secrets") if not is_masked(line)] == []
    assert [line for line in read_lines(f"{part}-harmless") if redact(line) != line] == []


def test_generated_passwords_are_masked_whatever_marks_they_hold():
    assert percent_of_generated_masked(1000) >= 97


def test_masking_twice_is_masking_once():
    for line in read_lines("tuned-secrets") + read_lines("later-secrets"):
        once = redact(line.replace("«", "").replace("»", "").replace("*", RANDOM))
        assert redact(once) == once


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Ship to <private>Elm St 4\nSpringfield\n\nNext: test", f"Ship to {MASK}\n\nNext: test"),
        ("a\n<private>\nElm St\n\nSpringfield", f"a\n{MASK}"),
        ("<private>a <private>b</private> c</private> d", f"{MASK} d"),
        ("Use `<private>`. At <private>Elm St</private>.", f"Use `<private>`. At {MASK}."),
        (f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n\nNext: test", f"{MASK}\n\nNext: test"),
    ],
)
def test_a_tag_or_a_key_hides_itself_and_no_more(text, shown):
    assert redact(text) == shown


def test_the_words_around_a_secret_stay():
    assert redact("run DB_PASSWORD=abcd1 make seed") == f"run DB_PASSWORD={MASK} make seed"


def test_a_terminal_escape_cannot_hide_a_secret():
    assert scrub(f"ghp_\x1b[1m{RANDOM}\x1b[0m") == MASK


@given(st.text(st.characters(codec=None) | st.sampled_from("\x1b[]\x07\x9b\ud800;0m")))
def test_scrubbed_text_is_valid_and_cannot_steer_a_terminal(text):
    assert not set(scrub(text).encode().decode()) & set("\x1b\x07\x9b\r\0")
