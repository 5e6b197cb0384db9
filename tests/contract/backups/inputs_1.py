"""What was sent to the site of backup 1, where a test sends it again. None of it may change."""

PASSWORD = "made up for backup one"
TOKEN = "pct_made-up-for-backup-one"
REPORT = b"""Summary: Till operator degraded after upgrade

Description of problem:
The operator logs:

E0612 10:00:00.000000       1 sync.go:88] glacier compactor rejected the unsealed snapshot fence

Workaround: delete the till pod with `oc delete pod till-0`.
"""
LOG = b"""I0612 09:59:58.000000       1 main.go:12] started
E0612 10:00:00.000000       1 sync.go:88] glacier compactor rejected the unsealed snapshot fence
"""
PACK = b"""precedent_pack: 1
issues:
  - key: KB-ledger
    title: The ledger diverges
    product: openshift
    component: Storage
    workarounds: [{text: Reseal the manifest.}]
    affected: [{version: 4.7.9}]
    fixed_in: [{version: 4.7.20}, {version: 4.8.2}]
    signature:
      strong_when:
        all:
          - {text: quorum ledger checksum diverged, namespace: shop, container: till, min_count: 2}
          - regex: 'sealed manifest \\d+'
          - object: ClusterOperator.config.openshift.io
            where: o.metadata.name == "image-registry"
          - objects: {pod: {object: Pod, namespace: shop}, node: {object: Node}}
            where: pod.spec.nodeName == node.metadata.name
          - any: [{alert: LedgerStuck, labels: {namespace: shop}}, {text: ledger is stuck}]
          - none: [{text: ledger was resealed}]
      possible_when:
        symptoms: [{like: quorum ledger checksum diverged from the sealed manifest *}]
      unless: {text: ledger drill in progress}
      examples:
        - {name: a quiet log, expect: none, log: all is well}
  - key: KB-near
    title: The ledger diverges during a drill
    signature:
      strong_when: {all: [{text: quorum ledger checksum diverged}, {alert: LedgerDrill}]}
  - key: KB-journal
    title: The kubelet loses its journal
    signature:
      strong_when: {text: volume ledger has lost its journal, unit: kubelet}
"""
