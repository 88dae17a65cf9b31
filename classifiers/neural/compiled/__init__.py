"""Networks compiled by OpenVINO, for x86 processors. Nothing outside this package imports OpenVINO."""

import sys

# Importing OpenVINO sends a usage report through this package. Without it, OpenVINO reports nothing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
