# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.35
  status: not-affected
  reason: The managers allocate at pod level only from 1.36.
  read: [v1.18.1, v1.18.20, v1.20.2, v1.27.3, v1.27.16, v1.28.15, v1.29.6, v1.30.14, v1.31.14, v1.32.13, v1.33.13, v1.34.4, v1.35.12]
- from: v1.36.0
  to: v1.37.3
  status: affected
  reason: With PodLevelResourceManagers on, a restarted kubelet allocates a pod a second time.
  run: [v1.36.8, v1.37.3]
