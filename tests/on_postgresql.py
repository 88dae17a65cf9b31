"""`python -m tests.on_postgresql ARGUMENTS` runs pytest on a PostgreSQL server of its own."""

import os
import subprocess
import sys

from tests.servers import Postgres

if __name__ == "__main__":
    with Postgres() as postgres:
        environment = os.environ | {"LITCURATE_TEST_DATABASE_URL": postgres.url}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
