# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.37.3
  status: affected
  reason: An error of a plugin's call fails the admission for good.
  run: [v1.27.3, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8, v1.37.3]
  read: [v1.18.1, v1.20.2]
