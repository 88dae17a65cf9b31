"""Settings. Everything that a deployment changes comes from a LITCURATE_* environment variable."""

import logging
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.utils.csp import CSP

from curation.accounts.sign_on.configuration import configured_provider, passwords_allowed
from curation.addresses import public_url, service_url
from curation.home import home_folder, noted_embedder, secret_key

env = environ.Env()
env.prefix = "LITCURATE_"

HOME = home_folder()
PUBLIC_URL = public_url()
SIGN_ON = configured_provider()
PASSWORDS = passwords_allowed(SIGN_ON)
EUTILS_URL = env.str("EUTILS_URL", "") or "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
NCBI_API_KEY = env.str("NCBI_API_KEY", "")
NCBI_EMAIL = env.str("NCBI_EMAIL", "")
RETRACTION_CHECK_DAYS = int(env.str("RETRACTION_CHECK_DAYS", "") or 7)  # 0 means never.
CALLS_PER_MINUTE = int(env.str("CALLS_PER_MINUTE", "") or 30_000)  # For each user. 0 means no limit.
PUBLIC_PAGES_PER_MINUTE = int(env.str("PUBLIC_PAGES_PER_MINUTE", "") or 120)  # For each address. Likewise.
EMBEDDER = env.str("EMBEDDER", "") or noted_embedder(HOME) or "minilm"
ENTAILMENT = env.str("ENTAILMENT", "")  # A model's name or folder, or "off". Empty means the default.
WORKER_TIMEOUT = float(env.str("WORKER_TIMEOUT", "") or 90)  # Seconds of silence that mean a worker is dead.
METRICS_TOKEN = env.str("METRICS_TOKEN", "").strip()  # Empty turns the metrics off.
LOW_PRIORITY = env.bool("LOW_PRIORITY", True)  # Workers yield the CPU to pages.
EMBEDDED_BROKER = HOME / "broker.sqlite3"
BROKER_URL = (
    service_url("LITCURATE_BROKER_URL", "redis://:password@host") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
)

if database_url := service_url(
    "LITCURATE_DATABASE_URL", "postgres://user:password@host/name", ("postgres", "postgresql", "sqlite")
):
    database = env.db_url_config(database_url)
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "litcurate.sqlite3"}
if database["ENGINE"].endswith("sqlite3"):
    database["ENGINE"] = "curation.database.fair_sqlite3"
    database["OPTIONS"] = {
        # A deferred transaction that reads and then writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
    }
else:
    database["ENGINE"] = "curation.database.plain_postgresql"
    # A host that has vanished refuses nothing: it just never answers.
    patience = {
        "connect_timeout": 10,
        "keepalives_idle": 20,
        "keepalives_interval": 5,
        "tcp_user_timeout": 60_000,
    }
    database["OPTIONS"] = patience | database.get("OPTIONS", {})
DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

DEBUG = False
SECRET_KEY = secret_key(HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):  # A reverse proxy ends TLS: see docs/reference/deployment.md.
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and its preload list, bind other sites: they are for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so the default names would clash with other Django sites on this host.
SESSION_COOKIE_NAME = "litcurate_session"
CSRF_COOKIE_NAME = "litcurate_csrf"
CSRF_FAILURE_VIEW = "curation.web.pages.expired_form"
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

MAX_UPLOAD_BYTES = 2 * 1024**3
DATA_UPLOAD_MAX_MEMORY_SIZE = 50 * 1024**2
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # A preview has one for each column.

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "collections"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "curation.accounts",
    "curation.jobs",
    "curation.monitoring",
    "curation.library",
    "curation.review",
    "curation.learning",
    "curation.exchange",
    "curation.browsing",
    "curation.publishing",
    "curation.compliance",
    "curation.screening",
    "curation.webhooks",
]
MIDDLEWARE = [
    "curation.monitoring.middleware.Metrics",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "curation.web.middleware.fragments_never_redirect",
    "curation.web.forms.repeats.SendOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "curation.web.middleware.AppendSlash",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "curation.web.middleware.RequireSignIn",
    "django.contrib.messages.middleware.MessageMiddleware",
    "curation.web.middleware.refuse_unusable_requests",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "curation.web.middleware.ExplainRefusals",
]
ROOT_URLCONF = "curation.urls"

# The wheel packs templates and static files inside the package; a checkout has them beside it.
PACKAGE = Path(__file__).parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "curation.accounts.sign_on.pages.context",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "curation.web.filters",
                "curation.exchange.exports.menu",
            ],
        },
    }
]
STATIC_URL = "static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "curation.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": [
        "rest_framework.permissions.IsAuthenticated",
        "curation.web.known_fields.OnlyKnownFields",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["curation.web.throttling.PerUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "curation.web.api.AnyAcceptHeader",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "curation.web.api.error_reply",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Litcurate API",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Token <token>`. `litcurate token USER` prints one.",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "JobState": "curation.jobs.models.Job.State",
        "CheckState": ["pending", "done", "failed", "hidden"],
        "Discipline": "curation.compliance.models.Discipline",
        "DeliveryState": "curation.webhooks.models.Delivery.State",
        "ItemState": "curation.library.models.Item.State",
        "SentenceStatus": "curation.compliance.verdicts.Status",
        "CollectionKind": "curation.library.models.Collection.Kind",
        "Action": "curation.review.models.Decision.Action",
        "AnswerAction": "curation.review.models.Decision.ANSWERS",
        "BatchAction": "curation.review.models.Batch.Action",
        "SourceStatus": ["untested", "no-weight", "has-weight"],
        "EvidenceStatus": ["picked", "accepted", "rejected", "suggested"],
        "How": "curation.library.models.How",
    },
}

# Job kinds name their code here, so that only the worker that runs a job imports its libraries.
JOB_RUNNERS = {
    "import": "curation.exchange.imports.running.run_import",
    "retractions": "curation.exchange.pubmed.retractions.run_check",
    "purge": "curation.exchange.purge.scrubbing.run_scrubbing",
    "undo": "curation.exchange.imports.undoing.run_undo",
    "take-back": "curation.screening.forwarding.taking_back.run_taking_back",
    "duplicates": "curation.exchange.duplicates.finding.run_search",
    "bulk": "curation.review.bulk.running.run_batch",
    "bulk-undo": "curation.review.bulk.running.run_undo",
    "merge-labels": "curation.labels.rewriting.run_merge",
    "import-labels": "curation.labels.vocabularies.running.run_import",
    "preview-labels": "curation.labels.vocabularies.running.run_preview",
    "undo-labels": "curation.labels.vocabularies.running.run_undo",
    "refit": "curation.learning.inference.refresh.run_update",
    "relearn": "curation.learning.training.quick_fit.run_rebuild",
    "embed": "curation.learning.inference.embedding.run_embedding",
    "train": "curation.learning.training.requested.run_training",
    "score": "curation.learning.inference.deep_scoring.run_deep_scoring",
    "automate": "curation.learning.automation.applying.run_automation",
    "ask-llm": "curation.learning.outside.asking.run_asking",
    "predict": "curation.learning.inference.predicting.run_prediction",
    "warm": "curation.compliance.checks.loading.run_warming",
    "check": "curation.compliance.checks.draft_job.run_draft_check",
    "check-documents": "curation.compliance.checks.running.run_document_checks",
    "check-sentences": "curation.compliance.checks.running.run_sentence_checks",
}
IMPORT_RUNNERS = {  # For the sources that are defined in a layer above `exchange`.
    "included": "curation.screening.forwarding.running.run_forwarding",
    "known": "curation.screening.known.running.run_known_papers",
}
OTHER_UNDOS = {"import-labels": "curation.labels.vocabularies.services.undo_import"}  # Likewise, by job kind.
APPROVED_DOCUMENTS = "curation.compliance.approval.approved.approved_documents"  # For `review`, below it.
SCHEDULER_STEPS = [
    "curation.jobs.sweeping.sweep",
    "curation.learning.schedule.enqueue_due_work",
    "curation.learning.outside.pending.ask_where_due",
    "curation.exchange.pubmed.queries.services.run_due_queries",
    "curation.screening.forwarding.services.forward_where_due",
    "curation.exchange.pubmed.retractions.check_due_collections",
    "curation.exchange.duplicates.services.search_where_due",
    "curation.exchange.imports.staging.discard_abandoned",
    "curation.exchange.purge.scrubbing.retry_unfinished",
    "curation.exchange.purge.upgrade_backups.remove_outlived",
    "curation.webhooks.services.prune_logs",
]

logging.captureWarnings(True)  # A library's warning may quote a user's file.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "()": "curation.logs.SafeFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(job)s%(message)s",
        }
    },
    "filters": {
        "job": {"()": "curation.jobs.logs.NameTheJob"},
        "outages": {"()": "curation.jobs.logs.BriefOutages"},
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["job", "outages"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "curation": {"level": "INFO"},
        "gunicorn.error": {"handlers": ["stderr"], "propagate": False},
    },
}
