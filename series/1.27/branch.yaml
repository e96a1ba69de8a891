base: v1.27.3
hash: h1:gwufSj7y6X18Q2Gl8v4Ev+AJHdzWkG7A8VNFffS9vu0=
released: 2023-06-14T09:47:38Z
revision: 2
build:
  cgo: false
  tags: [selinux, notest, providerless]
  testTags:
    pkg/kubelet: [selinux, notest] # its tests import a cloud volume plugin
  deviations:
    - Built without cgo, so the binary is static and resolves names and users with Go's own code.
    - The providerless tag leaves out the in-tree volume plugins rbd (Ceph), portworxVolume, azureFile, gcePersistentDisk and vsphereVolume.
    - It also leaves out the in-tree cloud providers azure, gce and vsphere, and the registry credentials for Azure.
omitted:
  cpu-restart:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/90377.
  device-vanished-panic:
    status: not-affected
    reason: Up to 1.32 the devices are held by value, so one that has gone is no nil pointer.
  stale-active-pods:
    status: not-affected
    reason: This release lists the active pods under the lock.
  cpu-empty-pool-restart:
    status: not-affected
    reason: The option strict-cpu-reservation exists only from 1.32.
  device-checkpoint-v1:
    status: upstream
    reason: Fixed by https://github.com/kubernetes/kubernetes/pull/102882, whose reader puts every device on NUMA node 0.
  pod-level-restart:
    status: not-affected
    reason: The managers allocate at pod level only from 1.36.
  plugin-same-socket:
    status: not-affected
    reason: A successor is not refused for its path. What follows when an instance ends is plugin-overlap.
  allocate-hangs:
    status: affected
    reason: "Open defect: an Allocate that hangs blocks the admission of every pod (https://github.com/kubernetes/kubernetes/issues/129249). A deadline would fail a plugin that is only slow."
  force-deleted-pod:
    status: affected
    reason: "Open defect: a force-deleted pod that still runs shares its devices and CPUs with the next (https://github.com/kubernetes/kubernetes/issues/104824). Holding them would reject a successor that stock runs."
