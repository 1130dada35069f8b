package cells

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
)

// Describe returns the declaration and the comment of the name at the cursor, which lies between before and after.
// Away from a name it describes the call or the struct that the cursor is in. It is empty if there is none.
func (n *Notebook) Describe(before, after string) (string, error) {
	restOfName := after[:len(after)-len(strings.TrimLeftFunc(after, inName))]
	at, err := n.locateCursor(strings.TrimRight(before+restOfName, " \t\n"), before+after)
	if err != nil {
		return "", err
	}
	object := at.object()
	if object == nil {
		return "", nil
	}
	alias, isAlias := object.(*types.TypeName)
	if isAlias {
		object = original(alias)
	}
	position := n.packages.files.Position(object.Pos())
	_, isBuiltin := object.(*types.Builtin)
	if isBuiltin {
		position = token.Position{Filename: "$GOROOT/src/builtin/builtin.go"}
	}
	text := declaration(position, object.Name())
	if text == "" {
		text = types.ObjectString(object, (*types.Package).Name)
	}
	return text, nil
}

func (at cursor) object() types.Object {
	for _, node := range at.path {
		switch outer := node.(type) {
		case *ast.CallExpr:
			node = outer.Fun
		case *ast.CompositeLit:
			node = outer.Type
		}
		switch node := node.(type) {
		case *ast.SelectorExpr:
			return at.info.ObjectOf(node.Sel)
		case *ast.Ident:
			object := at.info.ObjectOf(node)
			if object != nil {
				return object
			}
		}
	}
	return nil
}

func original(name *types.TypeName) *types.TypeName {
	named, isNamed := types.Unalias(name.Type()).(*types.Named)
	if isNamed {
		return named.Obj()
	}
	return name
}

// declaration returns the source that declares a name on a line of a file, from its comment up to any body.
// Line 0 stands for any line. It is empty for a name that a cell declares, which has no file.
func declaration(at token.Position, name string) string {
	source, err := os.ReadFile(os.ExpandEnv(at.Filename)) // The standard library's names start with $GOROOT.
	if err != nil {
		return ""
	}
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.ParseComments|parser.SkipObjectResolution)
	text := ""
	ast.PreorderStack(file, nil, func(node ast.Node, outer []ast.Node) bool {
		ident, isName := node.(*ast.Ident)
		if !isName || text != "" || ident.Name != name {
			return true
		}
		if files.Position(ident.Pos()).Line == at.Line || at.Line == 0 {
			start, end := extent(outer)
			text = string(source[files.Position(start).Offset:files.Position(end).Offset])
		}
		return true
	})
	return text
}

// extent returns the span of the innermost declaration among some nested nodes.
func extent(nodes []ast.Node) (start, end token.Pos) {
	var comment *ast.CommentGroup
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.FuncDecl:
			comment, start, end = node.Doc, node.Pos(), node.Type.End()
		case *ast.GenDecl:
			comment, start, end = node.Doc, node.Pos(), node.End()
		case *ast.Field:
			comment, start, end = node.Doc, node.Pos(), node.End()
		}
	}
	if comment != nil {
		start = comment.Pos()
	}
	return start, end
}
