# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.24
  status: affected
  reason: The end of a plugin's newest instance leaves an older one unused. The end of an older one does no harm.
  read: [v1.18.1, v1.20.2]
- from: v1.25.0
  to: v1.36.8
  status: affected
  reason: Plugins are known by resource name only, so the end of any instance disconnects the newest.
  run: [v1.27.3, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8]
- from: v1.37.3
  to: v1.37.3
  status: fixed
  reason: Fixed by https://github.com/kubernetes/kubernetes/pull/135437.
  run: [v1.37.3]
