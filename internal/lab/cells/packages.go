package cells

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// packageIndex finds the packages of a module and of the standard library. It compiles only those that cells use.
type packageIndex struct {
	moduleDirectory string

	files       *token.FileSet
	importer    types.Importer
	pathsByName map[string]string
	exportFiles map[string]string // by import path; empty for a package that does not build
}

func newPackageIndex(moduleDirectory string) *packageIndex {
	index := &packageIndex{moduleDirectory: moduleDirectory, files: token.NewFileSet(), exportFiles: map[string]string{}}
	index.importer = importer.ForCompiler(index.files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(index.exportFiles[path])
	})
	return index
}

// listPackages returns the import path and one more field of each package that go list finds for the arguments.
func (index *packageIndex) listPackages(field string, arguments ...string) (rows [][]string, err error) {
	list := exec.Command("go", append([]string{"list", "-e", "-f", "{{.ImportPath}}\t{{." + field + "}}"}, arguments...)...)
	list.Dir = index.moduleDirectory
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("listing the packages in %s: %w", index.moduleDirectory, err)
	}
	for line := range strings.Lines(string(output)) {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return rows, nil
}

// loadNames fills pathsByName, once. Of two packages with one name, the module's comes before the standard library's.
func (index *packageIndex) loadNames() error {
	if index.pathsByName != nil {
		return nil
	}
	rows, err := index.listPackages("Name", "-find", "std", "./pinnlib/...", "./datasets")
	if err != nil {
		return err
	}
	index.pathsByName = map[string]string{}
	for _, row := range rows {
		path, name := row[0], row[1]
		elements := strings.Split(path, "/")
		// go list sorts each pattern's packages, so math/rand/v2 replaces crypto/rand and math/rand.
		if name != "main" && name != "" && !slices.Contains(elements, "internal") && elements[0] != "vendor" {
			index.pathsByName[name] = path
		}
	}
	return nil
}

// loadExports makes the packages at some import paths available to the importer.
func (index *packageIndex) loadExports(paths []string) error {
	var missing []string
	for _, path := range paths {
		if index.exportFiles[path] == "" && path != "" && path != "unsafe" {
			missing = append(missing, path)
		}
	}
	if missing == nil {
		return nil
	}
	rows, err := index.listPackages("Export", append([]string{"-export", "--"}, missing...)...)
	for _, row := range rows {
		index.exportFiles[row[0]] = row[1]
	}
	return err
}
