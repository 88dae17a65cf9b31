import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import curation.library.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Collection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("topics", "Topics"), ("compliance", "Compliance")],
                        default="topics",
                        max_length=20,
                    ),
                ),
                ("audit_share", models.FloatField(default=0.1)),
                ("overlap_share", models.FloatField(default=0)),
                ("overlap_curators", models.PositiveSmallIntegerField(default=2)),
                ("recall", models.FloatField(default=0.95)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("quick_version", models.PositiveIntegerField(default=0)),
                ("deep_version", models.PositiveIntegerField(default=0)),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("text_changes", models.PositiveBigIntegerField(default=0)),
                ("turns", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Article",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pmid", models.CharField(max_length=12, null=True)),
                ("doi", models.CharField(default="", max_length=255)),
                ("local_id", models.CharField(default="", max_length=255)),
                ("version", models.PositiveIntegerField(default=1)),
                ("superseded", models.BooleanField(default=False)),
                ("group", models.CharField(default="", max_length=255)),
                ("title", models.TextField(default="")),
                ("abstract", models.TextField(default="")),
                ("journal", models.TextField(default="")),
                ("year", models.IntegerField(null=True)),
                ("authors", models.JSONField(default=list)),
                ("keywords", models.JSONField(default=list)),
                ("publication_types", models.JSONField(default=list)),
                ("retracted", models.BooleanField(default=False)),
                ("deleted", models.BooleanField(default=False)),
                ("text_changed", models.BooleanField(default=False)),
                ("doi_key", models.BigIntegerField(null=True)),
                ("local_key", models.BigIntegerField(null=True)),
                ("text_key", models.BigIntegerField()),
                (
                    "previous",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replacement",
                        to="library.article",
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="articles",
                        to="library.collection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Alias",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pmid", models.CharField(max_length=12, null=True)),
                ("local_id", models.CharField(max_length=255)),
                ("title", models.TextField()),
                ("doi_key", models.BigIntegerField(null=True)),
                ("local_key", models.BigIntegerField(null=True)),
                ("text_key", models.BigIntegerField()),
                ("record", models.JSONField(null=True)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="library.article",
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="aliases",
                        to="library.collection",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("field", models.CharField(default="", max_length=10)),
                ("start", models.PositiveIntegerField(default=0)),
                ("end", models.PositiveIntegerField(default=0)),
                ("text", models.TextField(default="")),
                ("revision", models.PositiveIntegerField(default=1)),
                ("draw", models.FloatField()),
                ("audit", models.BooleanField()),
                ("rank", models.PositiveIntegerField(default=2147483647)),
                ("held_until", models.DateTimeField(null=True)),
                ("curators", models.PositiveSmallIntegerField(default=1)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("awaiting", "Awaiting another curator"),
                            ("decided", "Decided"),
                            ("disputed", "For a reviewer"),
                            ("out-of-scope", "Out of scope"),
                            ("superseded", "Superseded"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("labels", models.JSONField(default=list)),
                ("judged", models.JSONField(default=list)),
                (
                    "decided_by",
                    models.CharField(
                        choices=[
                            ("blind", "Blind"),
                            ("assisted", "Assisted"),
                            ("bulk", "Bulk"),
                            ("imported", "Imported"),
                            ("automatic", "Automatic"),
                            ("adjudicated", "Adjudicated"),
                        ],
                        default="",
                        max_length=12,
                    ),
                ),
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
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="library.article",
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="library.collection",
                    ),
                ),
                (
                    "held_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(default="")),
                ("key", models.CharField(default="", max_length=1)),
                (
                    "hue",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (25, "Red"),
                            (58, "Orange"),
                            (95, "Yellow"),
                            (125, "Lime"),
                            (150, "Green"),
                            (182, "Teal"),
                            (215, "Cyan"),
                            (250, "Blue"),
                            (277, "Indigo"),
                            (302, "Violet"),
                            (328, "Magenta"),
                            (355, "Pink"),
                        ],
                        default=250,
                    ),
                ),
                ("retired", models.BooleanField(default=False)),
                ("added_later", models.BooleanField(default=False)),
                ("former_names", models.JSONField(default=list)),
                ("merged_names", models.JSONField(default=list)),
                ("names_left_at", models.DateTimeField(null=True)),
                ("merged_at", models.DateTimeField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="library.collection",
                    ),
                ),
                (
                    "merging_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="library.label",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("curator", "Curator"), ("reviewer", "Reviewer"), ("manager", "Manager")],
                        max_length=10,
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="library.collection",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="upload",
                        serialize=False,
                        to="library.article",
                    ),
                ),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("blocks", models.JSONField()),
                ("unread", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("doi_key__isnull", False)),
                fields=["collection", "doi_key"],
                name="article_by_doi_key",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("local_key__isnull", False)),
                fields=["collection", "local_key"],
                name="article_by_local_key",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["collection", "text_key"], name="article_by_text_key"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["collection", "year", "id"], name="article_by_year"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                models.F("collection"),
                curation.library.models.JournalKey("journal"),
                name="article_by_journal",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("abstract", "")), fields=["collection"], name="article_no_abstract"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("retracted", True)), fields=["collection"], name="article_retracted"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("deleted", True)), fields=["collection"], name="article_deleted"
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("text_changed", True)), fields=["collection"], name="article_text_changed"
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.UniqueConstraint(fields=("collection", "pmid"), name="one_article_per_pmid"),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(fields=["collection", "pmid"], name="alias_by_pmid"),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(fields=["collection", "doi_key"], name="alias_by_doi_key"),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(fields=["collection", "local_key"], name="alias_by_local_key"),
        ),
        migrations.AddIndex(
            model_name="alias",
            index=models.Index(fields=["collection", "text_key"], name="alias_by_text_key"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["collection", "id"], name="item_in_order"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["collection", "state", "audit", "rank", "draw"], name="item_queue"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["collection", "state", "audit", "draw"], name="item_random_order"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["collection", "held_by"], name="item_held"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=["collection", "state", "decided_by", "audit", "id"], name="item_counts"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("curators__gt", 1)),
                fields=["collection", "curators", "state", "id"],
                name="item_overlapping",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                fields=("article", "field", "start"), name="one_item_per_span"
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(fields=("collection", "name"), name="label_names_differ"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True),
                fields=("collection", "key"),
                name="label_keys_differ",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("collection", "user"), name="one_role_each"),
        ),
    ]
