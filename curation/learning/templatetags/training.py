"""The template tag that shows the form for retraining."""

from typing import Any

from django import template

from curation.learning.training.outlook import outlook
from curation.library.models import Collection

register = template.Library()


@register.inclusion_tag("learning/retrain.html", takes_context=True)
def retrain_form(context: template.Context, collection: Collection, labelled: int) -> dict[Any, Any]:
    """Show the Models page's form, with the choices that the training machine offers to a manager."""
    offered = outlook(collection, labelled) if context["manages"] else None
    return {**context.flatten(), "outlook": offered}
