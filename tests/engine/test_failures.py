import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.helpers import CANARY, failure, files_holding, leftovers, plan, requires, script
from tests.support.stacks import CLEAN, write
from tfwatch.engine.classify import classify
from tfwatch.engine.environment import read_env_file
from tfwatch.engine.failures import FailureKind, RunFailed
from tfwatch.engine.output import Diagnostic, read_output
from tfwatch.engine.process import Exited

PRECONDITION = """\
variable "password" {}
resource "terraform_data" "x" {
  lifecycle {
    precondition {
      condition     = var.password == ""
      error_message = "Not ${var.password}."
    }
  }
}
"""


@pytest.mark.parametrize(
    ("source", "options", "kind", "message"),
    [
        ("locals {\n", {}, "syntax", "main.tf:1: Unclosed configuration block"),
        ('variable "size" {}', {}, "variable", 'main.tf:1: No value for required variable "size"'),
        ('variable "n" { type = number }', {"vars": {"n": CANARY}}, "variable", 'input variable "n"'),
        (
            'module "m" { source = "git::file:///absent" }',
            {},
            "source",
            "main.tf:1: Failed to download module: m",
        ),
        ('module "m" { source = "../absent" }', {}, "source", "Unreadable module directory: ../absent"),
        (requires("absent"), {}, "source", "Failed to query available provider packages: hashicorp/absent"),
        ('terraform { required_version = "< 0.1" }', {}, "engine", "Core version"),
        (
            'terraform {\n  backend "local" {}\n}',
            {"backend_config": {"x": CANARY}},
            "backend",
            "`backend_config`",
        ),
        (PRECONDITION, {"vars": {"password": CANARY}}, "other", "main.tf:5: Resource precondition failed"),
    ],
    ids=[
        "syntax",
        "unset",
        "mistyped",
        "module",
        "path",
        "provider",
        "version",
        "backend_config",
        "precondition",
    ],
)
def test_a_failure_has_a_kind_and_one_line_without_secrets(
    planner, either, home, source, options, kind, message
):
    with pytest.raises(RunFailed) as raised:
        plan(planner, either.write(source), **options)
    found = raised.value.failure
    assert (found.kind, found.transient) == (kind, False)
    assert found.message.endswith(message)
    assert CANARY not in f"{raised.value} {raised.value.detail}"
    assert files_holding(CANARY, home.root) == leftovers(home) == []


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        ("exec yes", "engine", "engine printed more than 128 MB and was stopped"),
        ("kill -9 $$", "killed", "engine plan was killed"),
        ("echo 'panic: nil' >&2; exit 2", "engine", "engine version failed with exit code 2"),
        (
            "echo 'Error: Saving a generated plan is currently not supported'; exit 1",
            "backend",
            "on HCP Terraform",
        ),
    ],
)
def test_an_engine_that_misbehaves_is_a_failure_and_the_next_run_recovers(
    planner, stack, home, tmp_path, body, kind, message
):
    engine = script(tmp_path / "engine", body)
    found = failure(planner, stack.write(CLEAN), engine=str(engine))
    assert found.kind == kind
    assert found.message.endswith(message)
    assert leftovers(home) == []

    script(engine, f'exec {stack.engine} "$@"')
    assert plan(planner, stack, engine=str(engine)).plan.has_changes


def test_a_value_from_a_var_file_is_kept_out_of_a_providers_summary(planner, stack, tmp_path):
    engine = script(tmp_path / "engine", f"echo 'Error: No user {CANARY} here'; exit 1")
    stack.write(CLEAN, **{"terraform.tfvars": f'user = "{CANARY}"\n'})
    assert failure(planner, stack, engine=str(engine)).message == "No user ... here"


@pytest.mark.parametrize(
    ("summary", "kind", "transient", "message"),
    [
        (f'"{CANARY}" is not a valid CIDR block', "other", False, "The engine refused a value"),
        (f"expected tier to be one of [a b], got {CANARY}", "other", False, "expected tier to be one of ..."),
        (f"expected name to be short, got {CANARY}", "other", False, "expected name to be short"),
        (f"dial postgres://u:{CANARY}@db failed: i/o timeout", "other", True, "dial ... failed"),
        (f"user's key '{CANARY}' is bad", "other", False, "user's key ..."),
        (
            f"reading Secret ({CANARY}): StatusCode: 403, api error AccessDenied: no",
            "credentials",
            False,
            "reading Secret ...: AccessDenied",
        ),
        (
            "reading Role (x): api error Throttling: Rate exceeded",
            "other",
            True,
            "reading Role ...: Throttling",
        ),
        ("No valid credential sources found", "credentials", False, "No valid credential sources found"),
        ("Plugin did not respond", "killed", True, "Plugin did not respond"),
    ],
)
def test_what_a_summary_quotes_is_dropped_even_if_tfwatch_never_saw_it(summary, kind, transient, message):
    found = classify(Diagnostic(summary), (), FailureKind.OTHER)
    assert (found.kind, found.transient, found.message) == (kind, transient, message)


@given(st.text(), st.text())
def test_any_error_becomes_one_short_printable_line_without_the_secret(before, after):
    printed = f"Error: Bad {before}{CANARY}{after}"
    (error, *_) = read_output(Exited(1, printed.encode(), "")).errors
    message = classify(error, [CANARY], FailureKind.OTHER).message
    assert message.isprintable()
    assert 0 < len(message) < 250
    assert CANARY not in message


def test_an_env_file_is_read_as_editors_save_it(tmp_path):
    (tmp_path / "env").write_bytes(b'\xef\xbb\xbfexport A=1\r\n\r\n# note\r\nB="${A} two"\r\nC=\r\n')
    assert read_env_file(tmp_path / "env") == {"A": "1", "B": "${A} two", "C": ""}


@pytest.mark.parametrize("line", [CANARY, f'B="{CANARY}', f"B: {CANARY}"])
def test_a_malformed_line_of_an_env_file_is_named_and_not_quoted(tmp_path, line):
    write(tmp_path, {"env": f"A=1\n\n{line}\n"})
    with pytest.raises(RunFailed, match="env:3: Expected NAME=value") as raised:
        read_env_file(tmp_path / "env")
    assert CANARY not in str(raised.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "value",
    [
        *(
            r"C:\new\creds.json",
            r"d:\temp",
            r".\new",
            r"\\server\team",
            r"keys\new\gcp.json",
            r"certs\tls.pem",
        ),
        *(r"CORP\bob", r"CORP\nancy", r"EU-1.CORP\terraform.ci$", r"corp\runner"),
    ],
)
def test_a_backslash_in_an_env_file_is_not_taken_for_an_escape_in_silence(tmp_path, value):
    write(tmp_path, {"env": f'A=1\n# B="\nB="{value}"\n', "plain": f"B={value}"})
    with pytest.raises(RunFailed, match=r"env:3: In double quotes.* single quotes"):
        read_env_file(tmp_path / "env")
    assert read_env_file(tmp_path / "plain") == {"B": value}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"-----BEGIN-----\nabc\u003d\r\n"', "-----BEGIN-----\nabc\\u003d\r\n"),
        (r'"C:\\new\\creds.json"', r"C:\new\creds.json"),
        (r"'C:\new\creds.json'", r"C:\new\creds.json"),
        (r'"one\ntwo"', "one\ntwo"),
        (r'"a.example\nb.example"', "a.example\nb.example"),
        (r'"EU\nUS"', "EU\nUS"),
        (r'"C:\Users\me"', r"C:\Users\me"),
    ],
)
def test_escapes_that_are_meant_or_harmless_are_read(tmp_path, written, value):
    assert read_env_file(write(tmp_path, {"env": f"A={written}\n"}) / "env") == {"A": value}
