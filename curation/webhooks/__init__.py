"""Webhooks: telling other programs about finished jobs, concluded items and sign-offs."""
