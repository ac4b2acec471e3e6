// Package style_test holds all of the project's Go code to three habits that
// golangci-lint has no rule for.
package style_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	effectInHeader = "a side effect in a header; give it a line of its own"
	mixedOperators = "&& beside || needs parentheses"
	joinedAssigns  = "this block has unrelated assignments on one line; give each a line of its own"
)

// objection says what is wrong with a node, or returns "".
func objection(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		return objectionToHeader(node.Init)
	case *ast.SwitchStmt:
		return objectionToHeader(node.Init)
	case *ast.BinaryExpr:
		if node.Op == token.LOR && (isAnd(node.X) || isAnd(node.Y)) {
			return mixedOperators
		}
	case *ast.BlockStmt:
		return objectionToList(node.List)
	case *ast.CaseClause:
		return objectionToList(node.Body)
	case *ast.CommClause:
		return objectionToList(node.Body)
	}
	return ""
}

// objectionToList does not see a header, where a pair such as got and want belongs together.
func objectionToList(statements []ast.Stmt) string {
	for _, statement := range statements {
		if assignment, ok := statement.(*ast.AssignStmt); ok && len(assignment.Rhs) > 1 && !isSwap(assignment) {
			return joinedAssigns
		}
	}
	return ""
}

// objectionToHeader passes a declaration, as in `if err := f(); err != nil`.
func objectionToHeader(init ast.Stmt) string {
	if assignment, ok := init.(*ast.AssignStmt); init == nil || (ok && assignment.Tok == token.DEFINE) {
		return ""
	}
	return effectInHeader
}

func isAnd(e ast.Expr) bool {
	binary, ok := e.(*ast.BinaryExpr)
	return ok && binary.Op == token.LAND
}

func isSwap(assignment *ast.AssignStmt) bool {
	for _, right := range assignment.Rhs {
		if !slices.ContainsFunc(assignment.Lhs, func(left ast.Expr) bool { return types.ExprString(left) == types.ExprString(right) }) {
			return false
		}
	}
	return true
}

// inspect reports each objection to a file, which is read from disk if source is nil.
func inspect(t *testing.T, path string, source any, report func(token.Position, string)) {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if text := objection(node); text != "" {
			report(files.Position(node.Pos()), text)
		}
		return true
	})
}

func TestTheCodeReadsPlainly(t *testing.T) {
	const root = "../../.."
	read := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		if strings.HasSuffix(path, ".go") {
			read++
			inspect(t, path, nil, func(at token.Position, text string) { t.Errorf("%s: %s", at, text) })
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Fatalf("read %d files: %v", read, err)
	}
}

func TestEachHabitIsFound(t *testing.T) {
	for statement, want := range map[string]string{
		"if note(); refuse() {}":         effectInHeader,
		"if x = f(); x {}":               effectInHeader,
		"switch x++; {}":                 effectInHeader,
		"_ = a || b && c":                mixedOperators,
		"a, b := 1, 2":                   joinedAssigns,
		"if err := f(); err != nil {}":   "",
		"_ = a || (b && c)":              "",
		"a, b = b, a":                    "",
		"value, found := strings.Cut(s)": "",
	} {
		got := ""
		inspect(t, "sample.go", "package p; func f() { "+statement+" }", func(_ token.Position, text string) { got = text })
		if got != want {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}
