base: v1.20.2
hash: h1:EsQROw+yFsDMfjEHp52cKs4JVI6lAHA2SHGAF88cK7s=
released: 2021-01-13T13:19:01Z
revision: 2
build:
  cgo: true
  tags: [selinux, notest, providerless]
  deviations:
    - The providerless tag leaves out the in-tree volume plugins awsElasticBlockStore, azureDisk, azureFile, cinder, gcePersistentDisk and vsphereVolume.
    - It also leaves out the in-tree cloud providers aws, azure, gce, openstack and vsphere, and the registry credentials for Azure.
    - A current Go refuses certificates that are signed with SHA-1, or that name their host only in the Common Name. Upstream's build accepts the first, and the second with GODEBUG=x509ignoreCN=0.
    - reflect2 is v1.0.2 and json-iterator is v1.1.12, since the versions that upstream pins crash on a current Go.
needs:
  cri: v1alpha2
omitted:
  running-container-detection:
    status: not-affected
    reason: A checkpointed pod is admitted without a check of its devices, so it survives a restart.
  running-pod-detection:
    status: not-affected
    reason: A checkpointed pod is admitted without a check of its devices, so it survives a restart.
  retryable-admission:
    status: affected
    reason: After a reboot a new pod fails for good, and a checkpointed one starts with no plugin (https://github.com/kubernetes/kubernetes/issues/109595). The fix relies on the pod workers of 1.27.
  device-vanished-panic:
    status: not-affected
    reason: Up to 1.32 the devices are held by value, so one that has gone is no nil pointer.
  cpu-restart-shared:
    status: not-affected
    reason: This release does not remember which cpusets it has applied.
  cpu-empty-pool-restart:
    status: not-affected
    reason: The option strict-cpu-reservation exists only from 1.32.
  runtime-list-retry:
    status: not-affected
    reason: The errors of the runtime's lists are dropped here too, but admission does not depend on the lists.
  memory-init-restart:
    status: not-affected
    reason: This release has no memory manager.
  zero-device-request:
    status: not-affected
    reason: This release returns for a request of 0 before it looks at the devices.
  cpu-full-cores-restart:
    status: not-affected
    reason: The option full-pcpus-only exists only from 1.22.
  allocation-state-damaged:
    status: not-affected
    reason: This release keeps no record of pod allocations.
  pinning-state-damaged:
    status: affected
    reason: A damaged cpu_manager_state stops every start. Read from source; the fix has not been ported.
  memory-checkpoint-atomic:
    status: not-affected
    reason: This release has no memory manager.
  machine-changed:
    status: affected
    reason: The static CPU policy refuses state for other CPUs. Read from source; the fix has not been ported.
  running-pod-readmission:
    status: affected
    reason: A restart checks node labels for running pods too. Read from source; the fix has not been ported.
  pod-level-restart:
    status: not-affected
    reason: The managers allocate at pod level only from 1.36.
  plugin-same-socket:
    status: not-affected
    reason: A successor replaces the endpoint, and is not refused for its path.
  cpu-full-cores-reuse:
    status: not-affected
    reason: The option full-pcpus-only exists only from 1.22.
  stale-allocate-answer:
    status: affected
    reason: A container with checkpointed devices gets the checkpointed answer, also after a reboot. Read from source; the fix has not been ported.
  plugin-call-retry:
    status: affected
    reason: An error of a plugin's call fails the admission for good. Read from source; the fix has not been ported.
  static-pod-retry:
    status: affected
    reason: Stale holders are freed only once all sources are seen, and a rejected static pod is not tried again. Read from source; the fix has not been ported.
  plugin-overlap:
    status: affected
    reason: The end of an old instance does no harm, but that of the newest leaves an older one unused. Read from source; the fix relies on the plugin clients of 1.25.
  cpu-init-leak:
    status: affected
    reason: A container need not take the CPUs that its init containers hand on. Read from source; the fix has not been ported.
  cpu-init-placement:
    status: affected
    reason: A container's hints must include the CPUs that its init containers hand on. Read from source; the fix has not been ported.
  allocate-hangs:
    status: affected
    reason: "Open defect: an Allocate that hangs blocks the admission of every pod (https://github.com/kubernetes/kubernetes/issues/129249). A deadline would fail a plugin that is only slow. Read from source."
  force-deleted-pod:
    status: affected
    reason: "Open defect: a force-deleted pod that still runs shares its devices and CPUs with the next (https://github.com/kubernetes/kubernetes/issues/104824). Holding them would reject a successor that stock runs. Read from source."
