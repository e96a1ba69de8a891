# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.20.2
  status: not-affected
  reason: A plugin's successor replaces the endpoint, and is not refused for its path.
  read: [v1.18.1, v1.18.20, v1.20.2]
- from: v1.27.0
  to: v1.36.8
  status: not-affected
  reason: A plugin's successor is not refused for its path. What follows when an instance ends is plugin-overlap.
  read: [v1.27.3, v1.27.16, v1.28.15, v1.29.6, v1.30.14, v1.31.14, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8]
- from: v1.37.3
  to: v1.37.3
  status: affected
  reason: A plugin's successor on the same socket path is refused.
  run: [v1.37.3]
