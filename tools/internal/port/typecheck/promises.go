package typecheck

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// words are those of which code that relies on a promise has at least one.
type words struct {
	names   []string // of the package's scope
	members []string // fields and methods
	// typeName is the full name of the type that the promise is about, if code can rely on it without a word of its own.
	typeName string
}

// brokenPromises gathers the words of what importers can no longer rely on.
func brokenPromises(before, after *types.Package) (broken words) {
	made, kept := promises(before), promises(after)
	for promise, w := range made {
		if _, ok := kept[promise]; ok {
			continue
		}
		broken.names, broken.members = append(broken.names, w.names...), append(broken.members, w.members...)
		if w.typeName == "" {
			continue
		}
		for other, via := range made { // such as a function that takes the type
			if via.typeName == "" && mentions(other, w.typeName) {
				broken.names, broken.members = append(broken.names, via.names...), append(broken.members, via.members...)
			}
		}
	}
	slices.Sort(broken.names)
	slices.Sort(broken.members)
	return words{names: slices.Compact(broken.names), members: slices.Compact(broken.members)}
}

// mentions reports whether a promise names a type other than as its subject.
func mentions(promise, typeName string) bool {
	_, rest, _ := strings.Cut(promise, " ")
	return slices.Contains(strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(" *,;()[]{}", r) }), typeName)
}

// promises describes what importers can rely on, each as its subject, a space and the rest.
// An addition that cannot break them leaves every entry as it is.
func promises(pkg *types.Package) map[string]words {
	if pkg == nil {
		return nil
	}
	all := map[string]words{"package " + pkg.Name(): {names: []string{"import"}}}
	for _, name := range pkg.Scope().Names() {
		object, own := pkg.Scope().Lookup(name), words{names: []string{name}}
		named, isNamed := object.Type().(*types.Named)
		if _, isType := object.(*types.TypeName); isType && isNamed {
			typePromises(all, named) // an exported function may return one that is not exported
		} else if constant, ok := object.(*types.Const); ok && object.Exported() {
			all[object.String()+" "+constant.Val().ExactString()] = own
		} else if object.Exported() {
			all[object.String()] = own
		}
	}
	return all
}

func typePromises(all map[string]words, named *types.Named) {
	prefix, whole := named.String()+" ", words{names: []string{named.Obj().Name()}, typeName: named.String()}
	promiseMember := func(m types.Object) {
		all[prefix+m.Name()+" "+m.Type().String()] = words{members: []string{m.Name()}}
	}
	for method := range named.Methods() {
		if method.Exported() {
			promiseMember(method)
			_, onPointer := method.Signature().Recv().Type().(*types.Pointer)
			all[fmt.Sprint(prefix, method.Name(), " on a pointer ", onPointer)] = words{members: []string{method.Name()}}
		}
	}
	switch underlying := named.Underlying().(type) {
	case *types.Interface:
		longest := "" // an implementation has every method, and this one is the least likely to be something else's
		for method := range underlying.Methods() {
			if promiseMember(method); len(method.Name()) > len(longest) {
				longest = method.Name()
			}
		}
		whole.members = strings.Fields(longest)
		all[prefix+underlying.String()] = whole
	case *types.Struct:
		unkeyed := true // another package can list the fields without their names
		for field := range underlying.Fields() {
			if unkeyed = unkeyed && field.Exported(); field.Embedded() {
				all[prefix+field.String()] = whole
			}
			if field.Exported() {
				promiseMember(field)
			}
		}
		all[fmt.Sprint(prefix, "comparable ", types.Comparable(named))] = whole
		if unkeyed {
			all[prefix+underlying.String()] = whole
		}
	default:
		all[prefix+underlying.String()] = whole
	}
}
