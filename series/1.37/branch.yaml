base: v1.37.3
hash: h1:pdZOIMZqh0tZRW6V/fkDfxMQqRdYKWM/IN5E26rfIk8=
released: 2026-11-25T10:39:40Z
revision: 2
build:
  cgo: false
  tags: [selinux, notest, grpcnotrace]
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
  cpu-full-cores-restart:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/129079.
  plugin-overlap:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/135437.
  allocate-hangs:
    status: affected
    reason: "Open defect: an Allocate that hangs blocks the admission of every pod (https://github.com/kubernetes/kubernetes/issues/129249). A deadline would fail a plugin that is only slow."
  force-deleted-pod:
    status: affected
    reason: "Open defect: a force-deleted pod that still runs shares its devices and CPUs with the next (https://github.com/kubernetes/kubernetes/issues/104824). Holding them would reject a successor that stock runs."
