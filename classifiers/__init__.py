"""Models, metrics and selection strategies. Nothing here knows about Django."""

import os

# Read when torch is imported. Threads that spin as they wait all but stop when another process takes a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
