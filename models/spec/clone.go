package spec

import (
	"maps"
	"reflect"
)

// Clone returns a copy that shares nothing with s.
func (s *Spec) Clone() *Spec {
	c := *s
	c.origins = map[string]origin{}
	maps.Copy(c.origins, s.origins)
	unshare(reflect.ValueOf(&c).Elem())
	return &c
}

// unshare replaces everything that v points to with a copy.
func unshare(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(copyOf(v.Elem()).Addr())
	case reflect.Struct:
		for _, field := range v.Fields() {
			unshare(field)
		}
	case reflect.Slice:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			items.Index(i).Set(copyOf(v.Index(i)))
		}
		v.Set(items)
	case reflect.Map:
		entries := reflect.MakeMap(v.Type())
		for name, value := range v.Seq2() {
			entries.SetMapIndex(name, copyOf(value))
		}
		v.Set(entries)
	}
}

func copyOf(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	unshare(c)
	return c
}
