import json
import re
import string

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tfwatch.config.patterns import matches
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.masking import Mask, lookalikes, without_passwords
from tfwatch.engine.classify import classify
from tfwatch.engine.failures import FailureKind
from tfwatch.engine.output import Diagnostic
from tfwatch.plans.credentials import without_credentials

mask = Mask(lambda: Fingerprinter(b"key"))
PLACES = [
    "https://deploy:{}@db.example.com/app",
    "postgres://deploy:{}@db:5432/app?sslmode=require",
    "redis://:{}@10.0.0.1:6379",
    "smtp://ci-bot@example.com:{}@mail.example.com",
    "https://example.com/hook?id=7&token={}&page=2",
    "Server=db;Password={};Encrypt=true",
    "deploy:{}@tcp(db:3306)/app",
]
# No URL can hold a password with a host or another parameter in it.
passwords = st.text(string.ascii_letters + string.digits + string.punctuation + " é密", min_size=4).filter(
    lambda text: not re.search(r"@[\w-]+[.:]\w|[&;][\w .%-]+=|^//", text)
)


def address(key):
    quoted = json.dumps(key, ensure_ascii=False)
    return f"module.m[{quoted}].thing.a[{quoted}]"


def blanked(text):
    return re.sub("hidden-[0-9a-f]{12}", "X", text)


@given(st.sampled_from(PLACES), passwords, passwords)
def test_only_the_password_goes_and_instances_stay_distinct(place, password, other):
    assume(password != other and not re.search(r"(?i)(token|key|pass|sig|pwd)\w*=|://", password))
    clear = address(place.format(password))
    masked = mask(clear)
    assert blanked(masked) == address(place.format("X"))
    assert masked != mask(address(place.format(other)))
    assert mask(f"follows {clear} and {masked}.") == f"follows {masked} and {masked}."
    assert mask.spellings(clear) == [clear, masked]
    assert without_passwords(clear) == address(place.format("..."))


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("https://ghp_abc@github.com/acme", "https://X@github.com/acme"),
        ("https://ghp_abc:x-oauth-basic@github.com", "https://X:x-oauth-basic@github.com"),
        ("https://me:12/ab@example.com/m@v2", "https://me:X@example.com/m@v2"),
        ("amqp://a:one@h.example,amqp://b:two@i.example", "amqp://a:X@h.example,amqp://b:X@i.example"),
        ("https://me:a?token=b@example.com/x", "https://me:X"),
        (
            "https://h/a?X-Amz-Signature=ab&sv=1&sig=c%2F&key=d",
            "https://h/a?X-Amz-Signature=X&sv=1&sig=X&key=X",
        ),
        ("host=db password=two words", "host=db password=X"),
        ("https://hooks.slack.com/services/T01/B02/abc", "https://hooks.slack.com/services/T01/B02/X"),
        ("user:ci-bot@example.com", None),
        ("roles/viewer serviceAccount:ci-bot@acme.iam.gserviceaccount.com", None),
        ("ssh://git@example.com:22/m@v2", None),
        ("git@example.com:acme/m.git", None),
        ("https://registry.example.com:4873/@acme/pkg@1.2.0", None),
        ("abfss://logs@acme.dfs.core.windows.net", None),
        ("https://[::1]/a@b?page=2", None),
        ("key=team", None),
    ],
)
def test_what_counts_as_a_password(key, expected):
    assert blanked(mask(address(key))) == address(expected or key)


def test_the_fingerprint_depends_on_the_key():
    clear = address("https://me:hush@example.com")
    assert Mask(lambda: Fingerprinter(b"other"))(clear) != mask(clear)


@pytest.mark.parametrize(
    "glob",
    [
        'thing.*["https://me:{}@*"]',
        '*["https://*:{}@example.com*',
        "*//me:{}@example*",
        "*me:{}@example.com*",
        "*token={}*",
        '*?token={}"]',
    ],
)
def test_a_glob_that_spells_a_password_matches_that_instance_alone(glob):
    spellings = mask.spellings(glob.format("hush"))
    for password in ("hush", "other"):
        masked = mask(f'thing.a["https://me:{password}@example.com/?token={password}"]')
        assert any(matches(each, masked) for each in spellings) is (password == "hush")
    assert "hush" not in without_passwords(glob.format("hush"))


def test_addresses_under_two_keys_are_paired_only_where_there_is_no_doubt():
    clear = [address(f"https://{login}@example.com") for login in ("a:one", "b:one", "b:two")]
    old = list(map(Mask(lambda: Fingerprinter(b"lost")), clear))
    assert lookalikes(old[:2], map(mask, clear)) == {old[0]: mask(clear[0])}


@given(passwords.filter(lambda text: " " not in text))
def test_a_url_in_a_sentence_loses_any_password(password):
    text = f"Why? Merge https://me:{password}@example.com/a?ref=v1 for user:ci-bot@example.com"
    assert without_credentials(text) == "Why? Merge https://example.com/a?ref=v1 for user:ci-bot@example.com"


@given(st.sampled_from(PLACES), passwords)
def test_an_error_that_names_an_instance_is_kept_without_its_key(place, password):
    error = Diagnostic(f"Failed to read {address(place.format(password))}")
    assert classify(error, (), FailureKind.OTHER).message == "Failed to read module.m..."
