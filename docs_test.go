package pinnlab

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// snippetVariables declares, for each page, the variables whose fields or methods its snippets use without defining.
var snippetVariables = map[string]string{
	"hysteresis.md":     "var model *hysteresis.Model; var stepper *hysteresis.Stepper",
	"identification.md": "var model *flow.Model",
	"library.md":        "var problem pde.Problem",
}

var (
	goSnippet = regexp.MustCompile("(?s)```go\n(.*?)```")
	undefined = regexp.MustCompile(`^undefined: (\w+)$`)
)

type loadedPackages map[string]*types.Package

func (p loadedPackages) Import(path string) (*types.Package, error) {
	if p[path] == nil {
		return nil, fmt.Errorf("%s is not among the packages that snippets may import", path)
	}
	return p[path], nil
}

// TestDocSnippetsTypeCheck checks each Go block of the manual. A block is a whole program or a function body. In a body,
// a variable that is not defined stands for the reader's own value, provided that it is only passed on.
func TestDocSnippetsTypeCheck(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes},
		"./pinnlib/...", "./datasets", "context", "fmt", "log", "math", "math/rand/v2", "os",
		"github.com/gomlx/gomlx/core/graph")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading the packages failed: %v", err)
	}
	importer, header := loadedPackages{}, "package snippet;"
	for _, p := range loaded {
		if !strings.Contains(p.PkgPath, "/internal/") && p.Name != "main" && p.Name != "simulate" {
			header += fmt.Sprintf("import %q;", p.PkgPath)
		}
		importer[p.PkgPath] = p.Types
	}
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range goSnippet.FindAllSubmatchIndex(text, -1) {
			snippet := string(text[match[2]:match[3]])
			source := fmt.Sprintf("//line %s:%d\n%s", page, 1+strings.Count(string(text[:match[2]]), "\n"), snippet)
			isProgram := strings.HasPrefix(snippet, "package ")
			if !isProgram {
				source = fmt.Sprintf("%s var ctx context.Context; var err error; %s\nfunc _() {\n%s}",
					header, snippetVariables[filepath.Base(page)], source)
			}
			checkSnippet(t, source, isProgram, importer)
		}
	}
}

func checkSnippet(t *testing.T, source string, isProgram bool, importer types.Importer) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		t.Error(err)
		return
	}
	config := types.Config{Importer: importer, Error: func(err error) {
		message := err.(types.Error).Msg //nolint:errorlint // Config.Error documents this type.
		name := undefined.FindStringSubmatch(message)
		isInput := name != nil && !regexp.MustCompile(`\b`+name[1]+`[.(]`).MatchString(source)
		isUnused := strings.Contains(message, "and not used")
		if isProgram || !isInput && !isUnused {
			t.Error(err)
		}
	}}
	_, _ = config.Check("snippet", files, []*ast.File{file}, nil) // config.Error has reported each error
}
