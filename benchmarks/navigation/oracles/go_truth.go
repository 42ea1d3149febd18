// Prints what go/types knows of the calls in a checkout. Standard input is the output of `go list -json -deps -test`.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type listed struct {
	Dir, ImportPath, ForTest           string
	GoFiles, TestGoFiles, XTestGoFiles []string
	ImportMap                          map[string]string
	checker                            *types.Checker
	checked                            *types.Package
}

type definition struct {
	Path      string   `json:"path"`
	Line      int      `json:"line"`
	Name      string   `json:"name"`
	Kind      string   `json:"kind"`
	Overrides []string `json:"overrides"`
}

type call struct {
	Path    string   `json:"path"`
	Line    int      `json:"line"`
	Name    string   `json:"name"`
	Targets []string `json:"targets"`
}

var (
	root     = os.Args[1] + string(filepath.Separator)
	fileSet  = token.NewFileSet()
	packages = map[string]*listed{}
	info     = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	ownFiles []*ast.File
	errors   []map[string]any
)

func noteError(found error) {
	problem := found.(types.Error)
	if position := fileSet.PositionFor(problem.Pos, false); isOwn(position.Filename) {
		path, line := place(problem.Pos)
		errors = append(errors, map[string]any{"path": path, "line": line, "column": position.Column, "message": problem.Msg})
	}
}

func isOwn(path string) bool {
	return strings.HasPrefix(path, root) && !strings.Contains(filepath.ToSlash(path), "/vendor/")
}

// Import makes a package the importer of its own imports, since the standard library renames some of them.
func (from *listed) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if renamed, ok := from.ImportMap[path]; ok {
		path = renamed
	}
	if found := packages[path]; found != nil {
		return found.check(), nil
	}
	return nil, fmt.Errorf("no package %s", path)
}

func (p *listed) check() *types.Package {
	if p.checked == nil {
		config := &types.Config{Importer: p, Error: noteError, FakeImportC: true}
		record := info
		if !isOwn(p.Dir + string(filepath.Separator)) {
			config.IgnoreFuncBodies, record = true, nil
		}
		p.checked = types.NewPackage(p.ImportPath, "")
		p.checker = types.NewChecker(config, fileSet, p.checked, record)
		p.add(p.GoFiles)
	}
	return p.checked
}

func (p *listed) add(names []string) {
	var files []*ast.File
	for _, name := range names {
		path := filepath.Join(p.Dir, name)
		if file, _ := parser.ParseFile(fileSet, path, nil, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
			if isOwn(path) {
				ownFiles = append(ownFiles, file)
			}
		}
	}
	p.checker.Files(files)
}

func place(pos token.Pos) (string, int) {
	position := fileSet.PositionFor(pos, false)
	return filepath.ToSlash(strings.TrimPrefix(position.Filename, root)), position.Line
}

func id(object types.Object) string {
	path, line := place(object.Pos())
	if isOwn(fileSet.PositionFor(object.Pos(), false).Filename) {
		return fmt.Sprintf("%s:%d", path, line)
	}
	if function, ok := object.(*types.Func); ok {
		return "foreign:" + function.Origin().FullName()
	}
	return "foreign:" + object.Name()
}

// calledName gives the name that an expression calls, or nil if it calls something that has none.
func calledName(callee ast.Expr) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.ParenExpr:
		return calledName(callee.X)
	case *ast.IndexExpr:
		return genericName(callee.X)
	case *ast.IndexListExpr:
		return genericName(callee.X)
	}
	return nil
}

func genericName(indexed ast.Expr) *ast.Ident {
	name := calledName(indexed)
	if _, isVariable := info.Uses[name].(*types.Var); isVariable {
		return nil
	}
	return name
}

// implemented gives, for each method, the methods of interfaces through which a call can reach it.
func implemented(calledMethods map[*types.Func]bool) map[string][]string {
	byName := map[string][]*types.Func{}
	for method := range calledMethods {
		byName[method.Name()] = append(byName[method.Name()], method)
	}
	found := map[string][]string{}
	for _, object := range info.Defs {
		if _, isType := object.(*types.TypeName); !isType {
			continue
		}
		value := object.Type()
		if named, ok := value.(*types.Named); ok && named.TypeParams().Len() > 0 && named.NumMethods() > 0 {
			value = named.Method(0).Signature().Recv().Type()
		}
		if _, isPointer := value.(*types.Pointer); !isPointer && !types.IsInterface(value) {
			value = types.NewPointer(value)
		}
		for selection := range types.NewMethodSet(value).Methods() {
			own := id(selection.Obj())
			for _, method := range byName[selection.Obj().Name()] {
				contract := method.Signature().Recv().Type().Underlying().(*types.Interface)
				if other := id(method); other != own && !slices.Contains(found[own], other) && types.Implements(value, contract) {
					found[own] = append(found[own], other)
				}
			}
		}
	}
	return found
}

func main() {
	var own []*listed
	for decoder := json.NewDecoder(os.Stdin); decoder.More(); {
		p := &listed{}
		if err := decoder.Decode(p); err != nil {
			panic(err)
		}
		if p.ForTest == "" && !strings.HasSuffix(p.ImportPath, ".test") && packages[p.ImportPath] == nil {
			packages[p.ImportPath] = p
			if isOwn(p.Dir + string(filepath.Separator)) {
				own = append(own, p)
			}
		}
	}
	// Tests join their packages afterwards, because the tests of two packages may each import the other package.
	for _, p := range own {
		p.check()
	}
	for _, p := range own {
		p.add(p.TestGoFiles)
		(&listed{Dir: p.Dir, ImportPath: p.ImportPath + "_test", GoFiles: p.XTestGoFiles}).check()
	}

	var paths []string
	var calls []call
	var defined []types.Object
	interfaceMethods := map[*types.Func]bool{}
	for _, file := range ownFiles {
		path, _ := place(file.Pos())
		paths = append(paths, path)
		ast.Inspect(file, func(node ast.Node) bool {
			var name *ast.Ident
			switch node := node.(type) {
			case *ast.CallExpr:
				name = calledName(node.Fun)
			case *ast.CompositeLit:
				name = calledName(node.Type)
			case *ast.Ident:
				switch object := info.Defs[node].(type) {
				case *types.Func, *types.TypeName:
					defined = append(defined, object)
				}
			}
			if name == nil {
				return true
			}
			targets := []string{}
			if target := info.Uses[name]; target != nil {
				targets = append(targets, id(target))
				if method, ok := target.(*types.Func); ok && method.Signature().Recv() != nil {
					if types.IsInterface(method.Signature().Recv().Type()) {
						interfaceMethods[method] = true
					}
				}
			}
			_, line := place(name.Pos())
			calls = append(calls, call{path, line, name.Name, targets})
			return true
		})
	}

	var definitions []definition
	overrides := implemented(interfaceMethods)
	for _, object := range defined {
		kind := "class"
		if function, ok := object.(*types.Func); ok && function.Signature().Recv() != nil {
			kind = "method"
		} else if ok {
			kind = "function"
		}
		path, line := place(object.Pos())
		definitions = append(definitions, definition{path, line, object.Name(), kind, append([]string{}, overrides[id(object)]...)})
	}
	json.NewEncoder(os.Stdout).Encode(map[string]any{"files": paths, "definitions": definitions, "calls": calls, "errors": errors})
}
