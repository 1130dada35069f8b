package cells

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// Vet finds numbers that compile to other values than those meant: 0,4 in a declaration, whose second half GoNB drops,
// and 2/5 or 10^2 where the result becomes a float. It also finds a statement that no %% precedes. Other errors are
// left to the compiler.
func (n *Notebook) Vet(cell string) error {
	if !parses(wholeFile(cell)) {
		return findMisplacedStatement(cell)
	}
	p := n.parseProgram(wholeFile(cell))
	var problems []error
	for node := range ast.Preorder(p.files[0]) {
		spec, isSpec := node.(*ast.ValueSpec)
		if isSpec && len(spec.Values) > len(spec.Names) {
			const message = "line %d: there are more values than names: write a decimal with a point, as 0.4 and not 0,4"
			problems = append(problems, fmt.Errorf(message, n.packages.files.Position(spec.Pos()).Line))
		}
	}
	if problems != nil {
		return errors.Join(problems...)
	}
	return n.findIntegersUsedAsFloats(p)
}

func parses(source string) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	return err == nil
}

func (n *Notebook) findIntegersUsedAsFloats(p *program) error {
	// Loading packages takes a second or so, which only a cell with a suspect operation has to spend.
	p.checkTypes(n.packages.files, nil)
	suspect := false
	for _, file := range p.files {
		for node := range ast.Preorder(file) {
			suspect = suspect || p.describeIntegerOperation(node) != ""
		}
	}
	if !suspect || p.resolveImports(n.packages) != nil {
		return nil
	}
	p.checkTypes(n.packages.files, n.packages.importer)

	initializers := p.collectInitializers()
	messages := map[token.Pos]string{}
	for _, file := range p.files {
		for node := range ast.Preorder(file) {
			expression, isExpression := node.(ast.Expr)
			if !isExpression || !p.isFloatConstant(expression) {
				continue
			}
			operation := p.findIntegerOperation(expression, initializers)
			for _, culprit := range []ast.Node{expression, operation} {
				if operation != nil && p.files[0].FileStart <= culprit.Pos() && culprit.Pos() <= p.files[0].FileEnd {
					line := n.packages.files.Position(culprit.Pos()).Line
					messages[operation.Pos()] = fmt.Sprintf("line %d: %s", line, p.describeIntegerOperation(operation))
				}
			}
		}
	}
	var problems []error
	for _, position := range slices.Sorted(maps.Keys(messages)) {
		problems = append(problems, errors.New(messages[position]))
	}
	return errors.Join(problems...)
}

// collectInitializers returns the expression that each named constant or variable is declared with.
func (p *program) collectInitializers() map[types.Object]ast.Expr {
	initializers := map[types.Object]ast.Expr{}
	for _, file := range p.files {
		for node := range ast.Preorder(file) {
			spec, isSpec := node.(*ast.ValueSpec)
			for i := 0; isSpec && i < min(len(spec.Names), len(spec.Values)); i++ {
				initializers[p.info.Defs[spec.Names[i]]] = spec.Values[i]
			}
		}
	}
	return initializers
}

func (p *program) isFloatConstant(expression ast.Expr) bool {
	return p.info.Types[expression].Value != nil && hasKind(p.info.TypeOf(expression), types.IsFloat|types.IsComplex)
}

func hasKind(t types.Type, kinds types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, isBasic := t.Underlying().(*types.Basic)
	return isBasic && basic.Info()&kinds != 0
}

// findIntegerOperation returns a suspect operation in a constant expression, or in an untyped constant that it names.
// A conversion, as in int(7/2), states the intent and ends the search.
func (p *program) findIntegerOperation(expression ast.Expr, initializers map[types.Object]ast.Expr) ast.Node {
	if p.describeIntegerOperation(expression) != "" {
		return expression
	}
	var operands []ast.Expr
	switch expression := expression.(type) {
	case *ast.ParenExpr:
		operands = []ast.Expr{expression.X}
	case *ast.UnaryExpr:
		operands = []ast.Expr{expression.X}
	case *ast.BinaryExpr:
		operands = []ast.Expr{expression.X, expression.Y}
	case *ast.Ident:
		named, isConstant := p.info.Uses[expression].(*types.Const)
		if isConstant && hasKind(named.Type(), types.IsUntyped) {
			operands = []ast.Expr{initializers[named]}
		}
	}
	for _, operand := range operands {
		found := p.findIntegerOperation(operand, initializers)
		if found != nil {
			return found
		}
	}
	return nil
}

// describeIntegerOperation explains an inexact division or an exclusive or of untyped integer constants. It is empty
// for any other node.
func (p *program) describeIntegerOperation(node ast.Node) string {
	operation, isBinary := node.(*ast.BinaryExpr)
	if !isBinary {
		return ""
	}
	for _, operand := range []ast.Expr{operation.X, operation.Y} {
		t := p.info.TypeOf(operand)
		if p.info.Types[operand].Value == nil || !hasKind(t, types.IsUntyped) || !hasKind(t, types.IsInteger) {
			return ""
		}
	}
	x, y := p.info.Types[operation.X].Value, p.info.Types[operation.Y].Value
	switch {
	case operation.Op == token.XOR:
		return fmt.Sprintf("%s is %v in Go, where ^ is the exclusive or: write 1e3 for 10³, and math.Pow(x, n) for xⁿ",
			types.ExprString(operation), constant.BinaryOp(x, token.XOR, y))
	case operation.Op == token.QUO && constant.Sign(y) != 0 && constant.Sign(constant.BinaryOp(x, token.REM, y)) != 0:
		return fmt.Sprintf("%v/%v is %v in Go, which drops the remainder of integers: write %[1]v.0/%[2]v",
			x, y, constant.BinaryOp(x, token.QUO_ASSIGN, y))
	}
	return ""
}
