"""Importing the public feeds."""

from typing import Any, get_args

from kb import content, events, log
from kb.feeds import FeedChange, counted
from kb.models import FeedRow
from matcher.feeds import FeedName, Feeds


def import_feeds(feeds: Feeds, *, actor: str) -> list[FeedChange]:
    """Each feed that is not empty takes the place of the last of its kind. The same one again appends nothing."""
    parts = feeds.model_dump(mode="json")
    return [_import(name, parts[name], actor) for name in get_args(FeedName) if parts[name]]


def _import(name: FeedName, value: Any, actor: str) -> FeedChange:
    with log.writing():
        last = FeedRow.objects.filter(name=name).values_list("feed_ref", flat=True).first()
        before = content.get(last) if last else None
        if is_changed := before != value:
            ref = content.put(events.feed_stream(name), value)
            log.append(events.FeedImported(feed=name, feed_ref=ref), actor=actor)
    old, new = (counted(name, Feeds.model_validate({name: part} if part else {})) for part in (before, value))
    return FeedChange(
        feed=name,
        changed=is_changed,
        entries=len(new),
        added=len(new.keys() - old.keys()),
        updated=sum(old[key] != new[key] for key in new.keys() & old.keys()),
        removed=len(old.keys() - new.keys()),
    )
