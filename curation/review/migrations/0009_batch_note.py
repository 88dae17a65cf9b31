from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0008_compact_label_sets"),
    ]

    operations = [migrations.AddField("batch", "note", models.TextField(default=""))]
