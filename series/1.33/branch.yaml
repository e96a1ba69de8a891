base: v1.33.13
hash: h1:bmH31xUdSzeA5vk0wZAK9MZp11mdLuzUSeKk0qN3hPQ=
released: 2026-06-11T16:59:07Z
revision: 1
build:
  cgo: false
  tags: [selinux, notest]
  deviations:
    - Built without cgo, so the binary is static and resolves names and users with Go's own code.
omitted:
  cpu-restart:
    status: upstream
    reason: A container keeps its CPUs after an exit (https://github.com/kubernetes/kubernetes/pull/90377) and after a failed update.
  device-allocation-race:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/119561.
  device-vanished-panic:
    status: not-affected
    reason: Devices are held by value, so one that has gone is no nil pointer.
  pod-level-restart:
    status: not-affected
    reason: The managers allocate at pod level only from 1.36.
  running-container-detection:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/118635, in v1.27.6 and from 1.28.
  plugin-same-socket:
    status: not-affected
    reason: A successor is not refused for its path. What follows when an instance ends is plugin-overlap.
  allocate-hangs:
    status: affected
    reason: "Open defect: an Allocate that hangs blocks the admission of every pod (https://github.com/kubernetes/kubernetes/issues/129249). A deadline would fail a plugin that is only slow."
  force-deleted-pod:
    status: affected
    reason: "Open defect: a force-deleted pod that still runs shares its devices and CPUs with the next (https://github.com/kubernetes/kubernetes/issues/104824). Holding them would reject a successor that stock runs."
