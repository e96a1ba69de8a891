package bundle

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestGoEnvOverridesGoSettings(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "env")
	err := os.WriteFile(settings, []byte("GOPROXY=direct\nGONOPROXY=*\nGOPRIVATE=*\nGOSUMDB=sum.example.com\nGOFLAGS=-mod=vendor\nGOTOOLCHAIN=path\n"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOENV", settings)
	names := []string{"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN"}
	cmd := exec.Command("go", append([]string{"env"}, names...)...)
	cmd.Env = append(cmd.Environ(), (&Bundle{Dir: "/media/a, b|c"}).GoEnv()...)
	got, err := cmd.Output()
	const want = "file:///media/a%2C%20b%7Cc/modules,off\nnone\nnone\noff\n-mod=readonly\nlocal\n"
	if err != nil || string(got) != want {
		t.Errorf("go env gives %q (%v), want %q", got, err, want)
	}
}
