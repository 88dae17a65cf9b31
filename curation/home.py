"""The data folder and the secret key that lives in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home_folder() -> Path:
    home = Path(os.environ.get("LITCURATE_HOME") or user_data_path("litcurate")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def upgrade_backups(home: Path) -> Path:
    return home / "before-upgrades"


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    with FileLock(home / "secret_key.lock"):  # Processes that start together must agree on one key.
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
