from pkgutil import iter_modules

from django.db import migrations, models
from django.db.models.functions import Upper

import kb.migrations


def fill(apps, schema_editor):
    apps.get_model("kb", "Group").objects.update(label=Upper("name"))


class Migration(migrations.Migration):
    dependencies = [("kb", max(module.name for module in iter_modules(kb.migrations.__path__)))]
    operations = [
        migrations.AddField("group", "label", models.TextField(null=True)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
