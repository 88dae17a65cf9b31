"""Gives labels identifiers, synonyms, parents and groups."""

from django.db import migrations, models

import curation.library.models


class Migration(migrations.Migration):
    dependencies = [
        ("library", "0006_screening"),
    ]

    operations = [
        migrations.AddField(
            model_name="collection",
            name="required_groups",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="label",
            name="group",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="label",
            name="identifier",
            field=models.CharField(default="", max_length=200),
        ),
        migrations.AddField(
            model_name="label",
            name="other_identifiers",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="label",
            name="parents",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="label",
            name="replaced_by",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="label",
            name="stamp",
            field=models.BigIntegerField(default=curation.library.models.new_stamp),
        ),
        migrations.AddField(
            model_name="label",
            name="synonyms",
            field=models.JSONField(default=list),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["collection", "stamp"], name="label_stamps"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("identifier", ""), _negated=True),
                fields=("collection", "identifier"),
                name="label_identifiers_differ",
            ),
        ),
    ]
