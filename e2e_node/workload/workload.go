// Package workload is what the node and the program in its containers agree on.
//
// Each container has a directory of the node mounted at Dir. The node steers
// the program with files there, and asks it what it sees through a socket.
package workload

import "time"

// Dir is the container's control directory, as the container sees it.
const Dir = "/control"

// The files of a control directory.
const (
	// ExitFile holds an exit code. The program removes the file and exits.
	ExitFile = "exit"
	// CrashFile makes the program exit with code 1 for as long as it exists.
	CrashFile = "crash"
	// HoldFile keeps the program from exiting for as long as it exists, unless
	// ExitFile or CrashFile says so.
	HoldFile = "hold"
	// StartFile holds the View that the newest instance had when it started.
	StartFile = "start.json"
	// Socket answers each connection with the current View.
	Socket = "view.sock"
)

// The program's first argument. With none, it is a sandbox's pause process.
// A second one, such as 200ms, says how often it looks at its files.
const (
	Serve  = "serve"  // run until told to stop
	Finish = "finish" // exit with code 0 at once, as an init container does
)

// DeviceEnvPrefix starts the name of each variable through which a device
// plugin tells a container its devices. The value is RESOURCE=ID,ID.
const DeviceEnvPrefix = "KUBEQUILT_DEVICES_"

// View is what a container sees from inside.
type View struct {
	Instance    string              // differs for every start of the container
	Started     time.Time           // when its program began
	CPUs        string              // its cpuset, such as "0-1"
	MemoryNodes string              // the NUMA nodes that it may allocate on
	Devices     map[string][]string // sorted IDs by resource
	Terminating bool                // it has had SIGTERM
}
