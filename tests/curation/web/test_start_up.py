"""What the web process loads before its first request."""

import os
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_routes_load_no_library_for_learning(tmp_path):
    script = "import sys, django; django.setup(); import curation.urls; print(*sys.modules)"
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "curation.settings",
        "LITCURATE_HOME": str(tmp_path),
    }
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()
    assert "curation.urls" in loaded and not {"torch", "scipy", "sklearn", "openvino", "authlib"} & set(
        loaded
    )
