"""How the library tells the packages above it, which it may not import, what has happened."""

from django.dispatch import Signal

# Sent in the transaction that stores a document, with its `article`, whether it `is_new`, and perhaps the
# `user` and the `product` that they named. A receiver may refuse it, or return a sentence for the user.
document_stored = Signal()

# Sent in the transaction that changes them, with the `collection`, and the ids of the items that were
# `concluded` or given another conclusion, and of those that were `reopened` or removed.
conclusions_changed = Signal()
