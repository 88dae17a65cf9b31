"""Prometheus metrics: request times, queue lengths, job outcomes and heartbeats."""
