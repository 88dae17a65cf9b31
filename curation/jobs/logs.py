"""Whatever is logged while a job runs, by any library, names that job and its collection."""

import logging


class NameTheJob(logging.Filter):
    current = ""  # A process runs one job at a time.

    def filter(self, record: logging.LogRecord) -> bool:
        record.job = f"{self.current}: " if self.current else ""
        return True
