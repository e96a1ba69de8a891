package cache

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// sealFile, in an entry, has two digests: of the entry's content, and of the stamps
// that its files had when that content was last read. Reading the content takes
// too long to do at each use, so it is read again only when the stamps differ.
const sealFile = ".kubequilt-seal"

// bootID is part of the stamps, since a crash can lose a file's content and keep its size and times.
var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without it, the other stamps still count
	return string(id)
})

// isSound reports whether an entry is as it was filled. One from a version
// that wrote no seal is sealed now, if its kind can tell that it is whole.
func isSound(kindName, dir string) bool {
	sealed, err := os.ReadFile(filepath.Join(dir, sealFile))
	if errors.Is(err, fs.ErrNotExist) {
		if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == kindName }); i < 0 || !kinds[i].programs || !hasWholePrograms(dir) {
			return false
		}
		_ = seal(dir) // a read-only cache still works
		return true
	}
	wantContent, wantStamps, _ := strings.Cut(string(sealed), " ")
	stamps, err := digestFiles(dir, writeStamp)
	if err != nil {
		return false
	}
	if stamps = Key(stamps, bootID()); stamps == wantStamps {
		return true
	}
	if content, err := digestFiles(dir, writeContent); err != nil || content != wantContent {
		return false
	}
	_ = writeSeal(dir, wantContent, stamps) // if it cannot be written, the next run reads the content again
	return true
}

func seal(dir string) error {
	stamps, stampsErr := digestFiles(dir, writeStamp) // first, so that a change meanwhile shows later
	content, err := digestFiles(dir, writeContent)
	if err := errors.Join(stampsErr, err); err != nil {
		return err
	}
	return writeSeal(dir, content, Key(stamps, bootID()))
}

func writeSeal(dir, content, stamps string) error {
	f, err := os.CreateTemp(dir, sealFile+".*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(content + " " + stamps)
	if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), filepath.Join(dir, sealFile))
}

// walkFiles visits all of an entry but its directories and its seal.
func walkFiles(dir string, visit func(path string, info fs.FileInfo) error) error {
	seals := filepath.Join(dir, sealFile)
	return filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, seals) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(path, info)
	})
}

func digestFiles(dir string, describe func(w io.Writer, path string, info fs.FileInfo) error) (string, error) {
	h := sha256.New()
	err := walkFiles(dir, func(path string, info fs.FileInfo) error {
		_, _ = fmt.Fprintf(h, "%q %o %d\n", path[len(dir):], info.Mode()&(fs.ModeType|0o100), info.Size()) // a hash cannot fail
		return describe(h, path, info)
	})
	return hex.EncodeToString(h.Sum(nil)), err
}

// writeStamp writes the time of the file's last change of any kind, which no program can set back.
func writeStamp(w io.Writer, path string, _ fs.FileInfo) error {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, stat.Ino, stat.Ctim.Nano())
	return err
}

func writeContent(w io.Writer, path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		target, err := os.Readlink(path) // anything but a link is damage
		_, _ = io.WriteString(w, target) // a hash cannot fail
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, f)
	return err
}

// hasWholePrograms reports whether dir has a program, and no program or library that is cut short.
func hasWholePrograms(dir string) bool {
	found := false
	err := walkFiles(dir, func(path string, info fs.FileInfo) error {
		executable := info.Mode()&0o100 != 0
		if !info.Mode().IsRegular() || !executable && !strings.Contains(info.Name(), ".so.") {
			return nil
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		if start := make([]byte, 2); executable {
			if _, err := f.ReadAt(start, 0); err == nil && string(start) == "#!" {
				return nil
			}
		}
		program, err := elf.NewFile(f)
		if err != nil {
			return err
		}
		for _, section := range program.Sections {
			if section.Type != elf.SHT_NOBITS && section.Offset+section.FileSize > uint64(info.Size()) {
				return io.ErrUnexpectedEOF
			}
		}
		found = found || executable
		return nil
	})
	return found && err == nil
}

// replaceFiles gives dir the files of staged, and no others. It replaces them one by
// one, so that a run that is using the entry never finds a sound file missing.
func replaceFiles(dir, staged string) error {
	fresh, freshErr := os.ReadDir(staged)
	old, err := os.ReadDir(dir)
	if err := errors.Join(freshErr, err); err != nil {
		return err
	}
	unwanted := map[string]fs.DirEntry{}
	for _, entry := range old {
		unwanted[entry.Name()] = entry
	}
	for _, entry := range fresh {
		from, to := filepath.Join(staged, entry.Name()), filepath.Join(dir, entry.Name())
		switch was := unwanted[entry.Name()]; {
		case was != nil && was.IsDir() && entry.IsDir():
			err = replaceFiles(to, from)
		case was != nil && was.IsDir() != entry.IsDir():
			err = errors.Join(os.RemoveAll(to), os.Rename(from, to))
		default:
			err = os.Rename(from, to)
		}
		if err != nil {
			return err
		}
		delete(unwanted, entry.Name())
	}
	for name := range unwanted {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
	}
	return err
}
