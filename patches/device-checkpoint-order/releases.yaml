# Which upstream releases have this defect. See docs/formats.md.
- from: v1.18.0
  to: v1.37.3
  status: affected
  reason: The device checkpoint is written after the lock is dropped, so an older one can replace a newer.
  run: [v1.18.1, v1.20.2, v1.27.3, v1.32.13, v1.33.13, v1.34.4, v1.35.12, v1.36.8, v1.37.3]
  read: [v1.18.20, v1.27.16, v1.28.15, v1.29.6, v1.30.14, v1.31.14]
