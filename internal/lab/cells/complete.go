package cells

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/types/typeutil"
)

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Complete returns the names that could stand at the cursor, which lies between before and after.
// typed is the end of before that they would replace.
func (n *Notebook) Complete(before, after string) (names []string, typed string, err error) {
	typed = before[len(strings.TrimRightFunc(before, inName)):]
	// The underscore gives the parser a name, where none is typed yet.
	at, err := n.locateCursor(before+"_", before+after)
	if err != nil {
		return nil, typed, err
	}
	for _, name := range at.candidates(slices.Collect(maps.Keys(n.packages.pathsByName))) {
		placeholder := name == typed+"_"
		if !placeholder && strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), typed, nil
}

func (at cursor) candidates(packageNames []string) []string {
	_, isName := at.path[0].(*ast.Ident)
	if !isName {
		return nil
	}
	switch parent := at.path[1].(type) {
	case *ast.SelectorExpr:
		return at.members(parent.X)
	case *ast.CompositeLit:
		names := fields(at.info.TypeOf(parent), false)
		if len(names) > 0 {
			return names
		}
	}
	names := packageNames
	for scope := at.scope; scope != nil; scope = scope.Parent() {
		names = append(names, scope.Names()...)
	}
	return names
}

// members lists what can follow an expression and a dot.
func (at cursor) members(of ast.Expr) []string {
	name, _ := of.(*ast.Ident)
	imported, isPackage := at.info.Uses[name].(*types.PkgName)
	if isPackage {
		return slices.DeleteFunc(imported.Imported().Scope().Names(), func(name string) bool {
			return !token.IsExported(name)
		})
	}
	kind := at.info.TypeOf(of)
	if kind == nil {
		return nil
	}
	names := fields(kind, true)
	for _, method := range typeutil.IntuitiveMethodSet(kind, nil) {
		if visible(method.Obj()) {
			names = append(names, method.Obj().Name())
		}
	}
	return names
}

// fields lists those of a struct or of a pointer to one, and if asked those of the structs that it embeds.
func fields(kind types.Type, promoted bool) (names []string) {
	seen := map[*types.Struct]bool{}
	for queue := []types.Type{kind}; len(queue) > 0; queue = queue[1:] {
		structure := structOf(queue[0])
		if structure == nil || seen[structure] {
			continue
		}
		seen[structure] = true
		for field := range structure.Fields() {
			if visible(field) {
				names = append(names, field.Name())
			}
			if promoted && field.Embedded() {
				queue = append(queue, field.Type())
			}
		}
	}
	return names
}

func structOf(kind types.Type) *types.Struct {
	if kind == nil {
		return nil
	}
	pointer, isPointer := kind.Underlying().(*types.Pointer)
	if isPointer {
		kind = pointer.Elem()
	}
	structure, _ := kind.Underlying().(*types.Struct)
	return structure
}

func visible(o types.Object) bool { return o.Exported() || o.Pkg().Path() == "main" }
