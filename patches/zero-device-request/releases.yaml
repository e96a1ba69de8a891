# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.23
  status: not-affected
  reason: Admission does not check the health of a pod's devices.
  read: [v1.18.1, v1.18.20, v1.20.2]
- from: v1.25.0
  to: v1.25.9
  status: not-affected
  reason: Admission does not check the health of a pod's devices.
- from: v1.25.10
  to: v1.25
  status: affected
  reason: A request for 0 devices is rejected while the resource has no healthy device. The health check came to 1.25 with v1.25.10 (https://github.com/kubernetes/kubernetes/issues/118559).
- from: v1.26.0
  to: v1.26.4
  status: not-affected
  reason: Admission does not check the health of a pod's devices.
- from: v1.26.5
  to: v1.26
  status: affected
  reason: A request for 0 devices is rejected while the resource has no healthy device. The health check came to 1.26 with v1.26.5 (https://github.com/kubernetes/kubernetes/issues/118559).
- from: v1.27.0
  to: v1.27.1
  status: not-affected
  reason: Admission does not check the health of a pod's devices.
- from: v1.27.2
  to: v1.37.3
  status: affected
  reason: A request for 0 devices is rejected while the resource has no healthy device.
  run: [v1.27.3, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8, v1.37.3]
  read: [v1.27.16, v1.28.15, v1.29.6, v1.30.14, v1.31.14]
