package packaging

import (
	"bytes"
	"embed"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/goreleaser/nfpm/v2"
	"github.com/goreleaser/nfpm/v2/deb"
	"github.com/goreleaser/nfpm/v2/files"
	"github.com/goreleaser/nfpm/v2/rpm"
)

//go:embed files/*.sh
var scripts embed.FS

// native makes a deb or an rpm.
func (bin *Binary) native(format Format) (name string, data []byte, err error) {
	info := &nfpm.Info{
		Name: bin.name(), Version: bin.upstreamVersion(), Release: bin.revision(), VersionSchema: "none",
		Arch: bin.Arch, Platform: "linux", Section: "net", Priority: "optional",
		Maintainer: bin.Maintainer, Homepage: homepage, License: license,
		Description: bin.description(), MTime: bin.date, DisableGlobbing: true,
	}
	var packager nfpm.Packager = deb.Default
	if format == RPM {
		packager = rpm.DefaultRPM
		info.RPM.Summary, info.RPM.BuildHost = bin.summary(), "localhost" // otherwise nfpm writes this machine's name
	} else {
		info.Description = bin.summary() + "\n" + info.Description
	}
	if info.Depends, info.Recommends, err = bin.dependencies(format); err != nil {
		return "", nil, err
	}
	if upstream := string(bin.Component); bin.displacesUpstream(format) {
		info.Conflicts, info.Provides = []string{upstream}, []string{upstream + " = " + bin.PackageVersion()}
		if format == Deb {
			info.Replaces, info.Provides = []string{upstream}, []string{upstream + " (= " + bin.PackageVersion() + ")"}
		}
	}

	scratch, err := os.MkdirTemp("", "kubequilt-package-")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := stage(info, bin.contents(format), scratch); err != nil {
		return "", nil, err
	}
	if bin.managesService(format) {
		if info.Scripts, err = stageScripts(format, scratch); err != nil {
			return "", nil, err
		}
	}
	var out bytes.Buffer
	if err := packager.Package(nfpm.WithDefaults(info), &out); err != nil {
		return "", nil, err
	}
	return packager.ConventionalFileName(info), out.Bytes(), nil
}

// stage adds the files to info. nfpm reads them only from a disk.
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
	return nil
}

// stageScripts writes out the scripts that look after the kubelet's service.
func stageScripts(format Format, scratch string) (nfpm.Scripts, error) {
	at := func(name string) string { return filepath.Join(scratch, "files", name) }
	staged := nfpm.Scripts{PostInstall: at("deb-postinst.sh"), PreRemove: at("deb-prerm.sh"), PostRemove: at("deb-postrm.sh")}
	if format == RPM {
		staged = nfpm.Scripts{PostInstall: at("rpm-post.sh"), PreRemove: at("rpm-preun.sh")}
	}
	return staged, os.CopyFS(scratch, scripts)
}
