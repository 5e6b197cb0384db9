"""The gather-extra step of OpenShift's CI. Its cluster-wide Lists are known by their content."""

from ingest.snapshots.layout.place import Role, Rule

KIND = "gather-extra"

_NAME = r"[a-z0-9][a-z0-9.-]*"

RULES = (
    Rule(Role.LOG, rf"pods/(?P<namespace>{_NAME})_(?P<pod>{_NAME})_(?P<container>{_NAME})(?:_previous)?\.log"),
    Rule(Role.LOG, r"nodes/(?P<node>[^/]+)/journal(?:-previous)?", marks=False),
    Rule(Role.LOG, r"nodes/(?P<node>[^/]+)/audit", {"unit": "audit"}, marks=False),
    Rule(Role.IGNORED, r"oc_cmds/[^/]+"),
    Rule(Role.IGNORED, r"openapi\.json|metrics/(?:prometheus[^/]*\.(?:tar|json)|job_metrics\.json)", marks=False),
)
