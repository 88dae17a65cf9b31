"""Limits on each user's API calls and each address's public pages, shared by all web processes."""

import fcntl
import os
import struct
import time
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

WINDOW_SECONDS = 60
COUNTER = struct.Struct("qq")  # The window's number, and the calls made in it.


class PerUser(BaseThrottle):
    """Counts each user's calls in a locked file.

    DRF's `UserRateThrottle` needs a cache that all web processes share, and one in the database would make
    every read wait for SQLite's one writer. It also rewrites the times of all the last minute's calls, up to
    30,000, on each call and without a lock, so simultaneous calls would go uncounted.
    """

    def allow_request(self, request: Request, view: Any) -> bool:
        return _is_within(settings.CALLS_PER_MINUTE, str(request.user.pk or "anonymous"))

    def wait(self) -> float:
        return seconds_to_wait()


def allows_visit(address: str, place: str = "public") -> bool:
    """Count a request that needs no account, and say whether its address is within that place's limit.

    Addresses are hashed to 65,536 counters in one file, so none is stored and no crowd fills the disk.
    """
    slot = int.from_bytes(salted_hmac(__name__, address, algorithm="sha256").digest()[:2])
    return _is_within(settings.PUBLIC_PAGES_PER_MINUTE, place, slot)


def seconds_to_wait() -> float:
    return WINDOW_SECONDS - time.time() % WINDOW_SECONDS


def _is_within(limit: int, name: str, slot: int = 0) -> bool:
    try:
        return not limit or _count_call(name, slot * COUNTER.size) <= limit
    except OSError:  # A full disk must not stop anyone from reading or exporting.
        return True


def _count_call(name: str, offset: int) -> int:
    window = int(time.time() // WINDOW_SECONDS)
    folder = settings.HOME / "calls"
    folder.mkdir(exist_ok=True)
    file = os.open(folder / name, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        counted_in, calls = COUNTER.unpack(os.pread(file, COUNTER.size, offset).ljust(COUNTER.size, b"\0"))
        calls = calls + 1 if counted_in == window else 1
        os.pwrite(file, COUNTER.pack(window, calls), offset)
    finally:
        os.close(file)
    return calls
