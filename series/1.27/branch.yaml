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
    - The providerless tag leaves out the in-tree cloud providers and their volume and credential plugins.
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
