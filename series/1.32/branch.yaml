base: v1.32.13
hash: h1:5TGYdZ6YZqdp6h/Rp1vX/4TIoybMPdgv97LCZCtPuNQ=
released: 2026-02-27T00:14:55Z
revision: 2
build:
  cgo: false
  tags: [selinux, notest]
  deviations:
    - Built without cgo, so the binary is static and resolves names and users with Go's own code.
omitted:
  cpu-restart:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/90377.
  device-allocation-race:
    status: upstream
    reason: Fixed in 1.30; see https://github.com/kubernetes/kubernetes/issues/119561.
  running-container-detection:
    status: upstream
    reason: Fixed in v1.27.6; see https://github.com/kubernetes/kubernetes/issues/118559.
  device-vanished-panic:
    status: not-affected
    reason: Up to 1.32 the devices are held by value, so one that has gone is no nil pointer.
