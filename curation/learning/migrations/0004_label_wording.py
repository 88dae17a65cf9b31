from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("learning", "0003_outside_sources")]

    operations = [
        migrations.AddField("labelembedding", "wording", models.CharField(default="", max_length=64)),
    ]
