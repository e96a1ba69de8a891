package bundle

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
)

func TestUseOverridesGoSettings(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "env")
	err := os.WriteFile(settings, []byte("GOPROXY=direct\nGONOPROXY=*\nGOPRIVATE=*\nGOSUMDB=sum.example.com\nGOFLAGS=-mod=vendor\nGOTOOLCHAIN=path\n"), 0o644)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOENV", settings)
	names := []string{"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN"}
	for _, name := range append([]string{EnvDir, host.EnvDebs}, names...) {
		t.Setenv(name, "") // and back afterwards
	}

	if err := (&Bundle{Dir: "/media/a, b|c"}).Use(); err != nil {
		t.Fatal(err)
	}
	got, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	const want = "file:///media/a%2C%20b%7Cc/modules,off\nnone\nnone\noff\n-mod=readonly\nlocal\n"
	if err != nil || string(got) != want {
		t.Errorf("go env gives %q (%v), want %q", got, err, want)
	}
}
