# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.19
  status: not-affected
  reason: V1 is this release's own format.
  read: [v1.18.1, v1.18.20]
- from: v1.20.0
  to: v1.20.2
  status: affected
  reason: The kubelet cannot read a device checkpoint from before 1.20 (https://github.com/kubernetes/kubernetes/issues/102880).
  run: [v1.20.2]
- from: v1.23.0
  to: v1.30
  status: fixed
  reason: Fixed by https://github.com/kubernetes/kubernetes/pull/102882, whose reader puts every device on NUMA node 0.
  read: [v1.27.3, v1.27.16, v1.28.15, v1.29.6, v1.30.14]
- from: v1.31.0
  to: v1.37.3
  status: affected
  reason: https://github.com/kubernetes/kubernetes/pull/123398 removed the reader of checkpoints from before 1.20.
  run: [v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8, v1.37.3]
  read: [v1.31.14]
