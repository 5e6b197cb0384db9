# Every field and kind of condition of format 1. It must always load, so never change it.
precedent_pack: 1
about: A made-up ledger operator.
issues:
  - key: KB-ledger_1.0
    title: The ledger stops after it loses its lease
    source: ledger.txt
    url: https://tracker.example.com/1
    product: openshift
    component: ledger
    status: CLOSED ERRATA
    internal: true
    description: |
      The ledger does not take its lease again.
    workarounds:
      - text: Delete the ledger pod.
        internal: true
        citation: {report: BZ-1, place: comment 2, sentence: Deleting the pod helps., internal: true}
    fixed_in:
      - {version: 4.12.9, basis: errata, citation: {report: BZ-1, place: comment 3, sentence: Shipped in 4.12.9.}}
      - {version: 4.13.0-0.20.0, basis: comment, internal: true}
      - {version: 4.14.z, basis: target}
      - {version: 4.15.1, basis: fix_version, from_first_release: true}
    affected:
      - {version: "4.10", internal: true, citation: {report: BZ-1, place: description, sentence: Seen in 4.10.}}
    links:
      - {kind: duplicate, target: BZ-2, internal: true}
      - {kind: duplicate_of, target: BZ-3, citation: {report: BZ-1, place: comment 4, sentence: See bug 3.}}
      - {kind: clone_of, target: BZ-4}
      - {kind: descends_from, target: BZ-5}
      - {kind: regression_from, target: BZ-6}
      - {kind: advisory, target: "RHBA-2023:1"}
    signature:
      strong_when:
        any:
          - {text: ledger * lost its lease, namespace: shop-*, container: ledger, min_count: 2}
          - {regex: 'journal segment \d+ is torn', unit: ledgerd, min_count: 1}
          - {text: turbine vanes are jammed, kind: Turbine}
      possible_when: {regex: ledger is (slow|idle), namespace: shop-1, container: ledger}
      unless: {text: ledger was stopped on purpose}
      examples:
        - name: twice
          expect: strong
          namespace: shop-1
          container: ledger
          log: |
            ledger east lost its lease
            ledger west lost its lease
        - {name: once, expect: none, namespace: shop-1, container: ledger, log: ledger east lost its lease}
        - {name: in its unit, expect: strong, unit: ledgerd, log: journal segment 7 is torn}
        - {name: in another unit, expect: none, unit: kubelet, log: journal segment 7 is torn}
        - name: in a status
          expect: strong
          objects:
            - {kind: Turbine, metadata: {name: one}, status: {message: turbine vanes are jammed}}
        - {name: only slow, expect: possible, namespace: shop-1, container: ledger, log: ledger is slow}
        - name: ruled out
          expect: none
          unit: ledgerd
          log: |
            journal segment 7 is torn
            ledger was stopped on purpose

  - key: KB-symptoms
    title: The ledger cannot seal its journal
    signature:
      strong_when:
        symptoms:
          - like: 'cannot seal journal * for vault "treasury": quorum of witnesses has dissolved'
            identity: [treasury]
            internal: true
          - like: "panic: ledger balance went below zero during settlement"
            frames: [ledger.settle]
            weak: true
      derivation:
        version: 1
        notes:
          - {line: cannot seal journal 7, chosen: true, reason: a program wrote it, internal: true}
      examples:
        - {name: same vault, expect: match, log: 'cannot seal journal 9 for vault "treasury": quorum of witnesses has dissolved'}
        - {name: all is well, expect: none, log: sealed journal 9}

  - key: KB-objects
    title: Claims stay Pending on the ledger provisioner
    signature:
      strong_when:
        all:
          - objects:
              claim: {object: PersistentVolumeClaim, namespace: shop, where: "o.?status.?phase.orValue('') == 'Pending'"}
              class: {object: StorageClass.storage.k8s.io}
            where: claim.spec.storageClassName == class.metadata.name
          - {alert: LedgerStalled, labels: {severity: critical}}
          - none:
              - {object: StorageClass, where: "o.provisioner != 'ledger.example.com'"}
      examples:
        - name: all three
          expect: strong
          alerts: [{alertname: LedgerStalled, severity: critical}]
          objects:
            - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: slow}, provisioner: ledger.example.com}
            - {kind: PersistentVolumeClaim, metadata: {namespace: shop}, spec: {storageClassName: slow}, status: {phase: Pending}}
        - name: another provisioner
          expect: none
          alerts: [{alertname: LedgerStalled, severity: critical}]
          objects:
            - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: slow}, provisioner: other.example.com}
            - {kind: PersistentVolumeClaim, metadata: {namespace: shop}, spec: {storageClassName: slow}, status: {phase: Pending}}

  - {key: KB-bare, title: Only a key and a title}
