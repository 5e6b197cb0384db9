"""Where a cluster's updates stood, by its ClusterVersion."""

import re

from matcher.documents import Json
from matcher.objects import text_at
from matcher.problems.trouble import condition_in
from matcher.snapshots import Update, Upgrade

_DONE = re.compile(r"\b\d{1,3}% complete")


def upgrade_of(cluster_version: Json, history: list[Update]) -> Upgrade | None:
    if not history:
        return None
    latest, earlier = history[0], history[1:]
    # An install that never completed is still where the next update came from.
    source = next((it.version for it in earlier if it.state == "Completed"), earlier[-1].version if earlier else None)
    target = latest.version
    way = f"to another build of {target}" if source == target else f"from {source} to {target}"
    if earlier and earlier[0].version not in (source, target):
        way += f", after an unfinished update to {earlier[0].version}"
    if latest.state == "Completed":
        summary = f"Updated {way}" if source else f"Installed at {target}, and not updated since"
        return Upgrade(state="settled", source=source, target=target, since=latest.completed_at, summary=summary)
    done = _DONE.search(text_at(condition_in(cluster_version, "Progressing", "True"), "message"))
    progress = f", {done[0]}" if done else ""
    upgrade = Upgrade(
        state="updating" if source else "installing",
        source=source,
        target=target,
        since=latest.started_at,
        summary=(f"Updating {way}" if source else f"Installing {target}") + progress,
    )
    if condition_in(cluster_version, "Failing", "True"):
        summary = f"The update {way} is failing" if source else f"The install of {target} is failing"
        return upgrade.model_copy(update={"state": "failing", "summary": summary + progress})
    return upgrade
