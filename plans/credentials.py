"""Where a URL or a connection string holds a credential."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

# A parameter that is a credential. Any other may tell two repositories apart.
SECRET_PARAMETER = re.compile(
    r".*(token|secret|passw|credential|signature).*|(.*(api|access|account|private|ssh|auth)[-_]?)?key"
    r"|auth(orization)?|jwt|pass|pat|pwd|sig",
    re.IGNORECASE,
)

# People paste passwords unescaped, so one may hold anything. It ends at the first "@" that is plainly
# followed by a host, or else at the last. Digits before a slash are a port, unless such a host comes later.
_HOST = r"(?:(?:[\w-]++\.)++(?:[a-z]{2,}|\d+)(?::\d+)?|[\w-]++:\d+)(?:[/?,\s]|$)"
_RUN = r"[^@]{0,8192}+"
_PORT = r"\d+[/?]"
_USER = r"[^:/?\[\s]*+"
_LOGIN = re.compile(
    rf"(?<=://)(?![\w-]++\.[\w.-]++:{_PORT})(?P<user>{_USER}):"
    rf"(?P<password>(?:{_RUN}@){{0,64}}?{_RUN}(?=@{_HOST})|(?!{_PORT})(?:{_RUN}@){{0,64}}{_RUN})@"
    r"|(?<=://)(?P<alone>[^:/?\[\s]+)@"
)
_NOT_A_PASSWORD = (None, "", "x-oauth-basic")  # Then the user's name is the token.
# As scp and Go's MySQL driver take it. The bare "git@" is no secret, nor is "user:name@example.com".
_BARE_LOGIN = re.compile(
    r"^(?P<getter>\w+::(?!.*@(?:tcp|unix)\())?[^/:@]++:(?!//)"
    r"(?P<password>.+(?=@(?:tcp|unix)\()|(?!:).+(?=@[\w.-]+:\S))@"
)
_PARAMETER = re.compile(r"(?:^|(?<=[?&;#\s]))([\w.%-]{1,100}+)=")
_NEXT_IN_A_QUERY = re.compile(r"&[A-Za-z_][\w.%-]*+=|\Z")
_NEXT_SETTING = re.compile(r";[A-Za-z][\w ]*+=|\Z")
_WEBHOOK = re.compile(r"(?:hooks\.slack\.com/services/\w+|discord(?:app)?\.com/api/webhooks)/\w+/([\w-]+)")
_WORD = re.compile(r"\S+")


def has_credentials(text: str) -> bool:
    return any(start < end for start, end in _spans(text))


def replace_credentials(text: str, replacement: Callable[[str], str]) -> str:
    """Each password or token in one value. Where two readings overlap, both go."""
    merged: list[list[int]] = []
    for start, end in sorted(_spans(text)):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        elif start < end:
            merged.append([start, end])
    pieces: list[str] = []
    position = 0
    for start, end in merged:
        pieces += text[position:start], replacement(text[start:end])
        position = end
    return "".join(pieces) + text[position:]


def without_credentials(text: str) -> str:
    """Each URL or module source in the text, less its login and every query parameter but `ref`."""
    return _WORD.sub(lambda word: _public_part(word[0]), text)


def _public_part(word: str) -> str:
    word = _BARE_LOGIN.sub(r"\g<getter>", _LOGIN.sub("", word))
    address, _, query = word.partition("?")
    if not ("://" in address or ("/" in address and "=" in query)):
        return word
    refs = [parameter for parameter in query.split("&") if parameter.startswith("ref=")]
    return "?".join([address, *refs[:1]])


def _spans(text: str) -> Iterator[tuple[int, int]]:
    if "@" in text:
        yield from _logins(text)
    if "=" in text:
        yield from _parameters(text)
    yield from (hook.span(1) for hook in _WEBHOOK.finditer(text))


def _logins(text: str) -> Iterator[tuple[int, int]]:
    for login in _LOGIN.finditer(text):
        if login["password"] not in _NOT_A_PASSWORD:
            yield login.span("password")
        elif text.endswith(("http://", "https://"), 0, login.start()):
            yield login.span("alone" if login["alone"] else "user")
    yield from (login.span("password") for login in _BARE_LOGIN.finditer(text))


def _parameters(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _PARAMETER.search(text, position):
        name, position = unquote(found[1]), found.end()
        # By themselves, "key=team" and "code=404" are more likely tags.
        in_a_query = text.endswith(("?", "&"), 0, found.start())
        is_secret = in_a_query if name.lower() in ("key", "code") else SECRET_PARAMETER.fullmatch(name)
        end = _NEXT_IN_A_QUERY if in_a_query else _NEXT_SETTING
        if is_secret and (following := end.search(text, position)):
            yield position, following.start()
            position = following.start()
