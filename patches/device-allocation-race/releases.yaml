# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.18
  status: not-affected
  reason: The kubelet calls GetPreferredAllocation only from 1.19.
  read: [v1.18.1, v1.18.20]
- from: v1.19.0
  to: v1.29.6
  status: affected
  reason: A pod-resources List during GetPreferredAllocation makes the kubelet panic.
  run: [v1.20.2, v1.27.3]
  read: [v1.27.16, v1.28.15, v1.29.6]
- from: v1.30.0
  to: v1.37.3
  status: fixed
  reason: Fixed by https://github.com/kubernetes/kubernetes/pull/119561.
  read: [v1.30.14, v1.31.14, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8, v1.37.3]
