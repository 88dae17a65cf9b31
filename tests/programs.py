"""Programs that some tests need. Without them those tests skip, except in CI."""

import os
import shutil

import pytest


def give_up(reason):
    (pytest.fail if os.environ.get("LITCURATE_TEST_REQUIRE_PROGRAMS") else pytest.skip)(reason)


def program(*names, folders=()):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    found = (shutil.which(name, path=path) for name in names)
    return next(filter(None, found), None) or give_up(f"{names[0]} is not installed")
