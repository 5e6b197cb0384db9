"""Settings of both profiles. PRECEDENT_DATABASE_URL selects the team's; docs/deployment.md lists the variables."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from precedent import environment, oidc_settings


def _number(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or int(value) == 0:
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {value!r}.")
    return int(value)


def _days(name: str) -> int | None:
    return _number(name, 0) if os.environ.get(name) else None


def _choice(name: str, default: str, choices: tuple[str, ...]) -> str:
    value = (os.environ.get(name) or default).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def _s3(bucket: str) -> dict[str, str | None]:
    names = ("ENDPOINT", "REGION", "ACCESS_KEY", "SECRET_KEY")
    endpoint, region, access_key, secret_key = (os.environ.get(f"PRECEDENT_S3_{name}") or None for name in names)
    if not (parts := re.fullmatch(r"([\w.-]{3,63})((?:/[\w-][\w.-]*)*)/?", bucket, re.ASCII)):
        raise ImproperlyConfigured(f"PRECEDENT_S3_BUCKET must look like bucket or bucket/folder, not {bucket!r}.")
    if endpoint and not re.fullmatch(r"https?://[^\s/@]+/?", endpoint):
        raise ImproperlyConfigured("PRECEDENT_S3_ENDPOINT must look like https://s3.example.com.")
    # Without keys, boto3 searches for credentials as far as a cloud's metadata service. That is right on AWS alone.
    if (endpoint or access_key or secret_key) and not (access_key and secret_key):
        raise ImproperlyConfigured("Set both PRECEDENT_S3_ACCESS_KEY and PRECEDENT_S3_SECRET_KEY.")
    place = {"bucket_name": parts[1], "location": parts[2].lstrip("/"), "region_name": region or "us-east-1"}
    keys = {"access_key": access_key, "secret_key": secret_key, "security_token": None} if access_key else {}
    return {"endpoint_url": endpoint, **place, **keys}


DATA = environment.data_folder()
TEAM = environment.is_team()
SECRET_KEY = environment.secret_key()
if TEAM and len(SECRET_KEY) < 32:
    raise ImproperlyConfigured("Set PRECEDENT_SECRET_KEY to 32 or more random characters, the same on every host.")

MAX_SNAPSHOT_BYTES = _number("PRECEDENT_MAX_SNAPSHOT_MB", 64 * 1024) << 20
MAX_REPORT_BYTES = _number("PRECEDENT_MAX_REPORT_MB", 512) << 20
UPLOAD_EXPIRY_SECONDS = _number("PRECEDENT_UPLOAD_EXPIRY_SECONDS", 24 * 3600)
ANALYSIS_MEMORY_BYTES = _number("PRECEDENT_ANALYSIS_MEMORY_MB", 4096) << 20
ANALYSIS_SECONDS = _number("PRECEDENT_ANALYSIS_SECONDS", 3600)
REQUESTS_PER_MINUTE = _number("PRECEDENT_REQUESTS_PER_MINUTE", 3000)
MAX_WAITING = _number("PRECEDENT_MAX_WAITING", 4 if TEAM else 24)
JOB_LEASE_SECONDS = _number("PRECEDENT_JOB_LEASE_SECONDS", 60)
SNAPSHOT_RETENTION_DAYS = _days("PRECEDENT_SNAPSHOT_RETENTION_DAYS")
REPORT_RETENTION_DAYS = _days("PRECEDENT_REPORT_RETENTION_DAYS")

PUBLIC_URL = (os.environ.get("PRECEDENT_URL") or "http://127.0.0.1:8000").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
    raise ImproperlyConfigured(f"PRECEDENT_URL must look like https://precedent.example.com, not {PUBLIC_URL!r}.")
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"]
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _public.netloc
    # Probes and scrapes reach each process directly.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
# Precedent speaks no TLS itself, so https means a proxy.
PROXIES = int(_choice("PRECEDENT_PROXIES", "1" if _public.scheme == "https" else "0", ("0", "1", "2", "3", "4")))
OIDC = oidc_settings.read()

DATABASES: dict[str, Any]
if TEAM:
    if not os.environ["PRECEDENT_DATABASE_URL"].startswith(("postgresql://", "postgres://")):
        raise ImproperlyConfigured("PRECEDENT_DATABASE_URL must start with postgresql://.")
    DATABASES = {"default": dj_database_url.config("PRECEDENT_DATABASE_URL", conn_max_age=60, conn_health_checks=True)}
    # A host that vanishes closes no connection. Left alone, a process would wait on it for minutes or hours.
    _patience = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
    # A large site's estimates would set off the JIT compiler, which only delays queries as short as a page's.
    DATABASES["default"]["OPTIONS"] = _patience | {"options": "-c jit=off"} | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA / "precedent.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA / "files"
STORAGES: dict[str, Any] = global_settings.STORAGES | {"default": {"BACKEND": "kb.storage.local.Storage"}}
if _bucket := os.environ.get("PRECEDENT_S3_BUCKET"):
    STORAGES["default"] = {"BACKEND": "kb.storage.s3.Storage", "OPTIONS": _s3(_bucket)}
SEARCH_INDEX = DATA / "search"
# Beside MEDIA_ROOT, so that storing a large upload is a rename.
FILE_UPLOAD_TEMP_DIR = DATA / "tmp"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 << 20

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "kb",
    "ui",
]
MIDDLEWARE = [
    "precedent.middleware.observe",
    "django.middleware.security.SecurityMiddleware",
    "ui.security.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "precedent.admission.Admission",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "precedent.middleware.read_as_caller",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "precedent.urls"
APPEND_SLASH = False

_packages = Path(__file__).resolve().parent.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_packages / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "kb.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "/sign-in"
LOGIN_REDIRECT_URL = "/"
# Browsers share cookies between ports, so the default name would clash with other local servers.
SESSION_COOKIE_NAME = "precedent_session"

TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "api.access.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["api.access.ViewersReadEngineersWrite"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "api.schema.Schema",
    "EXCEPTION_HANDLER": "api.problems.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Precedent",
    "DESCRIPTION": "Known OpenShift and Kubernetes issues, and their matches in cluster snapshots.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": [],
}

CELERY_BROKER_URL = os.environ.get("PRECEDENT_BROKER_URL") or "memory://localhost"
if TEAM and not os.environ.get("PRECEDENT_BROKER_URL"):
    raise ImproperlyConfigured("Set PRECEDENT_BROKER_URL, such as redis://redis:6379/0, or no worker gets its jobs.")

WEBHOOK_HOSTS = [host.rstrip("/") for host in re.findall(r"[^\s,]+", os.getenv("PRECEDENT_WEBHOOK_HOSTS", "").lower())]
if not all(re.fullmatch(r"(https?://)?([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[0-9]+)?", host) for host in WEBHOOK_HOSTS):
    raise ImproperlyConfigured("PRECEDENT_WEBHOOK_HOSTS takes hosts with no path, such as hooks.slack.com,bot:8443.")

METRICS_TOKEN = os.environ.get("PRECEDENT_METRICS_TOKEN", "")

_style = _choice("PRECEDENT_LOG_FORMAT", "json" if TEAM else "text", ("json", "text"))
_level = _choice("PRECEDENT_LOG_LEVEL", "info" if TEAM else "warning", ("info", "warning", "error")).upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"context": {"()": "precedent.logs.Context"}},
    "formatters": {"chosen": {"()": "precedent.logs.formatter", "style": _style}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "filters": ["context"], "formatter": "chosen"}},
    # Libraries say too much below this: httpx, for one, logs each address that it fetches.
    "root": {"handlers": ["stderr"], "level": "ERROR" if _level == "ERROR" else "WARNING"},
    "loggers": {
        **{name: {"level": _level} for name in ("precedent", "ingest", "kb")},
        "kb.audit": {"level": "INFO"},
        # A refused request is the client's to report.
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
