package packaging

import (
	"bytes"
	_ "embed" // for the scripts
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/goreleaser/nfpm/v2"
	"github.com/goreleaser/nfpm/v2/deb"
	"github.com/goreleaser/nfpm/v2/files"
	"github.com/goreleaser/nfpm/v2/rpm"
)

var (
	//go:embed files/installed.sh
	installedScript []byte
	//go:embed files/removing.sh
	removingScript []byte
)

// native makes a deb or an rpm.
func (k *Kubelet) native(format Format) (name string, data []byte, err error) {
	info := &nfpm.Info{
		Name: packageName, Version: k.upstreamVersion(), Release: k.revision(), VersionSchema: "none",
		Arch: k.Arch, Platform: "linux", Section: "net", Priority: "optional",
		Maintainer: k.Maintainer, Homepage: homepage, License: license,
		Description: k.description(), MTime: k.date, DisableGlobbing: true,
	}
	var packager nfpm.Packager = deb.Default
	if format == RPM {
		packager = rpm.DefaultRPM
		info.RPM.Summary, info.RPM.BuildHost = summary, "localhost" // otherwise nfpm writes this machine's name
	} else {
		info.Description = summary + "\n" + info.Description
	}
	if info.Depends, info.Recommends, err = k.dependencies(format); err != nil {
		return "", nil, err
	}

	scratch, err := os.MkdirTemp("", "kubequilt-package-")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := stage(info, k.contents(format), scratch); err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	if err := packager.Package(nfpm.WithDefaults(info), &out); err != nil {
		return "", nil, err
	}
	return packager.ConventionalFileName(info), out.Bytes(), nil
}

// stage adds the files and the scripts to info. nfpm reads them only from a disk.
func stage(info *nfpm.Info, contents []file, scratch string) error {
	for i, f := range contents {
		content := &files.Content{Destination: "/" + f.path, Type: files.TypeDir, FileInfo: &files.ContentFileInfo{Mode: f.mode.Perm(), MTime: info.MTime}}
		info.Contents = append(info.Contents, content)
		if f.mode.IsDir() {
			continue
		}
		content.Source, content.Type = filepath.Join(scratch, strconv.Itoa(i)), files.TypeFile
		if f.config {
			content.Type = files.TypeConfigNoReplace
		}
		if err := os.WriteFile(content.Source, f.data, 0o600); err != nil {
			return err
		}
	}
	info.Scripts = nfpm.Scripts{PostInstall: filepath.Join(scratch, "installed"), PreRemove: filepath.Join(scratch, "removing")}
	return errors.Join(os.WriteFile(info.Scripts.PostInstall, installedScript, 0o600), os.WriteFile(info.Scripts.PreRemove, removingScript, 0o600))
}
