# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.18.1
  status: not-affected
  reason: An init container's CPUs go back to the shared pool at once.
  read: [v1.18.1]
- from: v1.20.0
  to: v1.37.3
  status: affected
  reason: A container need not take the CPUs that its init containers hand on, and the pod then holds both.
  run: [v1.27.3, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8, v1.37.3]
  read: [v1.20.2]
