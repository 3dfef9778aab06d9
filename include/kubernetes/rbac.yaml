# All that nightbench needs in the namespace of a Kubernetes target:
#   kubectl apply --namespace benchmarks --filename rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nightbench
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nightbench
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  # Files in and out. A WebSocket is authorised as get, and by newer servers as create too.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Image pulls, and why a pod does not start.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # One Job, which starts no pod, holds a round's state and owns its other objects.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, patch, delete]
  # Results wait here until they are fetched.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, get]
  # Only for `secrets` of a benchmark with `measure: ready`; remove it otherwise.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nightbench
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nightbench
subjects:
  - kind: ServiceAccount
    name: nightbench
