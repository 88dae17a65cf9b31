"""Reading `/metrics` with Prometheus's own parser."""

from prometheus_client.parser import text_string_to_metric_families

TOKEN = "a-token-for-prometheus"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def samples(text, name):
    """Return a metric's values, by its labels' values in the order of their names."""
    return {
        tuple(value for _, value in sorted(sample.labels.items())): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == name
    }
