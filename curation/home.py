"""The data folder and the secret key that lives in it."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def home_path() -> Path:
    return Path(os.environ.get("LITCURATE_HOME") or user_data_path("litcurate")).expanduser().resolve()


def home_folder() -> Path:
    home = home_path()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def upgrade_backups(home: Path) -> Path:
    return home / "before-upgrades"


def note_port(home: Path, port: int) -> None:
    with suppress(OSError):  # Pages can still be read on a full disk.
        (home / "port").write_text(str(port))


def local_url(home: Path) -> str:
    """Where the web server last listened on this machine."""
    path = home / "port"
    return f"http://127.0.0.1:{(path.exists() and path.read_text()) or 8000}"


def note_embedder(home: Path, name: str) -> None:
    (home / "embedder").write_text(name)


def noted_embedder(home: Path) -> str:
    """The embedder that was chosen for the hardware when the installation was set up, if one was."""
    path = home / "embedder"
    return path.read_text().strip() if path.exists() else ""


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    if path.exists() and (key := path.read_text().strip()):  # So `doctor` starts on a read-only folder.
        return key
    with FileLock(home / "secret_key.lock"):  # Processes that start together must agree on one key.
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
