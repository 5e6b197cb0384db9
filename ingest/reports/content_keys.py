"""The key of a report that has no id. After a change here, importing such a report again makes a second issue."""

import hashlib
import re

# Pasted text may not show where its comments start, so only its opening can identify it.
IDENTIFYING_LENGTH = 1500
SLUG_WORDS = 5

# A key stays in the log after its report is erased, so it takes only words that name no customer, host or person.
_COMMON = """
    admission agent alert alertmanager annotation api apiserver auth authentication autoscaler aws azure backup
    baremetal binding bootstrap build bundle cache catalog ceph certificate cluster cni config configmap connection
    console container controller coredns cpu crd crio cronjob csi csr daemon daemonset deployment disk dns driver egress
    endpoint etcd event finalizer firewall gateway gcp haproxy helm image ingress installer job kernel kube kubelet
    kubernetes label leader lease log machine memory metric monitoring mount multus namespace network nfs node oauth olm
    openshift openstack operator ovn ovs permission pod policy pool port probe project prometheus proxy pv pvc quorum
    quota rbac registry replica request resource role route router scc scheduler sdn secret selinux server service
    snapshot statefulset storage subscription tls token traffic user version vm volume vsphere webhook worker

    attach create creating creation delete deleting deletion drain evict install installation login migrate migration
    pull push reboot reconcile restart restore rollout scale start stop sync uninstall update upgrade

    blocked broken cannot conflict corrupt crash crashing crashloop crashloopbackoff deadlock degraded denied down empty
    error expired fail failed failing failure forbidden full hang high invalid leak loop lost missing never no not
    notready oom panic pending ready refused rejected slow stale stall stuck terminating timeout unable unauthorized
    unavailable unhealthy unknown unreachable wrong
"""
COMMON_WORDS = {word + ending for word in _COMMON.split() for ending in ("", "s", "es")}


def content_key(title: str, opening: str) -> str:
    """From words alone, so that wrapping, punctuation and encoding do not count."""
    words = " ".join(re.findall(r"\w+", f"{title} {opening[: IDENTIFYING_LENGTH * 10]}".casefold()))
    digest = hashlib.sha256(words[:IDENTIFYING_LENGTH].encode()).hexdigest()[:12]
    common = [word for word in re.findall(r"\w+", title.casefold()) if word in COMMON_WORDS]
    return f"KB-{'-'.join(common[:SLUG_WORDS]) or 'report'}-{digest}"
