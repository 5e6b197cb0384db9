"""Archives of the Insights Operator, which leaves `kind` out of most objects and cuts some down."""

import zlib
from typing import Any

from ingest.snapshots.layout.place import Role, Rule
from ingest.snapshots.layout.resources import BY_KIND, Resource
from matcher.documents import Json
from matcher.objects import list_at, string_at

KIND = "insights"

_NAMESPACE = r"(?P<namespace>[^/]+)"
_POD = rf"conditional/namespaces/{_NAMESPACE}/pods/(?P<pod>[^/]+)"
_REGISTRY = r"config/clusteroperator/imageregistry\.operator\.openshift\.io"
_REGISTRY_API = "imageregistry.operator.openshift.io/v1"
_SINGLETONS = "apiserver|authentication|featuregate|image|infrastructure|network|oauth|proxy|version"
_TALLIES = "helmchart_info|installplans|running_containers|serviceaccounts|tsdb|workload_info"

RULES = (
    Rule(Role.CLUSTER_ID, r"config/id"),
    Rule(Role.LOG, rf"config/pod/{_NAMESPACE}/logs/(?P<pod>[^/]+)/(?P<container>[^/]+)_(?:current|previous)\.log"),
    Rule(Role.LOG, rf"config/pod/{_NAMESPACE}/logs/(?P<pod>[^/]+)/[^/]+\.log"),
    Rule(Role.LOG, rf"{_POD}/containers/(?P<container>[^/]+)/logs(?:-previous)?/[^/]+"),
    Rule(Role.LOG, r"config/node/logs/(?P<node>[^/]+)\.log", {"unit": "kubelet"}),
    Rule(Role.LOG, rf"namespaces/{_NAMESPACE}/pods/(?P<pod>[^/]+)/virt-launcher\.json", marks=False),
    Rule(Role.ALERTS, r"config/alerts\.json", marks=False),
    Rule(Role.METRICS, r"config/metrics", marks=False),
    Rule(Role.OBJECTS, r"config/olm_operators\.json", holds=BY_KIND["ClusterServiceVersion"]),
    Rule(Role.OBJECTS, r"config/ingress\.json", holds=Resource("config.openshift.io/v1", "Ingress"), marks=False),
    Rule(Role.OBJECTS, rf"config/(?P<resource>{_SINGLETONS})\.json", marks=False),
    Rule(Role.OBJECTS, rf"{_REGISTRY}/config/[^/]+\.json", holds=Resource(_REGISTRY_API, "Config")),
    Rule(Role.OBJECTS, rf"{_REGISTRY}/imagepruner/[^/]+\.json", holds=Resource(_REGISTRY_API, "ImagePruner")),
    Rule(Role.OBJECTS, rf"config/clusteroperator/[^/]+/[^/]+/(?:{_NAMESPACE}/)?[^/]+\.json"),
    Rule(Role.OBJECTS, r"config/(?P<resource>clusteroperator)/[^/]+\.json"),
    Rule(Role.IGNORED, rf"config/(?:(?:configmaps|secrets)/[^/]+/[^/]+/[^/]+|(?:{_TALLIES})\.json)", marks=False),
    Rule(Role.OBJECTS, rf"{_POD}/[^/]+\.json", holds=BY_KIND["Pod"]),
    Rule(Role.UNKNOWN, rf"conditional/namespaces/{_NAMESPACE}/(?P<resource>[^/]+)/[^/]+\.json"),
    Rule(Role.UNKNOWN, r"config/(?:storage/)?(?P<resource>[^/]+)/(?:[^/]+/)?[^/]+\.json", marks=False),
    Rule(Role.UNKNOWN, r"cluster-scoped-resources/[^/]+/(?P<resource>[^/]+)/[^/]+\.json", marks=False),
    Rule(Role.UNKNOWN, r"(?P<resource>events|machinesets)/(?:[^/]+/)?[^/]+\.json", marks=False),
    Rule(Role.GATHER_LOG, r"insights-operator/gathers\.json"),
    # These list the error messages that the operator looks for.
    Rule(Role.IGNORED, r"insights-operator/(?:conditional-gatherer-rules|remote-configuration)\.json"),
)


def restored(item: Json, kind: str, namespace: str) -> Json | None:
    """The object that the operator cut down to this item, which has no `metadata`."""
    if kind == "Event" and string_at(item, "message") and string_at(item, "lastTimestamp"):
        name = f"{string_at(item, 'reason') or 'event'}.{zlib.crc32(repr(item).encode()):08x}".lower()
        return item | {"metadata": {"name": name, "namespace": string_at(item, "namespace")}}
    if kind == "ClusterServiceVersion" and string_at(item, "name") and string_at(item, "version"):
        return _operator(item)
    if string_at(item, "ObjectMeta", "name"):
        return {"metadata": item["ObjectMeta"], "spec": item.get("Spec"), "status": item.get("Status")}
    if string_at(item, "apiVersion") and string_at(item, "name") and "spec" in item:
        return item | {"metadata": {"name": item["name"]} | ({"namespace": namespace} if namespace else {})}
    return None


def _operator(item: Json) -> Json:
    package, _, namespace = item["name"].rpartition(".")
    version, history = item["version"].removeprefix("v"), list_at(item, "csv_conditions")
    last: Any = history[-1] if history else {}
    return {
        "metadata": {"name": f"{package or namespace}.v{version}", "namespace": namespace if package else ""},
        "spec": {"displayName": string_at(item, "displayName"), "version": version},
        "status": {key: string_at(last, key) for key in ("phase", "reason", "message")} | {"conditions": history},
    }
