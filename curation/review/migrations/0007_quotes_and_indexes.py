from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0006_evidence_and_label_sets"),
    ]

    operations = [
        migrations.AddField("suggestion", "quotes", models.JSONField(default=dict)),
        migrations.AddIndex(
            "decision",
            models.Index(
                fields=["collection", "item"], condition=~models.Q(evidence=[]), name="decision_with_evidence"
            ),
        ),
        migrations.AddIndex(
            "decision",
            models.Index(
                fields=["collection", "item"], condition=~models.Q(note=""), name="decision_with_note"
            ),
        ),
    ]
