"""Keeps what newer releases of a vocabulary need to know, and lets a collection require evidence."""

from django.db import migrations, models

from curation.library.label_sets import LabelSetField


class Migration(migrations.Migration):
    dependencies = [("library", "0007_vocabularies")]
    operations = [
        migrations.AddField("collection", "evidence_required", models.BooleanField(default=False)),
        migrations.AddField("label", "edited", models.JSONField(default=list)),
        migrations.AddField("label", "merged_identifiers", models.JSONField(default=list)),
        migrations.AddField("label", "name_taken_at", models.DateTimeField(null=True)),
        # The column stays as it is. SQLite would rebuild the table and lose its search triggers.
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.AlterField("item", "judged", LabelSetField(default=list))]
        ),
    ]
