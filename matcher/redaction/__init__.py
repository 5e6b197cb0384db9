"""Removes credentials from text that is about to be shown, stored or sent on."""

import base64
import binascii
import re
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

MARK = "[redacted]"
EXCERPT = 2000
MOST_LAYERS = 3
"""Of URL encoding, which a redirect adds to an address that has some already."""
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

# Inside single quotes, YAML doubles them.
_QUOTE = r"""(?:''(?=\w)|\\{0,7}["']|%22|&quot;)"""
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass)|token|credentials?|(?<![a-z])auth|cookie"
    r"|(?:client|api|app|shared|webhook|session|cookie|jwt|oauth|signing)[_.-]?secret|(?-i:_SECRET)"
    r"|(?:api|access|secret|private|account|encryption|license|client)[_.-]?key(?:[_.-]?data)?"
    r"|\.dockerconfigjson|\.dockercfg|tls\.key)"
)
_IN_DOUBLE, _IN_SINGLE = r"""(?>[^"\\\n]|\\(?!\\*"))++""", r"[^'\n]++"
# A value goes on over indented lines if its quote closes on one of them.
_QUOTED_VALUE = (
    rf"""(?<="){_IN_DOUBLE}(?:(?>\n {_IN_DOUBLE}){{1,25}}+(?=\\*"))?"""
    rf"|(?<='){_IN_SINGLE}(?:(?>\n {_IN_SINGLE}){{1,25}}+(?='))?"
    r"""|(?<=%22)(?>(?!%22)[^\s"'&])++"""
)
_BARE_VALUE = r"""(?>(?!%22|%26|&quot;)[^\s"'\\&])++"""

# Each pattern's `secret` group is removed wherever it occurs. To save time, it is tried only on text with its cue.
_ALWAYS = [
    (cues.split(), re.compile(pattern))
    for cues, pattern in (
        # A marker with no key after it is part of an error message, and stays.
        (
            "private",
            r"PRIVATE KEY(?: BLOCK)?-----(?P<secret>(?:\s|\\+[nr]|[\w-]++: [\w,-]++|[A-Za-z0-9+/=]{16,}+)*"
            r"[A-Za-z0-9+/=]{16,}+(?:(?>\s|\\+[nr])++[A-Za-z0-9+/=]++(?=(?>\s|\\+[nr])*+-----END))?)",
        ),
        ("@", r"://[^\s/:@\"']{0,200}+:(?P<secret>[^\s/\"']{1,300})@"),
        ("%40", r"(?i)%3A%2F%2F[^\s%]{0,200}+%3A(?P<secret>\S{1,300}?)%40"),
        (
            "bearer basic",
            r"(?i)(?:\b|(?<=%[23][02AD]))(?:bearer|basic)(?: +|%20|\+)"
            r"(?P<secret>(?=[\w.~+/=%-]{0,60}(?:[\d=]|(?-i:[a-z][A-Z])))[\w.~+/=%-]{8,}+)",
        ),
        (
            "authorization",
            rf"(?i)\bauthorization{_QUOTE}?[:=] ?\[?{_QUOTE}?(?:bearer|basic|token) (?P<secret>[\w.~+/=-]++)",
        ),
        ("eyj", r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)?)"),
        ("sha256", r"sha256(?:~|%7E)(?P<secret>[\w-]{20,}+)"),
        (
            "akia asia _ glpat- xox aiza hvs. hvb.",
            r"\b(?P<secret>(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}+|github_pat_\w{30,}+|glpat-[\w-]{20,}+"
            r"|xox[abeprs]-[\w-]{10,}+|AIza[\w-]{35}|hv[sb]\.[\w-]{24,}+)",
        ),
        # Precedent's own tokens, links and signing secrets.
        ("pct_ sign-in/", r"(?:\bpct_|/sign-in/link/)(?P<secret>[\w-]{43})(?![\w-])"),
        ("whsec_", r"\bwhsec_(?P<secret>[\w+/]{24,}+=*+)"),
        ("slack", r"hooks\.slack\.com/services/(?P<secret>[\w/]++)"),
        ("sig secret=", r"(?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature|secret)=(?P<secret>[\w%+/=-]++)"),
        ("data:", r"(?i)\bdata:[\w/;=+-]{0,60}+,(?P<secret>[\w%+/=.~-]{40,}+)"),
        ("[]byte", r"Data:map\[string\]\[\]byte\{(?P<secret>[^}\n]++)"),
        ("login htpasswd", r"\b(?:login|htpasswd)\b[^\n|;&]{0,200}? -p[ =]?(?P<secret>[^\s$<]\S*+)"),
        ("curl", r"\bcurl\b[^\n|;&]{0,200}? (?:-u|--user) ['\"]?[^\s:]++:(?P<secret>[^\s$<'\"][^\s'\"]*+)"),
        ("$", r"(?P<secret>\$(?:2[aby]|apr1|[156y])\$[\w./$]{20,}+)"),
    )
]

# A Secret as one line of JSON, which may itself be inside a string.
_IS_SECRET = re.compile(r'"(?:kind\\*": ?\\*"Secret(?:List)?\\*"|type\\*": ?\\*"(?:Opaque|[\w.]*kubernetes\.io/))')
_SECRET_DATA = re.compile(
    r'"(?:data|stringData)(?P<quote>\\*+"): ?\{ ?(?P<secret>(?P=quote).*?(?:(?<!\\)(?P=quote)(?= ?\})|$))', re.MULTILINE
)

# A Secret as YAML inside a message, whose line breaks may be escaped.
_BREAK = r"(?>\n|\\{1,8}n)"
_SECRET_YAML = re.compile(
    rf"{_BREAK}(?P<indent> *+)(?:data|stringData):(?P<secret>(?>{_BREAK}++(?P=indent) (?>(?!{_BREAK}).)*+)++)"
)

# A value is removed after one of these, unless it is plainly prose or a placeholder.
_NAMED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_SECRET_NAME}(?P<joint>{_QUOTE}?(?: ?[:=]|(?:%20|\+)?%3[AD]\+?)(?>[ \t]|%20)*+{_QUOTE}?)"
        rf"(?P<secret>{_QUOTED_VALUE}|{_BARE_VALUE})",
        rf"(?<![\w-])--[\w-]{{0,40}}{_SECRET_NAME}(?P<joint> +{_QUOTE}?)(?P<secret>{_QUOTED_VALUE}|{_BARE_VALUE})",
        # A container's environment variable, in YAML, JSON or Go's own printing.
        rf"name{_QUOTE}?: ?{_QUOTE}?[\w.-]{{0,80}}{_SECRET_NAME}{_QUOTE}?,?(?>\s|\\n)*+{_QUOTE}?value"
        rf"(?P<joint>{_QUOTE}?: ?{_QUOTE}?)(?P<secret>{_QUOTED_VALUE}|{_BARE_VALUE})",
    )
]
_NAME_CUES = ("pass", "pwd", "token", "credential", "auth", "cookie", "secret", "key", "dockerc")
_ENDS_AS_SECRET = re.compile(rf"{_SECRET_NAME}\Z", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(?i)(?:true|false|null|nil|none|\*+|[|>]-?)[,.;)}]*$|[<{\[,-]|\$[({A-Z]|/\w+/|\w+://")
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{20,}+={0,2}")
_WRAPPED_BASE64 = re.compile(
    r"(?<![A-Za-z0-9+/])(?>[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{12})?\r?\n *+)++[A-Za-z0-9+/]*+={0,2}"
)
_URL_ENCODED = re.compile(r"(?<![\w.~+/-])(?>[\w.~+/-]*+%[0-9A-Fa-f]{2})++[\w.~+/-]*+")
_USER_AND_PASSWORD = re.compile(r"[\w.@|+-]{2,100}:[!-~]{6,}\n?")


def redact(text: str) -> str:
    text = _redact_plain(text)
    if "%" in text:
        text = _URL_ENCODED.sub(_hide_url_encoded, text)
    if "\n" in text:
        text = _WRAPPED_BASE64.sub(lambda found: MARK if _hides_a_secret("".join(found[0].split())) else found[0], text)
    return _BASE64.sub(_hide_base64, text)


def excerpt(text: str) -> str:
    """Redacted before it is cut, so that a cut never hides a secret's marker. The cause is at the end."""
    text = redact(text.strip("\r\n").replace("\0", ""))
    return text if len(text) <= EXCERPT else f"{text[: EXCERPT // 2]} […] {text[-EXCERPT // 2 :]}"


@lru_cache(4096)
def names_a_secret(name: str) -> bool:
    return bool(_ENDS_AS_SECRET.search(name))


def without_secret_data(text: str, *, is_cut: bool = False) -> str:
    """The one step of `redact` whose reason may lie far from what it removes, or in a part that was cut off."""
    if is_cut or "kind: Secret" in text:
        text = _SECRET_YAML.sub(_hide, text)
    return _SECRET_DATA.sub(_hide, text) if is_cut or _IS_SECRET.search(text) else text


def _redact_plain(text: str) -> str:
    text = without_secret_data(text)
    holds = text.casefold().__contains__
    for cues, pattern in _ALWAYS:
        if any(map(holds, cues)):
            text = pattern.sub(_hide, text)
    for pattern in _NAMED if any(map(holds, _NAME_CUES)) and any(map(holds, ":=% ")) else ():
        text = pattern.sub(_hide_named, text)
    return text


def _hide(found: re.Match[str]) -> str:
    text = found.string
    return text[found.start() : found.start("secret")] + MARK + text[found.end("secret") : found.end()]


def _hide_named(found: re.Match[str]) -> str:
    return found[0] if _PLACEHOLDER.match(found["secret"]) or _is_prose(found) else _hide(found)


def _is_prose(found: re.Match[str]) -> bool:
    """`unable to get token: connection refused` holds no token, and `password: swordfish` holds a password."""
    if found["joint"].strip(' "\\') not in (":", "") or found["joint"].endswith(('"', "'")):
        return False
    if not re.fullmatch(r"[A-Za-z][a-z./-]*[:,]?|\w+:", found["secret"]):
        return False
    before = found.string[max(0, found.start() - 40) : found.start()]
    after = found.string[found.end() : found.end() + 2]
    in_sentence = bool(re.search(r"[a-z] [\w/-]*$", before)) and not found[0].lower().startswith("pass")
    return in_sentence or found["secret"].endswith(":") or bool(re.match(r" [\w\"\\]", after))


def _hide_url_encoded(found: re.Match[str]) -> str:
    text = found[0]
    for _ in range(MOST_LAYERS):
        readings = {unquote(text), unquote_plus(text)}
        if any(_BASE64.sub(_hide_base64, _redact_plain(reading)) != reading for reading in readings):
            return MARK
        if "%" not in (text := unquote(text)):
            break
    return found[0]


def _hide_base64(found: re.Match[str]) -> str:
    hides = _hides_a_secret(found[0])
    return MARK if hides or (hides is None and _looks_like_key_material(found[0])) else found[0]


def _hides_a_secret(encoded: str) -> bool | None:
    """None unless it is the base64 of ASCII text."""
    encoded = encoded.rstrip("=")
    try:
        decoded = base64.b64decode(encoded[: len(encoded) // 4 * 4]).decode("ascii")
    except (binascii.Error, UnicodeDecodeError):
        return None
    return bool(_USER_AND_PASSWORD.fullmatch(decoded)) or redact(decoded) != decoded


def _looks_like_key_material(text: str) -> bool:
    """One line of a PEM body, seen without its marker. Paths and long identifiers have far fewer capitals."""
    capitals = sum(map(str.isupper, text))
    return len(text) >= 60 and 0.25 < capitals / len(text) < 0.75 and any(map(str.isdigit, text))
