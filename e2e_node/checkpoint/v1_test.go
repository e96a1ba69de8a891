package checkpoint

import (
	"strings"
	"testing"
)

// The checkpoint package of v1.18.1 wrote this.
const written = `{"Data":{"PodDeviceEntries":[` +
	`{"PodUID":"pod","ContainerName":"app","ResourceName":"example.com/gpu","DeviceIDs":["gpu1","gpu0"],"AllocResp":"ChEKBEdQVVMSCWdwdTEsZ3B1MA=="},` +
	`{"PodUID":"pod","ContainerName":"app","ResourceName":"example.com/nic","DeviceIDs":["nic0"],"AllocResp":""}],` +
	`"RegisteredDevices":{"example.com/fpga":[],"example.com/gpu":["gpu0","gpu1","gpu2"],"example.com/nic":["nic0"]}},"Checksum":4092808875}`

func TestToV1WritesWhatTheOldKubeletWrote(t *testing.T) {
	v2 := strings.NewReplacer(
		`["gpu1","gpu0"]`, `{"0":["gpu1"],"1":["gpu0","gpu1"]}`,
		`"DeviceIDs":["nic0"]`, `"DeviceIDs":{"-1":["nic0"]}`,
		"4092808875", "1",
	).Replace(written)
	got, err := ToV1([]byte(v2))
	if err != nil || string(got) != written {
		t.Errorf("ToV1 = %s, %v; want %s", got, err, written)
	}
}

func TestToV1RefusesV1(t *testing.T) {
	if got, err := ToV1([]byte(written)); err == nil {
		t.Errorf("ToV1 = %s; want an error", got)
	}
}
