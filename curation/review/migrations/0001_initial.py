import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("library", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DeepScore",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="deep_score",
                        serialize=False,
                        to="library.item",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("version", models.PositiveIntegerField()),
                ("scores", models.JSONField()),
                ("evidence", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="suggestion",
                        serialize=False,
                        to="library.item",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("as_of", models.PositiveBigIntegerField()),
                ("quick_version", models.PositiveIntegerField()),
                ("deep_version", models.PositiveIntegerField(null=True)),
                ("confidence", models.FloatField(null=True)),
                ("scores", models.JSONField()),
                ("labels", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("filters", models.JSONField()),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("add", "Add a label"),
                            ("remove", "Remove a label"),
                            ("set", "Set all labels"),
                        ],
                        max_length=6,
                    ),
                ),
                ("labels", models.JSONField()),
                ("item_ids", models.BinaryField()),
                ("count", models.PositiveIntegerField()),
                ("left_out", models.JSONField()),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="library.collection",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("label", "Label"),
                            ("unsure", "Unsure"),
                            ("out-of-scope", "Out Of Scope"),
                            ("skip", "Skip"),
                            ("undo", "Undo"),
                        ],
                        default="label",
                        max_length=12,
                    ),
                ),
                (
                    "how",
                    models.CharField(
                        choices=[
                            ("blind", "Blind"),
                            ("assisted", "Assisted"),
                            ("bulk", "Bulk"),
                            ("imported", "Imported"),
                            ("automatic", "Automatic"),
                            ("adjudicated", "Adjudicated"),
                        ],
                        max_length=12,
                    ),
                ),
                ("judged", models.JSONField(default=list)),
                ("labels", models.JSONField(default=list)),
                ("first_ticked", models.JSONField(null=True)),
                ("complete", models.BooleanField(default=True)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("untruthful", "Unclear or untruthful"),
                            ("misleading", "Misleading"),
                            ("unapproved-use", "Unapproved use"),
                            ("unsupported", "Unsupported by evidence"),
                            ("no-fair-balance", "No fair balance"),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(default="")),
                ("revision", models.PositiveIntegerField()),
                ("shown", models.JSONField(null=True)),
                (
                    "pick",
                    models.CharField(
                        choices=[
                            ("audit", "Audit"),
                            ("random", "Random"),
                            ("ranked", "Ranked"),
                            ("chosen", "Chosen"),
                            ("overlap", "Overlap"),
                        ],
                        default="",
                        max_length=10,
                    ),
                ),
                ("independent", models.BooleanField(default=False)),
                ("seconds", models.FloatField(null=True)),
                ("key", models.CharField(max_length=200, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="library.collection",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="library.item",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "undoes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="undone_by",
                        to="review.decision",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("user__isnull", False)),
                        fields=["collection", "user", "id"],
                        name="decision_by_person",
                    ),
                    models.Index(
                        condition=models.Q(("user__isnull", False)),
                        fields=[
                            "collection",
                            "created_at",
                            "id",
                            "item",
                            "user",
                            "action",
                            "how",
                            "complete",
                            "pick",
                            "seconds",
                        ],
                        name="decision_by_time",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("key__isnull", False)),
                        fields=("collection", "user", "key"),
                        name="one_submit_per_key",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("shown", models.JSONField(null=True)),
                ("helped", models.BooleanField(default=False)),
                ("saw_peers", models.BooleanField(default=False)),
                ("adjudicating", models.BooleanField(default=False)),
                (
                    "pick",
                    models.CharField(
                        choices=[
                            ("audit", "Audit"),
                            ("random", "Random"),
                            ("ranked", "Ranked"),
                            ("chosen", "Chosen"),
                            ("overlap", "Overlap"),
                        ],
                        max_length=10,
                    ),
                ),
                ("served_at", models.DateTimeField()),
                ("skipped_at", models.DateTimeField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leases",
                        to="library.item",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("skipped_at__isnull", False)),
                        fields=["user", "skipped_at"],
                        name="lease_skipped",
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("item", "user"), name="one_lease_each")],
            },
        ),
    ]
