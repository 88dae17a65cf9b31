"""How jobs tell the packages above them, which they may not import, what has happened."""

from django.dispatch import Signal

# Sent once for each `job` that is done, has failed or was cancelled, in the transaction that records that.
job_ended = Signal()
