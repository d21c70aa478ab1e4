"""Turn an engine's errors into one failure: its kind, a line that is safe to store, and a next step."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.engine.output import Diagnostic

HIDDEN = "..."
MAX_SUMMARY_LENGTH = 160
VERBOSE = "`tfwatch scan --verbose` shows the whole error."
USE_HCP = "Watch it with an `hcp` entry instead, which reads its runs; `tfwatch doctor` proposes one."
_CHECK_BACKEND = "Check the backend block and `backend_config`, and that this machine can reach the state."
_CHECK_WORKSPACE = (
    "Check `terraform_workspace` and the backend settings: tfwatch creates no workspace or table."
)
_NOT_FETCHED = (
    r"Failed to (download|install|query available|resolve) (module|provider)|Module not found"
    r"|Error (while installing|accessing remote module)|Unreadable module|Unresolvable module"
    r"|Module has no versions|Incompatible provider version"
)


@dataclass(frozen=True)
class Rule:
    kind: FailureKind
    advice: str
    summary: str = ""  # Matches the start of the summary.
    anywhere: str = ""
    message: str = ""  # For where the summary would mislead.

    def matches(self, summary: str, text: str) -> bool:
        return bool(
            (self.summary and re.match(self.summary, summary, re.IGNORECASE))
            or (self.anywhere and re.search(self.anywhere, text, re.IGNORECASE))
        )


# The first match wins.
RULES = (
    Rule(
        FailureKind.BACKEND,
        f"Its runs come from its repository. {USE_HCP}",
        anywhere=r"Saved plans not allowed for workspaces with a VCS connection",
        message="The workspace is connected to a VCS, and HCP Terraform plans it",
    ),
    Rule(
        FailureKind.BACKEND,
        f"A plan from here would leave a run that someone could apply, so none was made. {USE_HCP}",
        anywhere=r"Custom parallelism values are currently not supported"
        r"|Saving a generated plan is (currently )?not supported|Insufficient rights to generate a plan",
        message="The workspace has remote or agent execution on HCP Terraform",
    ),
    Rule(
        FailureKind.MISSING_STATE,
        _CHECK_WORKSPACE,
        summary=r'Currently selected workspace "',  # The rest would go with the quoted name.
        message="The selected Terraform workspace does not exist",
    ),
    Rule(
        FailureKind.MISSING_STATE,
        _CHECK_WORKSPACE,
        anywhere=r"Currently selected workspace \S+ does not exist|No existing workspaces"
        r"|Failed to select (a )?workspace|relation \S+ does not exist"
        r"|There is no HCP Terraform workspace|\bworkspace \S+ not found",
    ),
    Rule(
        FailureKind.MISSING_STATE,
        "Apply the dependency first, or check that this machine can read its state.",
        anywhere=r"is a dependency of .* but detected no outputs",
        message="A dependency has no outputs",
    ),
    Rule(
        FailureKind.BACKEND,
        "Check its names and values against the backend's documentation.",
        anywhere=r"backend_config-\d+\.json line",
        message="The backend does not accept `backend_config`",
    ),
    Rule(
        FailureKind.VARIABLE,
        "Give it a valid value in the workspace's `var_files`, `vars` or `env`.",
        summary=r"No value for required variable|Invalid value for (input )?variable|Unassigned variable"
        r"|Failed to read variables file|Required variable not set|Failed to request input from user",
    ),
    Rule(
        FailureKind.ENGINE,
        "Point the workspace's `engine` at a version that this configuration and its state accept.",
        summary=r"Unsupported (Terraform|OpenTofu) Core version|Incompatible API version",
        anywhere=r"which is newer than current|plan files cannot be transferred",
    ),
    Rule(
        FailureKind.ENGINE,
        "Use Terragrunt 1.0 or later: older ones work in the unit's own folder.",
        summary=r"Terragrunt ran outside",
    ),
    Rule(
        FailureKind.KILLED,
        "A provider died, often for lack of memory. Allow more, or lower `concurrency`.",
        summary=r"Plugin did not respond|Request cancelled",
    ),
    Rule(
        FailureKind.CREDENTIALS,
        "Give the workspace valid credentials, in its `env` or `env_file`.",
        anywhere=r"no valid credential|ExpiredToken|token (has |is )?expired|InvalidClientTokenId|AuthFailure"
        r"|AccessDenied|Unauthorized|AuthorizationFailed|SignatureDoesNotMatch|authentication failed"
        r"|(status ?code|HTTP|Error|response code):? 40[13]\b|requires auth|invalid auth|invalid_grant"
        r"|could not find default credentials|Permission denied \(publickey|could not read Username"
        r"|Required token could not be found|az login|failed to get shared config profile|decryption failed"
        r"|is forbidden: User|AuthorizationPermissionMismatch",
    ),
    Rule(FailureKind.SOURCE, "Check the workspace's `path`.", summary=r"No configuration files"),
    Rule(
        FailureKind.SOURCE,
        "Check that this machine can fetch the module or provider, at a version that the lock file allows.",
        summary=rf"{_NOT_FETCHED}|downloading source|failed to read dependency lock file",
    ),
    Rule(
        FailureKind.BACKEND,
        _CHECK_BACKEND,
        summary=r"\S+ workspace failed with exit code",  # It prints the backend's error with no heading.
        message="Failed to get existing workspaces",
    ),
    Rule(
        FailureKind.BACKEND,
        _CHECK_BACKEND,
        summary=r".*\bbackend\b|(Error|Failed to) (load|refresh|inspect|read)\w* (the )?state"
        r"|Failed to get existing workspaces|Unsupported state file",
    ),
    Rule(
        FailureKind.SYNTAX,
        "Mend the configuration; `validate` in its folder shows the same error.",
        summary=r"Unclosed |Unterminated |Unsupported (argument|attribute|block|operator)|Duplicate |Cycle\b"
        r"|Missing (required arg|newline|expression|item|attribute|key|name|close|false|argument)|Extra"
        r"|Argument (or block )?definition required|Attribute redefined|Reference to undeclared|Unbalanced"
        r"|Call to unknown function|Variables not allowed|Root value must be|Unknown variable"
        r"|Invalid (block|expression|character|reference|resource type|data source|JSON|multi-line|escape"
        r"|single-argument|argument name|attribute name|'for')",
    ),
)
_TRANSIENT = re.compile(
    r"connection (refused|reset)|i/o timeout|timed out|handshake timeout|deadline exceeded|no such host"
    r"|temporar(y|ily)|network is unreachable|unexpected EOF|throttl|rate exceeded"
    r"|too many (requests|clients)|RequestLimitExceeded|giving up after|service unavailable|bad gateway"
    r"|(status ?code|HTTP|Error|response code):? (429|5\d\d)\b|no space left|could not resolve host"
    r"|failed to connect|state file could not be parsed",
    re.IGNORECASE,
)
# Providers put values in quotes or brackets, in URLs, and after a colon or "got".
_TAIL = re.compile(r"(:\s|\n|,? (got|received|given)\b|\s*=).*", re.DOTALL)
_QUOTED = re.compile(r"""["`].*|(?<!\w)'.*|[(\[{].*""")
_UNQUOTED = re.compile(r"\S+://\S*|\S+@\S+|\S{32,}")
_VARIABLE = re.compile(r'(?:^variable "|The root module input variable "|not suitable for var\.)([\w-]+)')
# A module's label, a local module's path or a provider's address. Never a URL, which may hold a login.
_DEPENDENCY = re.compile(
    r'\bmodule\s+"([\w./-]{1,100})"|\blstat\s+([\w.][\w./-]{0,100}):'
    r"|\b(?:provider|installing)\s+(?:registry\.(?:terraform\.io|opentofu\.org)/)?"
    r"((?:[\w.-]{1,60}/)?[\w-]{1,60}/[\w-]{1,60})",
    re.IGNORECASE,
)
_ERROR_CODE = re.compile(r"\bapi error ([A-Z][A-Za-z.]{3,40}):")


def classify(error: Diagnostic, secrets: Collection[str], otherwise: FailureKind) -> Failure:
    text = " ".join(f"{error.summary} {error.detail}".split())
    rule = next((rule for rule in RULES if rule.matches(error.summary, text)), Rule(otherwise, VERBOSE))
    transient = rule.kind is FailureKind.KILLED or bool(_TRANSIENT.search(text))
    return Failure(rule.kind, rule.message or _message(error, secrets), rule.advice, transient)


def scrub(text: str, secrets: Collection[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if secret in text:
            # A short value, such as "on", is hidden only where it stands alone.
            pattern = re.escape(secret) if len(secret) >= 6 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            text = re.sub(pattern, HIDDEN, text)
    return text


def _message(error: Diagnostic, secrets: Collection[str]) -> str:
    whole = scrub(error.summary, secrets)
    # Quotes go first: a long word may hold the opening one, as the address of an instance does.
    before_quotes = _QUOTED.sub(HIDDEN, _TAIL.sub("", whole)[:MAX_SUMMARY_LENGTH])
    summary = _UNQUOTED.sub(HIDDEN, before_quotes).strip()
    if not summary.strip(HIDDEN):
        summary = "The engine refused a value"
    if code := _ERROR_CODE.search(whole):
        summary += f": {code[1]}"
    if summary.endswith("variable") and (name := _VARIABLE.search(f"{error.block} {error.detail}")):
        summary += f' "{name[1]}"'
    if re.match(_NOT_FETCHED, whole) and (found := _DEPENDENCY.search(error.detail)):
        summary += ": " + scrub("".join(found.groups("")), secrets)
    message = f"{_shorten(error.file)}:{error.line}: {summary}" if error.file else summary
    return "".join(character if character.isprintable() else " " for character in message)


def _shorten(file: str) -> str:
    """Name private files as the user knows them, and the same in every run."""
    file = re.sub(r".*/(?=vars\.tfvars\.json$)", "", file)
    return re.sub(r".*/workspaces/[^/]*[0-9a-f]{12}/data/", ".terraform/", file)
