"""Template filters."""

from typing import Any

from django import template

register = template.Library()


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{max(seconds, 1):.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@register.filter
def interval(bounds: list[float]) -> str:
    return "–".join(f"{bound:.2f}" for bound in bounds)


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """Sorted by key, as PostgreSQL keeps no order. Unlike `.items`, it survives a key called "items"."""
    return sorted(mapping.items()) if mapping else []


@register.filter
def largest_first(metrics: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted(pairs(metrics), key=lambda source: -source[1]["count"])


@register.filter
def basename(name: str) -> str:
    return name.rstrip("/").rpartition("/")[2]
