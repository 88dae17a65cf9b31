from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.AddField(model_name="worker", name="machine", field=models.JSONField(null=True))]
