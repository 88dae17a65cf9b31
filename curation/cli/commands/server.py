"""The `serve`, `web`, `token` and `link` commands."""

from argparse import Namespace

from django.conf import settings

from curation.accounts import services as accounts
from curation.accounts.models import User
from curation.cli.database import migrate
from curation.cli.failures import exit_on
from curation.cli.runtime.supervisor import Supervisor, announce
from curation.cli.runtime.watchdog import die_with_supervisor, is_supervised
from curation.home import local_url, note_port
from curation.web.errors import Refused
lazy from curation.cli.runtime.web_server import WebServer


def serve(arguments: Namespace) -> None:
    Supervisor(arguments.port).run()


def token(arguments: Namespace) -> None:
    print(accounts.issue_token(_user(arguments)))


def link(arguments: Namespace) -> None:
    path = accounts.issue_password_link(
        _user(arguments), ends_tokens=not arguments.keep_tokens, from_command=True
    )
    print((settings.PUBLIC_URL or local_url(settings.HOME)) + path)


def _user(arguments: Namespace) -> User:
    migrate()
    with exit_on(Refused):
        return accounts.ensure_user(arguments.user, admin=arguments.admin)


def web(arguments: Namespace) -> None:
    die_with_supervisor()
    note_port(settings.HOME, arguments.port)
    if not is_supervised():
        announce(arguments.port)
    WebServer(arguments.host, arguments.port).run()
