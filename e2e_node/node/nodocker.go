package node

import (
	"io"
	"net"
	"net/http"
)

// answerForDocker speeds up the start of some kubelets, whose cAdvisor spends five seconds asking an absent
// Docker for its root directory. The answer has that directory but no version, so cAdvisor still goes on without
// Docker. The socket is in the sandbox's own /run.
func answerForDocker(minor int) error {
	if minor < 19 || minor > 23 {
		return nil
	}
	listener, err := net.Listen("unix", "/run/docker.sock")
	if err != nil {
		return err
	}
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"DockerRootDir": "/var/lib/docker"}`)
		}))
	}()
	return nil
}
