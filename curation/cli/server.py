"""The commands that need the database."""

import sys
from argparse import Namespace

from django.conf import settings

from curation.accounts import services as accounts
from curation.accounts.models import User
from curation.cli.database import migrate
from curation.cli.lifeline import die_with_supervisor, is_supervised
from curation.cli.supervisor import Supervisor, announce
from curation.web.errors import Refused


def serve(arguments: Namespace) -> None:
    Supervisor(arguments.port).run()


def token(arguments: Namespace) -> None:
    print(accounts.issue_token(_user(arguments)))


def link(arguments: Namespace) -> None:
    print((settings.PUBLIC_URL or "http://127.0.0.1:8000") + accounts.issue_password_link(_user(arguments)))


def _user(arguments: Namespace) -> User:
    migrate()
    try:
        return accounts.ensure_user(arguments.user, admin=arguments.admin)
    except Refused as refusal:
        sys.exit(str(refusal))


def web(arguments: Namespace) -> None:
    from curation.cli.web_server import WebServer

    die_with_supervisor()
    if not is_supervised():
        announce(arguments.port)
    WebServer(arguments.host, arguments.port).run()
