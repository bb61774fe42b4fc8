package cli

import (
	"io"
	"os"
	"path/filepath"

	"sigtest/harness/audit"
)

// specFolder gives the folder that the spec is read in, and sets the way from
// there to the current one.
func specFolder(a *audit.Audit, path string) (string, error) {
	here, err := os.Getwd()
	if err != nil || path == "" {
		return here, err
	}
	folder, _ := filepath.Abs(filepath.Dir(path))
	a.Dir, err = filepath.Rel(folder, here)
	return folder, err
}

// savedFile is the file of --save, which replaces only a spec that nobody has edited.
func savedFile(path string) outputFile {
	untouched := func(old []byte) bool { return audit.Untouched(string(old)) }
	return outputFile{label: "--save " + path, path: path,
		content: content{name: "as check wrote it", matches: untouched, isSpec: true}}
}

func save(path, text string) error {
	return savedFile(path).write(func(w io.Writer) error {
		_, err := io.WriteString(w, audit.Seal(text))
		return err
	})
}
