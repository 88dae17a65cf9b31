"""The sentences that support a label: marking them, and what stands of them."""
