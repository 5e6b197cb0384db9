import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Content",
            fields=[
                ("ref", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("owner", models.CharField(db_index=True, max_length=255)),
                ("json", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ErasureRow",
            fields=[
                ("position", models.BigIntegerField(primary_key=True, serialize=False)),
                ("snapshot", models.UUIDField(db_index=True, null=True)),
                ("report", models.CharField(db_index=True, max_length=200, null=True)),
                ("by_age", models.BooleanField()),
                ("actor", models.CharField(max_length=200)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="FeedRow",
            fields=[
                ("name", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("feed_ref", models.CharField(max_length=64)),
                ("position", models.BigIntegerField()),
                ("imported_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Follower",
            fields=[
                ("name", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("position", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="KeyedRequest",
            fields=[
                (
                    "id",
                    models.CharField(
                        help_text="A keyed hash of the caller and the key.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("fingerprint", models.CharField(help_text="A keyed hash of the request.", max_length=64)),
                ("request_id", models.CharField(max_length=64)),
                ("is_done", models.BooleanField(default=False)),
                ("answer", models.BinaryField(default=b"", help_text="Encrypted. None after an erasure.", null=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="KinRow",
            fields=[
                ("id", models.CharField(max_length=420, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=16)),
                ("source", models.CharField(db_index=True, max_length=200)),
                ("target", models.CharField(db_index=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="LineageRow",
            fields=[
                ("id", models.CharField(max_length=420, primary_key=True, serialize=False)),
                ("key", models.CharField(db_index=True, max_length=200)),
                ("head", models.CharField(db_index=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="LooseFile",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=255)),
                ("lease", models.UUIDField(help_text="The job's.", null=True)),
                ("noted_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="PasswordAttempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(db_index=True, max_length=64)),
                ("address", models.CharField(db_index=True, max_length=64)),
                ("at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="ProblemRow",
            fields=[
                (
                    "id",
                    models.CharField(
                        help_text="The snapshot's id, and the key.", max_length=100, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("engineer", "Engineer"), ("admin", "Admin")],
                        default="engineer",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=150)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_by", models.CharField(default="", max_length=160)),
                ("expires_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("last_used_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tracker",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=32)),
                ("url", models.TextField()),
                ("query", models.TextField()),
                (
                    "token_variable",
                    models.CharField(blank=True, help_text="A name. The token is never stored.", max_length=100),
                ),
                ("interval_minutes", models.PositiveIntegerField()),
                ("paused", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "generation",
                    models.PositiveIntegerField(default=0, help_text="Rises when the cursor is thrown away."),
                ),
                ("cursor", models.JSONField(default=dict)),
                ("due_at", models.DateTimeField()),
                ("held_until", models.DateTimeField(help_text="The end of the tracker's rate limit.", null=True)),
                (
                    "setbacks",
                    models.PositiveIntegerField(default=0, help_text="Errors and waits since a page was last stored."),
                ),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "synced_at",
                    models.DateTimeField(help_text="When a run last finished, be it an earlier one.", null=True),
                ),
                ("read", models.PositiveIntegerField(default=0)),
                ("changed", models.PositiveIntegerField(default=0)),
                (
                    "left_out",
                    models.JSONField(default=list, help_text="Pairs of a bug's key and the reason, oldest first."),
                ),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "role",
                    models.CharField(
                        choices=[("viewer", "Viewer"), ("engineer", "Engineer"), ("admin", "Admin")],
                        default="engineer",
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("username", models.CharField(max_length=150, unique=True)),
                ("is_active", models.BooleanField(default=True)),
                ("issuer", models.CharField(default="", max_length=500)),
                ("subject", models.CharField(default="", max_length=255)),
                ("generation", models.PositiveIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("issuer", ""), _negated=True),
                        fields=("issuer", "subject"),
                        name="one_identity",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("position", models.BigAutoField(primary_key=True, serialize=False)),
                ("stream", models.CharField(max_length=255)),
                ("version", models.PositiveIntegerField()),
                ("type", models.CharField(max_length=64)),
                ("schema", models.PositiveSmallIntegerField()),
                ("payload", models.JSONField()),
                ("actor", models.CharField(max_length=200)),
                ("at", models.DateTimeField()),
                ("request_id", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("stream", "version"), name="one_event_per_stream_version")
                ],
            },
        ),
        migrations.CreateModel(
            name="IssueRow",
            fields=[
                ("key", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("json", models.TextField(help_text="The issue that its reports, packs and edits compose.")),
                (
                    "packs",
                    models.JSONField(
                        default=dict, help_text="For each origin, references to the pack's issue and file name."
                    ),
                ),
                (
                    "edits",
                    models.JSONField(
                        default=dict, help_text="For each field that a person set, a reference to the edit."
                    ),
                ),
                (
                    "past",
                    models.JSONField(
                        default=dict, help_text="For each editable field, the position and digest of each value."
                    ),
                ),
                ("curated", models.JSONField(default=list, help_text="The fields that come from a pack or a person.")),
                (
                    "members",
                    models.JSONField(
                        default=list, help_text="The keys that compose it, in order. Empty if only its own has."
                    ),
                ),
                (
                    "overruled",
                    models.JSONField(default=dict, help_text="By curated field, the key whose later edit replaced it."),
                ),
                ("merged_into", models.CharField(blank=True, db_index=True, max_length=200)),
                ("has_signature", models.BooleanField(default=False)),
                ("has_curated_signature", models.BooleanField(default=False)),
                (
                    "derivation_version",
                    models.PositiveIntegerField(help_text="None unless the signature is derived.", null=True),
                ),
                (
                    "demotion",
                    models.JSONField(
                        help_text="While demoted: it had `matched` so many of so many `clusters`.", null=True
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=0)),
                ("signature_position", models.BigIntegerField(db_index=True, default=0)),
                (
                    "erasure_position",
                    models.BigIntegerField(db_index=True, default=0, help_text="When it last lost a report so."),
                ),
                ("is_erased", models.BooleanField(default=False, help_text="Erasure has left nothing but its key.")),
                ("version", models.PositiveIntegerField(default=0)),
                ("position", models.BigIntegerField(db_index=True, default=0)),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("is_erased", False), ("merged_into", "")),
                        fields=["key"],
                        name="standing_issues",
                    ),
                    models.Index(
                        condition=models.Q(("merged_into", ""), _negated=True), fields=["key"], name="merged_issues"
                    ),
                    models.Index(
                        condition=models.Q(("has_signature", True)), fields=["key"], name="issues_with_a_signature"
                    ),
                    models.Index(
                        condition=models.Q(("has_curated_signature", True)), fields=["key"], name="curated_issues"
                    ),
                    models.Index(
                        condition=models.Q(("demotion__isnull", False)), fields=["key"], name="demoted_issues"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("analyse", "Analyse"),
                            ("assemble", "Assemble"),
                            ("import", "Import"),
                            ("rematch", "Rematch"),
                            ("sync", "Sync"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "subject",
                    models.CharField(db_index=True, help_text="A snapshot's id, or a stored export.", max_length=255),
                ),
                ("arguments", models.JSONField(default=dict)),
                ("priority", models.PositiveSmallIntegerField(help_text="The lowest goes first.")),
                ("actor", models.CharField(max_length=200)),
                ("request_id", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "postponements",
                    models.PositiveSmallIntegerField(default=0, help_text="Runs cut short by an outage."),
                ),
                ("lease", models.UUIDField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                ("progress", models.FloatField(default=0)),
                ("outcome", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("due_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["status", "priority", "due_at"], name="next_job")],
            },
        ),
        migrations.CreateModel(
            name="MatchRow",
            fields=[
                (
                    "position",
                    models.BigIntegerField(
                        help_text="Of the event that first found it.", primary_key=True, serialize=False
                    ),
                ),
                ("confidence", models.CharField(max_length=16)),
                ("state", models.CharField(max_length=16)),
                ("finding_ref", models.CharField(max_length=64)),
                ("found_at", models.DateTimeField()),
                ("news_at", models.DateTimeField(help_text="When a rematch found it, or made it strong.", null=True)),
                (
                    "issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="matches", to="kb.issuerow"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExplanationRow",
            fields=[
                (
                    "id",
                    models.CharField(
                        help_text="The match's position, and the problem's key.",
                        max_length=100,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="explanations", to="kb.matchrow"
                    ),
                ),
                (
                    "problem",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="explanations", to="kb.problemrow"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReportRow",
            fields=[
                ("key", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("has_id", models.BooleanField()),
                ("report_ref", models.CharField(max_length=64)),
                ("derived_ref", models.CharField(max_length=64)),
                ("source_ref", models.CharField(max_length=64)),
                ("first_position", models.BigIntegerField()),
                ("imported_at", models.DateTimeField(db_index=True)),
                (
                    "issue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING, related_name="reports", to="kb.issuerow"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("expires_at", models.DateTimeField()),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name="SnapshotRow",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                (
                    "group",
                    models.UUIDField(
                        db_index=True, help_text="The id of the group that it is restricted to.", null=True
                    ),
                ),
                ("size", models.BigIntegerField()),
                ("upload_ref", models.CharField(max_length=64)),
                ("status", models.CharField(max_length=16)),
                ("snapshot_ref", models.CharField(blank=True, max_length=64)),
                ("cluster", models.TextField(blank=True, help_text="The cluster's id, where the snapshot gives it.")),
                ("gathered_at", models.DateTimeField(null=True)),
                (
                    "version",
                    models.CharField(blank=True, help_text="The cluster's, if it is a version number.", max_length=255),
                ),
                ("holdings_ref", models.CharField(blank=True, max_length=64)),
                ("case_ref", models.CharField(blank=True, max_length=64)),
                ("timeline_ref", models.CharField(blank=True, max_length=64)),
                ("problems_ref", models.CharField(blank=True, max_length=64)),
                ("checks_ref", models.CharField(blank=True, max_length=64)),
                (
                    "file",
                    models.CharField(
                        help_text="In storage: the upload, and once it is read, the kept copy.", max_length=255
                    ),
                ),
                (
                    "checked_through",
                    models.BigIntegerField(default=0, help_text="Signatures up to this position were matched."),
                ),
                (
                    "signature_count",
                    models.PositiveIntegerField(help_text="At that position, once it was rematched.", null=True),
                ),
                ("position", models.BigIntegerField(db_index=True)),
                ("uploaded_by", models.CharField(max_length=200)),
                ("uploaded_at", models.DateTimeField()),
                ("analysed_at", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["cluster", "gathered_at"], name="snapshots_by_cluster")],
            },
        ),
        migrations.AddField(
            model_name="problemrow",
            name="snapshot",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.DO_NOTHING, related_name="problems", to="kb.snapshotrow"
            ),
        ),
        migrations.AddField(
            model_name="matchrow",
            name="snapshot",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="matches",
                to="kb.snapshotrow",
            ),
        ),
        migrations.CreateModel(
            name="FeedbackRow",
            fields=[
                ("position", models.BigIntegerField(primary_key=True, serialize=False)),
                ("decision", models.CharField(max_length=16)),
                ("revision", models.PositiveIntegerField()),
                (
                    "revision_of",
                    models.CharField(
                        db_index=True, help_text="The judged issue, whatever merged since.", max_length=200
                    ),
                ),
                ("reason_ref", models.CharField(max_length=64)),
                ("example_ref", models.CharField(max_length=64)),
                ("is_broken", models.BooleanField(default=False)),
                ("actor", models.CharField(max_length=200)),
                ("at", models.DateTimeField()),
                (
                    "issue",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="feedback",
                        to="kb.issuerow",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="feedback",
                        to="kb.snapshotrow",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Group",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("users", models.ManyToManyField(related_name="groups", to=settings.AUTH_USER_MODEL)),
                ("tokens", models.ManyToManyField(related_name="groups", to="kb.token")),
            ],
        ),
        migrations.CreateModel(
            name="Transfer",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("size", models.BigIntegerField()),
                ("offset", models.BigIntegerField(default=0)),
                ("snapshot", models.UUIDField(null=True)),
                ("error", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "token",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="kb.token"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Piece",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("offset", models.BigIntegerField()),
                ("size", models.BigIntegerField()),
                (
                    "transfer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pieces", to="kb.transfer"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100, unique=True)),
                ("url", models.TextField(help_text="A secret, as Slack's are. Only `origin` is ever shown.")),
                ("origin", models.TextField()),
                ("format", models.CharField(max_length=16)),
                ("events", models.JSONField()),
                ("confidence", models.CharField(help_text="The least that a match must have.", max_length=16)),
                ("retroactive_only", models.BooleanField(default=False)),
                ("paused", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("secret", models.CharField(max_length=100)),
                ("old_secret", models.CharField(blank=True, max_length=100)),
                ("old_secret_ends_at", models.DateTimeField(null=True)),
                ("position", models.BigIntegerField(help_text="Events up to here have their deliveries.")),
                (
                    "held_until",
                    models.DateTimeField(help_text="The end of the wait that the receiver asked for.", null=True),
                ),
                ("lease", models.UUIDField(null=True)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True, help_text="Of the last attempt.")),
                (
                    "group",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="webhooks", to="kb.group"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("number", models.BigAutoField(primary_key=True, serialize=False)),
                ("id", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("event", models.CharField(max_length=32)),
                (
                    "position",
                    models.BigIntegerField(help_text="Of the event that it tells of. None for a test.", null=True),
                ),
                ("snapshot", models.UUIDField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("delivered", "Delivered"),
                            ("failed", "Failed"),
                            ("skipped", "Skipped"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("failures", models.PositiveSmallIntegerField(default=0, help_text="Since it was last queued.")),
                ("attempts", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("due_at", models.DateTimeField()),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="kb.webhook"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="problemrow",
            index=models.Index(fields=["key", "snapshot", "id"], name="snapshots_by_problem"),
        ),
        migrations.AddIndex(
            model_name="matchrow",
            index=models.Index(fields=["snapshot", "confidence", "news_at"], name="new_matches"),
        ),
        migrations.AddConstraint(
            model_name="matchrow",
            constraint=models.UniqueConstraint(fields=("snapshot", "issue"), name="one_match_per_snapshot_and_issue"),
        ),
        migrations.AddIndex(
            model_name="feedbackrow",
            index=models.Index(fields=["issue", "snapshot"], name="feedback_by_issue"),
        ),
        migrations.AddConstraint(
            model_name="feedbackrow",
            constraint=models.UniqueConstraint(
                fields=("snapshot", "issue"), name="one_feedback_per_snapshot_and_issue"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "status", "due_at", "number"], name="next_delivery"),
        ),
    ]
