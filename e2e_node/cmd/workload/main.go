// Command workload is the only program in the node's image. Package workload
// describes how it is steered.
package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/workload"
)

func main() {
	terminate := make(chan os.Signal, 1)
	signal.Notify(terminate, syscall.SIGTERM, syscall.SIGINT)
	if len(os.Args) < 2 {
		<-terminate
		return
	}
	code, err := run(os.Args[1:], terminate)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 125
	}
	os.Exit(code)
}

func run(args []string, terminate <-chan os.Signal) (code int, err error) {
	finish, period := args[0] == workload.Finish, 50*time.Millisecond
	if len(args) > 1 {
		if period, err = time.ParseDuration(args[1]); err != nil {
			return 0, err
		}
	}
	if err := os.Chdir(workload.Dir); err != nil {
		return 0, err
	}
	view := workload.View{Instance: rand.Text(), Started: time.Now(), Devices: devices(os.Environ())}
	if err := os.WriteFile("start.tmp", look(view), 0o644); err != nil {
		return 0, err
	}
	if err := os.Rename("start.tmp", workload.StartFile); err != nil {
		return 0, err
	}
	if exists(workload.CrashFile) {
		return 1, nil
	}
	questions, err := listen()
	if err != nil {
		return 0, err
	}
	tick := time.Tick(period)
	for {
		if text, err := os.ReadFile(workload.ExitFile); err == nil {
			if err := os.Remove(workload.ExitFile); err != nil {
				return 0, err
			}
			return strconv.Atoi(strings.TrimSpace(string(text)))
		}
		if exists(workload.CrashFile) {
			return 1, nil
		}
		switch {
		case exists(workload.HoldFile):
		case view.Terminating:
			return 128 + int(syscall.SIGTERM), nil // with 0, a pod that is killed reads Succeeded
		case finish:
			return 0, nil
		}
		select {
		case <-terminate:
			view.Terminating = true
		case conn := <-questions:
			_, _ = conn.Write(look(view)) // the client may have given up
			_ = conn.Close()
		case <-tick:
		}
	}
}

func listen() (<-chan net.Conn, error) {
	if err := os.RemoveAll(workload.Socket); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", workload.Socket)
	if err != nil {
		return nil, err
	}
	conns := make(chan net.Conn)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			conns <- conn
		}
	}()
	return conns, nil
}

// look completes the view with what can change under a running container.
func look(view workload.View) []byte {
	status, _ := os.ReadFile("/proc/self/status") // the client sees the failure as an empty cpuset
	for line := range strings.Lines(string(status)) {
		switch name, value, _ := strings.Cut(line, ":"); name {
		case "Cpus_allowed_list":
			view.CPUs = strings.TrimSpace(value)
		case "Mems_allowed_list":
			view.MemoryNodes = strings.TrimSpace(value)
		}
	}
	data, _ := json.Marshal(view) // a View always encodes
	return data
}

func devices(environ []string) map[string][]string {
	found := map[string][]string{}
	for _, variable := range environ {
		if parts := strings.SplitN(variable, "=", 3); len(parts) == 3 && strings.HasPrefix(variable, workload.DeviceEnvPrefix) {
			found[parts[1]] = slices.Sorted(strings.SplitSeq(parts[2], ","))
		}
	}
	return found
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
