"""Publishing a collection to visitors who have no account."""
