from django.db import migrations, models

import curation.library.label_sets


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0005_screening"),
    ]

    operations = [
        migrations.AddField("decision", "evidence", models.JSONField(default=list)),
        migrations.AddField("lease", "proposed", models.JSONField(default=list)),
        # The columns stay as they are: a plain list of ids is a valid set.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    "decision", "judged", curation.library.label_sets.LabelSetField(default=list)
                ),
                migrations.AlterField(
                    "lease", "offered", curation.library.label_sets.LabelSetField(default=list)
                ),
            ]
        ),
    ]
