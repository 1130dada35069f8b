package cells

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/ast/astutil"
)

// Notebook knows the names that a cell can use: those of packages, and those of the cells that have been run.
type Notebook struct {
	packages *packageIndex
	executed []string // newest first
}

// NewNotebook returns a notebook whose cells import the module in a directory.
func NewNotebook(library string) *Notebook { return &Notebook{packages: newPackageIndex(library)} }

// Remember adds the declarations of a cell.
func (n *Notebook) Remember(cell string) {
	n.Forget(cell)
	n.executed = slices.Insert(n.executed, 0, cell)
}

// Forget removes the declarations of a cell.
func (n *Notebook) Forget(cell string) {
	n.executed = slices.DeleteFunc(n.executed, func(other string) bool { return other == cell })
}

// program is the package that GoNB would build for a cell.
type program struct {
	files     []*ast.File
	declared  map[string]bool // the package-level names
	info      types.Info
	scope     *types.Scope
	undefined []string
}

// parseProgram parses some sources and then the executed cells. Of each name it keeps the first declaration.
func (n *Notebook) parseProgram(sources ...string) *program {
	p := &program{declared: map[string]bool{}}
	for _, cell := range n.executed {
		sources = append(sources, wholeFile(cell))
	}
	for i, source := range sources {
		file, _ := parser.ParseFile(n.packages.files, "", source, parser.SkipObjectResolution|parser.AllErrors)
		if i > 0 {
			p.dropRedeclarations(file)
		}
		for _, declaration := range file.Decls {
			for _, name := range listDeclaredNames(declaration) {
				p.declared[name] = true
			}
		}
		p.declared["main"] = true
		p.files = append(p.files, file)
	}
	return p
}

func (p *program) dropRedeclarations(file *ast.File) {
	file.Decls = slices.DeleteFunc(file.Decls, func(declaration ast.Decl) bool {
		names := listDeclaredNames(declaration)
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !p.declared[name] })
	})
}

// listDeclaredNames returns the package-level names of a declaration. A method has none.
func listDeclaredNames(declaration ast.Decl) (names []string) {
	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		if declaration.Recv == nil {
			names = append(names, declaration.Name.Name)
		}
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// resolveImports gives each file the packages that it uses: from the imports of any cell or else, as goimports does
// for GoNB, by their names.
func (p *program) resolveImports(index *packageIndex) error {
	err := index.loadNames()
	if err != nil {
		return err
	}
	pathsByName := maps.Clone(index.pathsByName)
	for _, file := range slices.Backward(p.files) {
		for _, spec := range file.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			pathsByName[getImportName(spec, importPath)] = importPath
		}
	}
	var paths []string
	for _, file := range p.files {
		file.Decls = slices.DeleteFunc(file.Decls, isImport)
		for _, name := range listQualifiers(file) {
			importPath := pathsByName[name]
			if importPath != "" && !p.declared[name] {
				literal := &ast.BasicLit{Kind: token.STRING, Value: strconv.Quote(importPath)}
				specs := []ast.Spec{&ast.ImportSpec{Name: ast.NewIdent(name), Path: literal}}
				file.Decls = slices.Insert(file.Decls, 0, ast.Decl(&ast.GenDecl{Tok: token.IMPORT, Specs: specs}))
				paths = append(paths, importPath)
			}
		}
	}
	return index.loadExports(paths)
}

func isImport(declaration ast.Decl) bool {
	general, isGeneral := declaration.(*ast.GenDecl)
	return isGeneral && general.Tok == token.IMPORT
}

func getImportName(spec *ast.ImportSpec, importPath string) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	prefix, _, _ := module.SplitPathVersion(importPath)
	return path.Base(prefix)
}

// listQualifiers returns the distinct identifiers that precede a dot.
func listQualifiers(file *ast.File) (names []string) {
	for node := range ast.Preorder(file) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			continue
		}
		qualifier, isName := selector.X.(*ast.Ident)
		if isName && !slices.Contains(names, qualifier.Name) {
			names = append(names, qualifier.Name)
		}
	}
	return names
}

// checkTypes fills info, scope and undefined. It continues past errors, which an incomplete cell has.
func (p *program) checkTypes(files *token.FileSet, importer types.Importer) {
	p.info = types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Defs:  map[*ast.Ident]types.Object{},
		Uses:  map[*ast.Ident]types.Object{},
	}
	config := types.Config{Importer: importer, Error: func(err error) {
		_, name, isUndefined := strings.Cut(err.Error(), ": undefined: ")
		if isUndefined {
			p.undefined = append(p.undefined, name)
		}
	}}
	checked, _ := config.Check("main", files, p.files, &p.info)
	p.scope = checked.Scope()
}

// cursor is a position in a cell, with the types of all around it.
type cursor struct {
	path  []ast.Node // from the node at the position outwards
	scope *types.Scope
	info  types.Info
}

// locateCursor type-checks up to the end of head, which is the start of a cell. Cutting the cell there, and closing
// its brackets, makes a half-typed line parse.
func (n *Notebook) locateCursor(head, cell string) (cursor, error) {
	start := packageClause + asGo(head)
	p := n.parseProgram(start+closers(start), wholeFile(cell))
	last := p.files[0].FileStart + token.Pos(len(start)-1)
	nodes, _ := astutil.PathEnclosingInterval(p.files[0], last, last+1)
	err := p.resolveImports(n.packages)
	if err != nil {
		return cursor{}, err
	}
	p.checkTypes(n.packages.files, n.packages.importer)
	return cursor{nodes, p.scope.Innermost(last), p.info}, nil
}
