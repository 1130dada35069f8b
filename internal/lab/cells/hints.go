package cells

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// findMisplacedStatement explains a cell that would parse if a line %% preceded its first statement.
func findMisplacedStatement(cell string) error {
	lines := strings.Split(cell, "\n")
	if slices.ContainsFunc(lines, isCellMagic) {
		return nil
	}
	statements := slices.IndexFunc(lines, startsMain)
	rest := slices.Clone(lines)
	if statements < 0 {
		statements = len(lines)
	} else {
		rest[statements] = ""
	}
	for i := statements - 1; i >= 0; i-- {
		if parses(wholeFile(strings.Join(slices.Concat(rest[:i], []string{"%%"}, rest[i:]), "\n"))) {
			return fmt.Errorf("line %d is a statement: put the line %%%% above it. "+
				"Only import, const, var, type and func may come before %%%%", i+1)
		}
	}
	return nil
}

// ExplainUndefined returns a hint if a cell uses a name that is local to the statements of an executed cell.
func (n *Notebook) ExplainUndefined(cell string) string {
	p := n.parseProgram(wholeFile(cell))
	_ = p.resolveImports(n.packages) // Without the imports, a package's name is undefined too.
	p.checkTypes(n.packages.files, n.packages.importer)
	var locals []string
	for _, other := range n.executed {
		locals = append(locals, listLocalNames(other)...)
	}
	for _, name := range p.undefined {
		if slices.Contains(locals, name) {
			return fmt.Sprintf("%s was local to another cell, and each cell is a new program. Repeat the line that "+
				"computes it, or call notebook.Store(%[1]q, %[1]s) there and notebook.Load[TYPE](%[1]q) here.", name)
		}
	}
	return ""
}

// listLocalNames returns the names that a cell declares directly below its %%.
func listLocalNames(cell string) (names []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", wholeFile(cell), parser.SkipObjectResolution)
	for _, declaration := range file.Decls {
		function, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction || function.Name.Name != "main" || function.Body == nil {
			continue
		}
		for _, statement := range function.Body.List {
			switch statement := statement.(type) {
			case *ast.DeclStmt:
				names = append(names, listDeclaredNames(statement.Decl)...)
			case *ast.AssignStmt:
				for _, target := range statement.Lhs {
					names = append(names, types.ExprString(target))
				}
			}
		}
	}
	return names
}
