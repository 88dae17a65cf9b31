"""A Python client for Litcurate's REST API."""

from litcurate_client.client import Client
from litcurate_client.collection import Collection
from litcurate_client.errors import ApiError, JobFailed, LitcurateError, LitcurateWarning, NoReply

__all__ = ["ApiError", "Client", "Collection", "JobFailed", "LitcurateError", "LitcurateWarning", "NoReply"]
