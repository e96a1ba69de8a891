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
  allocation-state-damaged:
    status: affected
    reason: A damaged allocated_pods_state panics the kubelet. Read from source; the fix has not been ported.
  pinning-state-damaged:
    status: affected
    reason: A damaged CPU or memory state file stops every start. Read from source; the fix has not been ported.
  memory-checkpoint-atomic:
    status: affected
    reason: The machine state and the blocks are written one after the other. Read from source; the fix has not been ported.
  machine-changed:
    status: affected
    reason: The static policies refuse state for other CPUs or memory. Read from source; the fix has not been ported.
  running-pod-readmission:
    status: affected
    reason: A restart checks node labels for running pods too. Read from source; the fix has not been ported.
  plugin-same-socket:
    status: affected
    reason: A successor is accepted, but clients are known by resource name only, so the end of the old instance disconnects it. Read from source; the fix has not been ported.
  pod-resources-startup:
    status: affected
    reason: List does not ask whether the sources of pods have been seen. Read from source; the fix has not been ported.
  cpu-full-cores-reuse:
    status: affected
    reason: The check for free cores leaves out the reusable ones. Read from source; the fix has not been ported.
  device-checkpoint-order:
    status: affected
    reason: The snapshot is written after the lock is dropped. Read from source; the fix has not been ported.
  stale-allocate-answer:
    status: affected
    reason: A container with checkpointed devices gets the checkpointed answer, also after a reboot. Read from source; the fix has not been ported.
  plugin-call-retry:
    status: affected
    reason: An error of a plugin's call fails the admission for good. Read from source; the fix has not been ported.
  static-pod-retry:
    status: affected
    reason: Stale holders are freed only once all sources are seen, and a rejected static pod is not tried again. Read from source; the fix has not been ported.
  allocate-hangs:
    status: affected
    reason: "Open defect: an Allocate that hangs blocks the admission of every pod (https://github.com/kubernetes/kubernetes/issues/129249). A deadline would fail a plugin that is only slow. Read from source."
  force-deleted-pod:
    status: affected
    reason: "Open defect: a force-deleted pod that still runs shares its devices and CPUs with the next (https://github.com/kubernetes/kubernetes/issues/104824). Holding them would reject a successor that stock runs. Read from source."
