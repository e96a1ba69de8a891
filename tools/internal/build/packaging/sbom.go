package packaging

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/google/uuid"
	"golang.org/x/mod/modfile"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// sbom describes the binary in the package that has this name and digest.
func (bin *Binary) sbom(name, sum string) ([]byte, error) {
	goVersion, _, _ := strings.Cut(strings.TrimPrefix(bin.info.GoVersion, "go"), " ") // experiments follow it
	components := []cdx.Component{library(&debug.Module{Path: "stdlib", Version: goVersion})}
	for _, m := range bin.info.Deps {
		components = append(components, library(m))
	}
	// Scanners match advisories against this list, and not against the pedigree.
	base := library(&debug.Module{Path: source.Module, Version: bin.release.Base})
	base.BOMRef, base.Description = source.Module, "The release that the patches apply to."
	components = append(components, base)
	var refs []string
	for _, c := range components {
		refs = append(refs, c.BOMRef)
	}

	bom := cdx.NewBOM()
	bom.SerialNumber = uuid.NewSHA1(uuid.NameSpaceURL, []byte(homepage+"/"+sum)).URN()
	bom.Metadata = &cdx.Metadata{Timestamp: bin.date.Format(time.RFC3339), Component: &cdx.Component{
		BOMRef: bin.name(), Type: cdx.ComponentTypeApplication, Name: bin.name(), Version: bin.Version, Description: bin.summary(),
		PackageURL:         moduleURL(source.Module, bin.Version) + "#cmd/" + string(bin.Component),
		Hashes:             sha256Hashes(bin.digest),
		Licenses:           &cdx.Licenses{{License: &cdx.License{ID: license}}},
		Pedigree:           bin.pedigree(),
		ExternalReferences: &[]cdx.ExternalReference{{Type: cdx.ERTypeDistribution, URL: name, Hashes: sha256Hashes(sum)}},
	}}
	bom.Components = &components
	bom.Dependencies = &[]cdx.Dependency{{Ref: bin.name(), Dependencies: &refs}}
	var out bytes.Buffer
	err := cdx.NewBOMEncoder(&out, cdx.BOMFileFormatJSON).SetPretty(true).EncodeVersion(bom, cdx.SpecVersion1_6)
	return out.Bytes(), err
}

// pedigree is the base and the patches that make the binary from it.
func (bin *Binary) pedigree() *cdx.Pedigree {
	base := library(&debug.Module{Path: source.Module, Version: bin.release.Base, Sum: bin.release.Hash})
	if origin := bin.release.Source.Origin(); origin != nil {
		base.Properties = &[]cdx.Property{{Name: "kubequilt:source:digest", Value: origin.Digest}}
	}
	patches := []cdx.Patch{}
	for _, e := range bin.release.Entries {
		patches = append(patches, pedigreePatch(e))
	}
	return &cdx.Pedigree{Ancestors: &[]cdx.Component{base}, Patches: &patches, Notes: bin.description()}
}

func pedigreePatch(e *series.Entry) cdx.Patch {
	kind := cdx.PatchTypeUnofficial
	issue := cdx.Issue{Type: cdx.IssueTypeDefect, ID: e.Fix, Name: e.Fix, Description: plain(e.Patch.Subject)}
	links := []string{}
	for _, trailer := range e.Patch.Trailers() {
		if trailer.Key == series.TrailerStatus && strings.HasPrefix(trailer.Value, "Backport") {
			kind = cdx.PatchTypeBackport
		}
		if link, err := url.Parse(trailer.Value); err == nil && trailer.Key == series.TrailerIssue && link.Scheme == "https" {
			links = append(links, link.String())
		}
	}
	if len(links) > 0 {
		issue.References = &links
	}
	text := &cdx.AttachedText{ContentType: "text/x-diff", Encoding: "base64", Content: base64.StdEncoding.EncodeToString(e.Patch.Format())}
	return cdx.Patch{Type: kind, Diff: &cdx.Diff{URL: (&url.URL{Path: e.File()}).String(), Text: text}, Resolves: &[]cdx.Issue{issue}}
}

// library is the module that was compiled for m.
func library(m *debug.Module) cdx.Component {
	c := cdx.Component{Type: cdx.ComponentTypeLibrary, BOMRef: moduleURL(m.Path, m.Version)}
	switch {
	case m.Replace != nil && modfile.IsDirectoryPath(m.Replace.Path):
		c.Description = "Built from a directory of the patched source, not from the published module."
	case m.Replace != nil:
		m = m.Replace
	}
	c.Name, c.Version, c.PackageURL = m.Path, m.Version, moduleURL(m.Path, m.Version)
	if m.Sum != "" { // it is not the hash of a file, so it does not belong in Hashes
		c.Properties = &[]cdx.Property{{Name: "kubequilt:go:sum", Value: m.Sum}}
	}
	return c
}

func moduleURL(path, version string) string {
	return "pkg:golang/" + path + "@" + url.QueryEscape(version)
}

func sha256Hashes(sum string) *[]cdx.Hash {
	return &[]cdx.Hash{{Algorithm: cdx.HashAlgoSHA256, Value: sum}}
}
