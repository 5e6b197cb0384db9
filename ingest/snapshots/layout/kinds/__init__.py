"""The layouts of the collectors. A new kind of snapshot is a module of rules, and a row here."""

from ingest.snapshots.layout.kinds import (
    cluster_info,
    gather_extra,
    hosts,
    insights,
    installer,
    must_gather,
    support_bundle,
)

# The first rule that matches a path decides, and the first kind that an upload holds names it.
KINDS = {
    must_gather.KIND: must_gather.RULES,
    support_bundle.KIND: support_bundle.RULES,
    gather_extra.KIND: gather_extra.RULES,
    installer.KIND: installer.RULES,
    insights.KIND: insights.RULES,
    cluster_info.KIND: cluster_info.RULES,
    "": hosts.RULES,
}
